#include "destinations/objectstore/iceberg/iceberg_editor.h"

#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <mutex>

#include "base/json.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "destinations/objectstore/iceberg/expiry.h"
#include "destinations/objectstore/iceberg/iceberg_write.h"
#include "destinations/objectstore/iceberg/replay.h"
#include "destinations/objectstore/iceberg/run_stamp.h"
#include "destinations/objectstore/iceberg/table_rewrite.h"
#include "destinations/objectstore/ownership.h"
#include "formats/columnar/arrow_values.h"
#include "iceberg/table/task_reader.h"
#include "pipeline/changes/condition.h"
#include "storage/location.h"

namespace weir::destinations {
namespace {

using iceberg::ScanTask;

/// The live rows of a snapshot that meet a condition.
struct Matches {
  std::optional<iceberg::SnapshotId> snapshot;
  std::vector<ScanTask> tasks;
  std::vector<std::vector<int64_t>> positions;  // By task, ascending.
  int64_t count = 0;
};

/// The columns that a condition may name. Its text is enough to tell, since one too many only costs
/// time, and one too few is an error.
iceberg::Schema columns_for(iceberg::Schema schema, const std::string& condition) {
  const std::string text = unicode_lower(condition);
  const auto is_unused = [&](const iceberg::Field& field) {
    return !text.contains(unicode_lower(replace_all(field.name, "\"", "\"\"")));
  };
  const bool takes_rows = text.contains('*') || text.contains('#') || text.contains("columns") ||
                          text.contains("source");
  if (!takes_rows && !std::ranges::all_of(schema.fields, is_unused))
    std::erase_if(schema.fields, is_unused);
  return schema;
}

int64_t position_at(const arrow::RecordBatch& batch, int64_t row) {
  return batch.column_data(batch.num_columns() - 1)->GetValues<int64_t>(1)[row];
}

/// Also each value inside a nested one.
void add_texts(const arrow::Array& array, int64_t row, std::set<std::string>& texts) {
  if (array.IsNull(row)) return;
  std::string text;
  formats::append_text(array, row, text);
  const auto nested = array.num_fields() == 0 ? Json() : parse_json(text).value_or(Json());
  for (const Json& leaf : nested.flatten()) {
    if (!leaf.is_null()) texts.insert(leaf.is_string() ? leaf.get<std::string>() : to_text(leaf));
  }
  texts.insert(std::move(text));
}

class IcebergEditor final : public pipeline::RowEditor {
 public:
  explicit IcebergEditor(TableSite& site) : site_(site) {}

  Result<int64_t> count(const std::string& condition, Scratch& scratch) override {
    return WEIR_TRY(match(WEIR_TRY(look()), condition, scratch))->count;
  }

  Result<std::set<std::string>> values_only_in(const std::string& condition,
                                               const std::set<std::string>& others,
                                               Scratch& scratch) override {
    const OpenTable table = WEIR_TRY(look());
    const Matches& matches = *WEIR_TRY(match(table, condition, scratch));
    std::set<std::string> values = others;
    WEIR_TRY(for_each_text(table, matches, true,
                           [&](std::set<std::string>& texts) { values.merge(texts); }));
    WEIR_TRY(for_each_text(table, matches, false, [&](std::set<std::string>& texts) {
      for (const std::string& text : texts) values.erase(text);
    }));
    return values;
  }

  Result<pipeline::Written> remove(const std::string& condition, bool erases,
                                   pipeline::Journal& journal) override {
    return commit(
        journal,
        [&](const OpenTable& table, iceberg::WriteTarget& target, Staged& staged) -> Status {
          const Matches& matches = *WEIR_TRY(match(table, condition, journal.scratch()));
          iceberg::RowRemoval removal(target, table.table.metadata, matches.tasks);
          for (size_t task = 0; task < matches.tasks.size(); ++task) {
            for (const int64_t position : matches.positions[task]) removal.remove(task, position);
          }
          FedRows nothing;
          staged.take(WEIR_TRY(removal.finish(nothing, nullptr, erases)));
          // A file that another writer adds meanwhile may hold matching rows too.
          staged.check =
              iceberg::replacing_all(target.store, table.table.metadata, matches.tasks).check;
          staged.counts.deleted = matches.count;
          staged.plan.forgets_removed = erases;
          if (std::ranges::all_of(staged.plan.added, &iceberg::DataFile::is_deletion_vector))
            staged.plan.operation = "delete";
          if (matches.count == 0) staged.plan.operation = "replace";
          return {};
        });
  }

  Result<std::vector<pipeline::Leftover>> forget_history() override {
    const std::string again = "Then repeat this erasure.";
    std::vector<pipeline::Leftover> leftovers;
    WEIR_TRY(change_own_table(site_, [&](OpenTable& table) -> Status {
      Upkeep upkeep;
      WEIR_TRY(expire(site_, table, {INT64_MAX, /*erases=*/true}, upkeep));
      const iceberg::TableMetadata& metadata = table.table.metadata;
      const std::optional<CatalogEntry>& registered = site_.record->registered;
      for (const std::string& warning : upkeep.warnings) {
        std::string remedy = "Repeat this erasure once that has changed.";
        if (table.is_managed()) {
          remedy = fmt("Have its owner run `VACUUM {}` once the table's retention has passed.",
                       table.entry->name.qualified());
        } else if (registered && warning.starts_with("snapshot ")) {
          remedy = fmt("Have an admin run `DROP TABLE {}`, without PURGE. {}",
                       registered->name.qualified(), again);
        }
        leftovers.push_back({"the table's earlier files: " + warning, remedy});
      }
      if (upkeep.warnings.empty() && metadata.snapshots.size() > 1) {
        leftovers.push_back({fmt("{} that a tag, a branch or the table's own retention keeps",
                                 count_of(std::ssize(metadata.snapshots) - 1, "snapshot")),
                             "Drop those with `ALTER TABLE … DROP TAG` or `DROP BRANCH`, or lower "
                             "history.expire.min-snapshots-to-keep. " +
                                 again});
      }
      if (!storage::local_path(metadata.location))
        leftovers.push_back(pipeline::bucket_versions(metadata.location));
      return {};
    }));
    return leftovers;
  }

