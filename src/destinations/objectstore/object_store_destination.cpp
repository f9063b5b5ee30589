#include "destinations/objectstore/object_store_destination.h"

#include "base/text.h"
#include "base/wording.h"
#include "destinations/objectstore/adoption.h"
#include "destinations/objectstore/catalog_messages.h"
#include "destinations/objectstore/erase.h"
#include "destinations/objectstore/iceberg_columns.h"
#include "destinations/objectstore/iceberg_write.h"
#include "destinations/objectstore/moved_table.h"
#include "destinations/objectstore/place.h"
#include "destinations/objectstore/plain_columns.h"
#include "destinations/objectstore/plain_files.h"
#include "destinations/objectstore/plain_intent.h"
#include "destinations/objectstore/registration.h"
#include "destinations/objectstore/run_stamp.h"
#include "destinations/objectstore/table_opener.h"
#include "destinations/objectstore/write_intent.h"
#include "destinations/objectstore/write_steps.h"
#include "iceberg/table/history.h"

namespace weir::destinations {
namespace {

using pipeline::CatalogMode;
using pipeline::WriteMode;

class ObjectStoreDestination final : public pipeline::Destination {
 public:
  explicit ObjectStoreDestination(TableSite site) : site_(std::move(site)) {}

  Result<std::optional<Columns>> existing_columns() override {
    const Observation& seen = *WEIR_TRY(observation());
    // Plain files have no schema of their own: the definition's holds while any are there.
    if (!is_iceberg())
      return has_data(seen) ? std::optional(site_.definition.written_fields()) : std::nullopt;
    if (seen.planned_table() == nullptr)
      return seen.plan.action == Action::adopt ? std::optional(Columns()) : std::nullopt;
    Columns columns;
    for (const iceberg::Field& field : seen.planned_table()->metadata.schema().fields) {
      if (const auto type = iceberg::to_column_type(field.type))
        columns.push_back({field.name, *type, field.doc});
    }
    return columns;
  }

  Result<std::optional<Columns>> stored_columns() override {
    if (!is_iceberg()) return stored_plain_columns(site_);
    const Observation& seen = *WEIR_TRY(observation());
    if (seen.plan.action == Action::fail) return fail(explain(site_, seen, seen.plan.reason));
    if (seen.planned_table() == nullptr) return std::nullopt;
    return columns_of(seen.planned_table()->metadata.schema());
  }

  Result<std::vector<std::string>> describe(const Columns& columns,
                                            const pipeline::RunFacts&) override {
    const Observation& seen = *WEIR_TRY(observation());
    if (seen.plan.action == Action::fail) return fail(explain(site_, seen, seen.plan.reason));
    if (WEIR_TRY(is_ignored(seen)))
      return std::vector<std::string>{
          "do nothing, because the mode is ignore and the table has data"};
    return describe_write(site_, seen, columns);
  }

  Result<pipeline::Written> write(RowSource& rows, pipeline::Journal& journal) override {
    if (!site_.record.replacement.empty()) {
      WEIR_TRY(settle_replacement(site_));
      seen_.reset();
    }
    if (WEIR_TRY(observation())->has_moved_table()) {
      journal.note(fmt("the table was moved or copied from {}, so its paths were changed",
                       seen_->by_path->metadata.moved_from));
      seen_ = WEIR_TRY(observe_in_place(site_));
    }
    Observation& seen = *seen_;
    if (WEIR_TRY(is_ignored(seen))) {
      journal.note(
          "nothing was written, because the mode is ignore and the table already has data");
      const iceberg::Table* table = seen.planned_table();
      return pipeline::Written{0, table != nullptr
                                      ? OpenTable{*table}.reference(table->metadata.head())
                                      : pipeline::TableRef{.location = site_.location}};
    }
    if (!is_iceberg()) return write_plain_files(site_, seen, rows, journal);

    OpenTable table = WEIR_TRY(open_for_writing(site_, seen, rows, journal));
    Result<pipeline::Written> written = write_snapshot(site_, table, rows, journal);
    if (table.entry) note_commit(table, written, journal.facts().run_id);
    return written;
  }

  void follow_up(const pipeline::Written& written, pipeline::Journal& journal) override {
    if (seen_ && seen_->plan.action == Action::write_and_register)
      register_table(site_, written.table, journal);
  }

  Result<bool> was_rolled_back(const pipeline::TableRef& written) override {
    if (!is_iceberg()) return false;
    const iceberg::SnapshotId id{parse_integer(written.snapshot_id).value_or(0)};
    // A long history is slow to read again, and a rollback needs the lease that this run holds.
    const iceberg::Table* seen = seen_ ? seen_->planned_table() : nullptr;
    if (const auto* snapshot = seen != nullptr ? seen->metadata.find_snapshot(id) : nullptr)
      return iceberg::was_rolled_back(seen->metadata, *snapshot);
    // Its absence proves nothing until both the record and the table are read again: the commit may
    // have landed since.
    TableSite site = WEIR_TRY(TableSite::open(site_.context, site_.definition));
    std::vector<std::string> warnings;
    const auto open = WEIR_TRY(open_for_reading(site, warnings));
    const iceberg::TableMetadata* table = open ? &open->table.metadata : nullptr;
    if (const auto* snapshot = table != nullptr ? table->find_snapshot(id) : nullptr)
      return iceberg::was_rolled_back(*table, *snapshot);
    // A reset frees its runs' keys, but a state restored from before it does not know that. Only a
    // table that is read by path is certain to show it.
    const bool would_show_it = !written.snapshot_id.empty() && written.location == site.location &&
                               written.name.empty() && !site.record.committed &&
                               !site.target().delete_before_write;
    return would_show_it &&
           (table == nullptr || std::ssize(table->snapshots) == table->last_sequence_number);
  }

