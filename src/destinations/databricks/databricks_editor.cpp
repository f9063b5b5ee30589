#include "destinations/databricks/databricks_editor.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/wording.h"
#include "databricks/read_only.h"
#include "destinations/databricks/inspection.h"
#include "destinations/databricks/landing.h"
#include "destinations/databricks/sync_record.h"
#include "pipeline/run_store.h"

namespace weir::destinations {
namespace {

namespace statements = databricks::statements;
using databricks::Sql;

/// One entry of a table's history.
struct Commit {
  int64_t version = 0;
  std::string operation;
  std::string statement_id;

  /// Going back past it loses no row, and no name that a reader may use.
  bool is_harmless() const {
    constexpr std::array<std::string_view, 7> operations = {
        "OPTIMIZE",      "VACUUM START", "VACUUM END", "SET TBLPROPERTIES", "UNSET TBLPROPERTIES",
        "CHANGE COLUMN", "COMPUTE STATS"};
    return std::ranges::contains(operations, operation);
  }
};

Result<Sql> checked_condition(const std::string& condition) {
  constexpr std::string_view start = "SELECT ";
  Result<Sql> query = databricks::check_read_only(std::string(start) + condition + " AND true");
  if (!query)
    return fail(ErrorKind::invalid, "--where: " + query.error().message,
                "Write one condition on a row, in Databricks SQL.");
  return Sql::verbatim(condition);
}

class DatabricksEditor final : public pipeline::RowEditor {
 public:
  DatabricksEditor(const pipeline::Context& context, const pipeline::Definition& definition,
                   const Connection& connection, const Found& found)
      : context_(context),
        pipeline_(definition.name),
        table_(databricks_target(definition).name),
        connection_(connection),
        found_(found) {}

  Result<int64_t> count(const std::string& condition, Scratch&) override {
    WEIR_TRY(check_own());
    return WEIR_TRY(read(statements::count_where(table_, WEIR_TRY(checked_condition(condition)))))
        .number();
  }

  Result<std::set<std::string>> values_only_in(const std::string& condition,
                                               const std::set<std::string>& others,
                                               Scratch&) override {
    WEIR_TRY(check_own());
    std::vector<std::string> columns;
    for (const databricks::ColumnInfo& column : found_.table->columns)
      columns.push_back(column.name);
    std::set<std::string> values;
    for (const auto& row : WEIR_TRY(read(statements::select_values_only_in(
                                        table_, columns, WEIR_TRY(checked_condition(condition)),
                                        {others.begin(), others.end()})))
                               .rows)
      values.insert(row.at(0));
    return values;
  }

  Result<pipeline::Written> remove(const std::string& condition, bool,
                                   pipeline::Journal& journal) override {
    return submit(statements::delete_where(table_, WEIR_TRY(checked_condition(condition)),
                                           journal.facts().run_id),
                  journal);
  }

  Result<std::vector<pipeline::Leftover>> forget_history() override {
    const std::string name = Sql::identifier(table_).text();
    return std::vector<pipeline::Leftover>{
        {fmt("the earlier versions and files of {}", table_.qualified()),
         fmt("Have its owner run: REORG TABLE {} APPLY (PURGE); and once its retention has passed "
             "(7 days by default): VACUUM {};",
             name, name)},
        {fmt("the condition, in Databricks' query history and in the history of {}",
             table_.qualified()),
         "Databricks drops both by itself in time. To keep a personal value out of them, erase by "
         "a key that means nothing."}};
  }

  Status check_undo(const pipeline::Run& run) override {
    WEIR_TRY(version_before(run, WEIR_TRY(history())));
    return {};
  }

  Result<pipeline::Written> undo(const pipeline::Run& run, pipeline::Journal& journal) override {
    const std::vector<Commit> seen = WEIR_TRY(history());
    const int64_t version = WEIR_TRY(version_before(run, seen));
    WEIR_TRY(forget_annotations());
    pipeline::Written written =
        WEIR_TRY(submit(statements::restore(table_, version, journal.facts().run_id), journal));
    // RESTORE cannot be told which version it must follow, so a writer that came between is found
    // afterwards.
    const std::vector<Commit> now = history().value_or(seen);
    const auto own = std::ranges::find(now, written.table.statement_id, &Commit::statement_id);
    for (auto commit = own; commit != now.end() && commit->version > seen.front().version;
         ++commit) {
      if (commit == own || commit->is_harmless()) continue;
      journal.warn(
          fmt("another writer made version {} just before the undo, which took that back too. To "
              "have both again, run: RESTORE TABLE {} TO VERSION AS OF {}",
              commit->version, Sql::identifier(table_).text(), own->version - 1));
    }
    return written;
  }