  Status check_undo(const pipeline::Run& run) override {
    WEIR_TRY(replay_without(site_, WEIR_TRY(look()), run));
    return {};
  }

  Result<pipeline::Written> undo(const pipeline::Run& run, pipeline::Journal& journal) override {
    return commit(
        journal,
        [&](const OpenTable& table, iceberg::WriteTarget& target, Staged& staged) -> Status {
          staged.take(WEIR_TRY(iceberg::restore_files(target, table.table.metadata,
                                                      WEIR_TRY(replay_without(site_, table, run)),
                                                      progress_of(site_))));
          if (staged.plan.added.empty()) staged.plan.operation = "delete";
          staged.plan.summary = undo_stamp(site_, run.id);
          return {};
        });
  }

 private:
  using Stage = std::function<Status(const OpenTable&, iceberg::WriteTarget&, Staged&)>;

  Result<OpenTable> look() {
    std::vector<std::string> warnings;
    auto table = WEIR_TRY(open_for_reading(site_, warnings));
    if (!table)
      return fail(ErrorKind::not_found, fmt("pipeline {} has no table yet", site_.definition.name));
    if (!site_.record->committed)
      WEIR_TRY(check_owner(site_.context, site_.definition.name, table->table.metadata));
    return *std::move(table);
  }

  Result<pipeline::Written> commit(pipeline::Journal& journal, const Stage& stage) {
    pipeline::Written written;
    WEIR_TRY(change_own_table(site_, [&](OpenTable& table) -> Status {
      const iceberg::Schema schema = WEIR_TRY(check_writable(site_, table.table.metadata, {}));
      written = WEIR_TRY(
          commit_run(site_, table, schema, journal, std::bind_front(stage, std::cref(table))));
      return {};
    }));
    return written;
  }

  /// Remembers its answer for as long as the table stays as it is. Requires the same condition.
  Result<const Matches*> match(const OpenTable& table, const std::string& condition,
                               Scratch& scratch) {
    const iceberg::TableMetadata& metadata = table.table.metadata;
    if (matches_ && matches_->snapshot == metadata.head()) return &*matches_;
    WEIR_TRY(within("--where", pipeline::check_condition(site_.context, condition)));
    Matches found{metadata.head(), WEIR_TRY(iceberg::plan_scan(*table.store, metadata,
                                                               metadata.current_snapshot()))};
    iceberg::Schema schema = columns_for(metadata.schema(), condition);
    schema.fields.push_back(iceberg::position_field());
    schema.fields.back().name = pipeline::Spool::position_column;
    Columns names;
    for (const iceberg::Field& field : schema.fields) names.push_back({field.name});
    FedRows rows(names);
    const iceberg::Progress progress = progress_of(site_);
    std::atomic<int64_t> done = 0;
    for (const ScanTask& task : found.tasks) {
      rows.add([&](const BatchSink& sink) -> Status {
        WEIR_TRY(site_.context.cancellation.check());
        progress(done++, std::ssize(found.tasks));
        return iceberg::read_task(*table.store, metadata, task, schema, sink);
      });
    }
    const auto spool = WEIR_TRY(pipeline::Spool::write(rows, site_.context, scratch));
    const pipeline::RowSet chosen =
        WEIR_TRY(within("--where", pipeline::rows_where(*spool, condition)));
    found.count = chosen.count;
    found.positions.resize(found.tasks.size());
    for (size_t task = 0; task < found.tasks.size(); ++task) {
      if (!std::ranges::contains(chosen.by_part[task], true)) continue;
      int64_t number = 0;
      WEIR_TRY(spool->read_stored(task, [&](const Batch& batch) {
        for (int64_t row = 0; row < batch->num_rows(); ++row) {
          if (chosen.contains(task, number++))
            found.positions[task].push_back(position_at(*batch, row));
        }
        return Status();
      }));
    }
    return &matches_.emplace(std::move(found));
  }

  /// Gives the texts of the rows that match, or of those that do not, some at a time and in turn.
  Status for_each_text(const OpenTable& table, const Matches& matches, bool matching,
                       const std::function<void(std::set<std::string>&)>& use) const {
    iceberg::Schema schema = table.table.metadata.schema();
    schema.fields.push_back(iceberg::position_field());
    std::mutex mutex;
    return parallel_for(matches.tasks.size(), [&](size_t task) -> Status {
      if (matching && matches.positions[task].empty()) return {};
      return iceberg::read_task(
          *table.store, table.table.metadata, matches.tasks[task], schema,
          [&](const Batch& batch) -> Status {
            std::set<std::string> texts;
            for (int column = 0; column + 1 < batch->num_columns(); ++column) {
              const auto values = WEIR_TRY(formats::normalized(batch->column(column)));
              for (int64_t row = 0; row < batch->num_rows(); ++row) {
                if (std::ranges::binary_search(matches.positions[task], position_at(*batch, row)) ==
                    matching)
                  add_texts(*values, row, texts);
              }
            }
            const std::scoped_lock lock(mutex);
            use(texts);
            return site_.context.cancellation.check();
          });
    });
  }

  TableSite& site_;
  std::optional<Matches> matches_;
};

}  // namespace

std::unique_ptr<pipeline::RowEditor> make_iceberg_editor(TableSite& site) {
  return std::make_unique<IcebergEditor>(site);
}

}  // namespace weir::destinations