  Result<std::vector<pipeline::Run>> missed_runs() override {
    // A table that cannot be read fails the run that follows, which then says why.
    if (!is_iceberg() || !observation()) return {};
    const iceberg::Table* table = seen_->planned_table();
    return table == nullptr ? std::vector<pipeline::Run>{} : unrecorded_runs(site_, {*table});
  }

  Result<pipeline::Settlement> settle(const std::string& detail) override {
    return is_iceberg() ? settle_write(site_, WEIR_TRY(WriteIntent::parse(detail)))
                        : settle_plain_files(site_, detail);
  }

  Status abandon(const std::string& detail) override {
    if (!is_iceberg()) return settle_plain_files(site_, detail).transform([](const auto&) {});
    // A person can be wrong, and the files of a commit that did land must not go.
    const WriteIntent intent = WEIR_TRY(WriteIntent::parse(detail));
    const bool no_table_can_need_them =
        intent.creates_table && !WEIR_TRY(WEIR_TRY(site_.path_catalog())->load());
    const bool sent_nothing = !intent.attempt && !intent.is_from_backup;
    return sent_nothing || no_table_can_need_them ? remove_write(site_, intent) : Status();
  }

  Result<pipeline::Erased> erase(bool keeps_pipeline) override {
    pipeline::Erased erased;
    // A managed table's prefix holds nothing, and vended credentials would not reach it.
    if (site_.definition.catalog_mode() != CatalogMode::managed || !site_.target().secret.empty() ||
        site_.target().is_built_in()) {
      erased = WEIR_TRY(erase_own_files(site_));
    }
    for (const std::string& warning : leftover_warnings(site_, keeps_pipeline)) {
      site_.audit("pipeline-delete", access::Outcome::warning, warning);
      erased.warnings.push_back(warning);
    }
    return erased;
  }

  Status retire() override {
    // What protects a table stays for a later pipeline of the same name.
    TableRecord kept{.committed = site_.record.committed,
                     .created = site_.record.created,
                     .guarded = site_.record.guarded,
                     .erasing = site_.record.erasing,
                     .replacement = site_.record.replacement};
    if (kept.committed && kept.committed->metadata_location.empty()) {
      kept.committed.reset();
      std::erase(kept.guarded, site_.location);
    }
    if (kept.committed) kept.committed->is_inherited = true;
    const std::string& name = site_.definition.name;
    return kept.protects_something() ? save_record(site_.context.database, name, kept)
                                     : remove_record(site_.context.database, name);
  }

  Result<pipeline::TableRef> adopt() override { return adopt_table(site_); }

  Result<pipeline::Altered> retype_columns(const Columns& columns) override {
    seen_.reset();
    return is_iceberg() ? retype_iceberg_columns(site_, columns)
                        : retype_plain_columns(site_, columns);
  }

  Result<pipeline::Altered> rename_column(const std::string& from, const std::string& to) override {
    seen_.reset();
    return is_iceberg() ? rename_iceberg_column(site_, from, to)
                        : rename_plain_column(site_, from, to);
  }

 private:
  bool is_iceberg() const { return site_.target().format == pipeline::FileFormat::iceberg; }

  Result<Observation*> observation() {
    if (seen_) return &*seen_;
    // Asking again would wait out the retries a second time.
    auto seen = unreadable_ ? fail(*unreadable_) : observe(site_);
    if (seen) return &seen_.emplace(*std::move(seen));
    unreadable_ = seen.error();
    return fail(*unreadable_);
  }

  bool has_data(const Observation& seen) const {
    if (!is_iceberg()) return !seen.situation.delete_before_write && !seen.other_files.empty();
    return seen.planned_table() != nullptr && seen.planned_table()->metadata.head();
  }

  Result<bool> is_ignored(const Observation& seen) const {
    if (site_.target().mode == WriteMode::error_if_exists && has_data(seen)) {
      return fail(ErrorKind::denied,
                  fmt("the table of pipeline {} already exists, and the mode is errorifexists",
                      site_.definition.name),
                  "Pass --mode append, overwrite or merge, or reset the pipeline.");
    }
    return site_.target().mode == WriteMode::ignore && has_data(seen);
  }

  /// A commit that cannot be recorded here is recorded when its run is settled, or by the next one.
  void note_commit(const OpenTable& table, const Result<pipeline::Written>& written,
                   const std::string& run_id) {
    // An earlier run's commit may have been found and recorded during this write.
    site_.record =
        read_record(site_.context.database, site_.definition.name).value_or(site_.record);
    site_.record.last_run_id = run_id;
    if (written) {
      site_.audit(
          "rest-commit", access::Outcome::success,
          fmt("committed to {}: {}", written->table.name, written->table.metadata_location));
      std::ignore = remember_commit(site_, table);
    } else if (const ErrorKind kind = written.error().kind; kind != ErrorKind::wrong_guess &&
                                                            kind != ErrorKind::bad_data &&
                                                            kind != ErrorKind::cancelled) {
      site_.audit("rest-commit", access::Outcome::failure, written.error().describe());
      site_.record.last_error = written.error().describe();
      std::ignore = site_.save();
    }
  }

  TableSite site_;
  std::optional<Observation> seen_;
  std::optional<Error> unreadable_;
};

}  // namespace

Result<std::unique_ptr<pipeline::Destination>> open_object_store(
    const pipeline::Context& context, const pipeline::Definition& definition) {
  return std::make_unique<ObjectStoreDestination>(WEIR_TRY(TableSite::open(context, definition)));
}

}  // namespace weir::destinations
