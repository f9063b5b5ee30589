#include "pipeline/test_destination.h"

#include <algorithm>

#include "base/json.h"
#include "pipeline/target.h"

namespace weir::pipeline {
namespace {

class MemoryDestination final : public Destination {
 public:
  using Destination::Destination;

  Result<std::optional<Columns>> existing_columns() override { return table_.columns; }

  Result<std::vector<std::string>> describe(const Columns&, const RunFacts&) override {
    return std::vector<std::string>{"write to memory"};
  }

  Result<Written> commit(const Delta& delta, Journal& journal) override {
    RowSource& rows = delta.rows;
    ++table_.writes;
    const std::string& run_id = journal.facts().run_id;
    WEIR_TRY(journal.save_intent(run_id));
    const int64_t count = WEIR_TRY(count_rows(rows));
    if (table_.before_commit) WEIR_TRY(table_.before_commit(journal));
    WEIR_TRY(journal.check_earlier_runs());
    table_.columns = rows.columns();
    table_.commits.push_back({run_id, count});
    if (table_.after_commit) WEIR_TRY(table_.after_commit());
    return Written{count, {.name = "memory"}};
  }

  Result<Settlement> settle(const std::string& run_id) override {
    if (table_.is_down) return fail(ErrorKind::unavailable, "the table is down");
    const auto commit = std::ranges::find(table_.commits, run_id, &MemoryTable::Commit::run_id);
    if (commit == table_.commits.end()) return Settlement{table_.if_absent};
    return Settlement{Settlement::Verdict::landed, {commit->rows, {.name = "memory"}}};
  }

  Status abandon(const std::string&) override { return {}; }
  Result<Erased> erase(bool) override { return no_snapshots(); }
  Status retire() override { return {}; }
  Result<TableRef> adopt() override { return no_snapshots(); }
  Result<Altered> retype_columns(const Columns&) override { return no_snapshots(); }
  Result<Altered> rename_column(const std::string&, const std::string&) override {
    return no_snapshots();
  }
  Result<sql::Relation> scan(const ScanRequest&, QueryReport&) override { return no_snapshots(); }
  void diagnose(Examination&) override {}
  Result<CatalogStatus> catalog_status() override { return CatalogStatus{}; }

 private:
  MemoryTable& table_ = memory_table();
};

class MemoryTarget final : public Target {
 public:
  std::string block() const override { return "memory"; }
  Json to_json(const Writing&) const override { return Json::object(); }
  Traits traits() const override { return {}; }
  std::string secret() const override { return ""; }
  TableFacts table(const Settings&, const Definition&) const override { return {"memory"}; }
  std::string place(const Definition&) const override { return "memory"; }
  Status validate(const Definition&) const override { return {}; }
  Result<std::vector<std::string>> review(const Context&, const Definition&) const override {
    return {};
  }
  bool keeps_table(const Definition&, const Definition&) const override { return true; }
  Result<std::unique_ptr<Destination>> open(const Context& context,
                                            const Definition& definition) const override {
    return std::make_unique<MemoryDestination>(context, definition);
  }
};

template <class... Ignored>
std::shared_ptr<const Target> memory_target(Ignored...) {
  return std::make_shared<MemoryTarget>();
}

bool register_memory_kind() noexcept {
  set_destination_kinds({{"memory", memory_target, memory_target}});
  return true;
}

[[maybe_unused]] const bool has_memory_kind = register_memory_kind();

}  // namespace

int64_t MemoryTable::rows() const {
  int64_t sum = 0;
  for (const Commit& commit : commits) sum += commit.rows;
  return sum;
}

MemoryTable& memory_table() {
  static MemoryTable table;
  return table;
}

}  // namespace weir::pipeline