 private:
  Status check_own() const {
    if (found_.is_own) return {};
    return fail(
        ErrorKind::denied,
        fmt("pipeline {} did not create {}, so it may only load into it", pipeline_,
            table_.qualified()),
        fmt("If the table is the pipeline's to change, say so with `weir pipeline adopt {}`.",
            shell_word(pipeline_)));
  }

  Result<TextRows> read(const Sql& query) const {
    return ask(connection_, table_, query).transform_error([&](Error error) {
      return connection_.workspace.with_grant(std::move(error));
    });
  }

  Result<pipeline::Written> submit(const Sql& sql, pipeline::Journal& journal) const {
    LoadIntent intent{.sql = sql.text(), .marker = journal.facts().run_id};
    WEIR_TRY(land(connection_, table_, intent, journal).transform_error([&](Error error) {
      return connection_.workspace.with_grant(std::move(error));
    }));
    return intent.written(table_);
  }

  /// Newest first.
  Result<std::vector<Commit>> history() const {
    const TextRows found = WEIR_TRY(read(statements::describe_history(table_)));
    std::vector<Commit> commits;
    for (const auto& row : found.rows) {
      const auto cell = [&](const char* name) {
        const auto column = std::ranges::find(found.columns, name, &ResultColumn::name);
        return column == found.columns.end()
                   ? ""
                   : row.at(static_cast<size_t>(column - found.columns.begin()));
      };
      commits.push_back({parse_integer(cell("version")).value_or(0), cell("operation"),
                         cell("queryHistoryStatementId")});
    }
    return commits;
  }

  /// RESTORE takes back all that came after a version, so only the newest write that stands can go.
  Result<int64_t> version_before(const pipeline::Run& run,
                                 const std::vector<Commit>& commits) const {
    WEIR_TRY(check_own());
    const auto is_of = [](const pipeline::Run& one) {
      return [&id = one.written.table.statement_id](const Commit& commit) {
        return !id.empty() && commit.statement_id == id && !commit.is_harmless();
      };
    };
    const std::string by_hand =
        fmt("Remove its rows with `weir table delete {} --where`.", shell_word(pipeline_));
    const auto own = std::ranges::find_if(commits, is_of(run));
    if (own == commits.end())
      return cannot_undo(run, "the table's history does not show which version it made", by_hand);
    const std::vector<pipeline::Run> later =
        WEIR_TRY(pipeline::RunStore(context_.database).succeeded_after(run));
    for (const Commit& commit : std::ranges::subrange(commits.begin(), own)) {
      if (commit.is_harmless()) continue;
      const auto maker =
          std::ranges::find_if(later, [&](const pipeline::Run& one) { return is_of(one)(commit); });
      if (maker == later.end())
        return cannot_undo(run,
                           fmt("that would also take back version {} of the table ({})",
                               commit.version, commit.operation),
                           by_hand);
      if (maker->undoes.empty() && !std::ranges::contains(later, maker->id, &pipeline::Run::undoes))
        return undo_later_first(run, maker->id);
    }
    return own->version - 1;
  }

  /// RESTORE also brings back the comments and properties of the time, so they are all sent again.
  Status forget_annotations() const {
    SyncRecord record = WEIR_TRY(read_sync_record(context_.database, pipeline_));
    record.comments_hash.clear();
    record.properties_hash.clear();
    return save_sync_record(context_.database, pipeline_, record);
  }

  const pipeline::Context& context_;
  std::string pipeline_;
  TableName table_;
  const Connection& connection_;
  const Found& found_;
};

}  // namespace

std::unique_ptr<pipeline::RowEditor> make_databricks_editor(const pipeline::Context& context,
                                                            const pipeline::Definition& definition,
                                                            const Connection& connection,
                                                            const Found& found) {
  return std::make_unique<DatabricksEditor>(context, definition, connection, found);
}

}  // namespace weir::destinations
