#include "destinations/objectstore/plain/kind.h"

#include "base/text.h"
#include "destinations/objectstore/place.h"
#include "destinations/objectstore/plain/plain_columns.h"
#include "destinations/objectstore/plain/plain_files.h"
#include "destinations/objectstore/plain/plain_intent.h"
#include "destinations/objectstore/relations.h"
#include "destinations/objectstore/store_destination.h"
#include "pipeline/validate.h"

namespace weir::destinations {
namespace {

class PlainDestination final : public StoreDestination {
 public:
  using StoreDestination::StoreDestination;

  /// The files have no schema of their own, so the definition's holds while any are there.
  Result<std::optional<Columns>> existing_columns() override {
    return has_data(*WEIR_TRY(observation())) ? std::optional(definition().written_fields())
                                              : std::nullopt;
  }

  Result<std::optional<Columns>> stored_columns() override { return stored_plain_columns(site()); }

  Result<pipeline::Written> commit(const pipeline::Delta& delta,
                                   pipeline::Journal& journal) override {
    if (!site().record->replacement.empty()) {
      WEIR_TRY(settle_replacement(site()));
      set_observation(std::nullopt);
    }
    Observation& seen = *WEIR_TRY(observation());
    if (WEIR_TRY(is_ignored(seen, &journal)))
      return pipeline::Written{0, {.location = site().location}};
    return write_plain_files(site(), seen, delta.rows, journal);
  }

  /// A file's name has the time at which its run started.
  Result<std::optional<std::vector<std::string>>> written_partitions(
      const pipeline::Run& run) override {
    if (definition().writing.partition_by.empty()) return std::nullopt;
    const std::string mark = fmt("-{}-", run.started_ms);
    std::vector<std::string> folders;
    for (const std::string& file : WEIR_TRY(list_plain_files(site()))) {
      if (file_name(file).contains(mark) && !file_name(file).contains(carried_mark))
        folders.push_back(parent_folder(file).substr(site().location.size()));
    }
    return folders;
  }

  Result<pipeline::Settlement> settle(const std::string& detail) override {
    return settle_plain_files(site(), detail);
  }

  Status abandon(const std::string& detail) override {
    return settle(detail).transform([](const auto&) {});
  }

  Result<pipeline::TableRef> adopt() override { return no_snapshots(); }

  Result<pipeline::Altered> retype_columns(const Columns& columns) override {
    set_observation(std::nullopt);
    return retype_plain_columns(site(), columns);
  }

  Result<pipeline::Altered> rename_column(const std::string& from, const std::string& to) override {
    set_observation(std::nullopt);
    return rename_plain_column(site(), from, to);
  }

  Result<sql::Relation> scan(const pipeline::ScanRequest& request,
                             pipeline::QueryReport&) override {
    if (request.snapshot || request.as_of_ms) return no_snapshots();
    const iceberg::Schema schema = definition_schema(site());
    const std::vector<std::string> files = WEIR_TRY(list_plain_files(site()));
    const auto read = [&](size_t i, const iceberg::Schema& columns, const BatchSink& sink) {
      return read_plain_file(site(), files[i], columns, sink);
    };
    return spooled_relation(schema, files.size(), read, request.needs, request.scratch,
                            context().cancellation);
  }

 private:
  bool has_data(const Observation& seen) const override {
    return !seen.situation.delete_before_write && !seen.other_files.empty();
  }

  Result<std::vector<std::string>> describe_write(const Observation& seen,
                                                  const Columns& columns) override {
    std::vector<std::string> steps;
    if (!seen.situation.delete_before_write)
      steps = WEIR_TRY(describe_plain_widening(site(), columns));
    steps.push_back(
        fmt("{} as {} files under {}", action(), site().target().format, site().location));
    return steps;
  }
};

class PlainTarget final : public ObjectStoreTarget {
 public:
  Traits traits() const override { return {.has_schema = false, .deletes = false}; }

  Status validate(const pipeline::Definition& definition) const override {
    WEIR_TRY(pipeline::require(!definition.writing.is_keyed(), "destination.objectStore.writeMode",
                               spelling(definition.mode()) + " needs an Iceberg table",
                               "Set fileFormat: iceberg."));
    WEIR_TRY(pipeline::require(
        !definition.writing.format_version, "destination.objectStore.formatVersion",
        "is that of an Iceberg table", "Set fileFormat: iceberg, or remove it."));
    const std::vector<PartitionBy>& partitions = definition.writing.partition_by;
    for (size_t i = 0; i < partitions.size(); ++i) {
      WEIR_TRY(pipeline::require(partitions[i].transform.kind == TransformKind::identity,
                                 fmt("destination.objectStore.partitionBy[{}]", i),
                                 fmt("{} needs an Iceberg table", to_string(partitions[i])),
                                 "Set fileFormat: iceberg, or name a plain column."));
    }
    return ObjectStoreTarget::validate(definition);
  }

  /// Plain files have no history that could show whether the load went on to land.
  Result<std::optional<std::string>> intent_for_backup(const std::string&) const override {
    return std::nullopt;
  }

  Result<std::unique_ptr<pipeline::Destination>> open(
      const pipeline::Context& context, const pipeline::Definition& definition) const override {
    return std::make_unique<PlainDestination>(WEIR_TRY(TableSite::open(context, definition)));
  }
};

std::shared_ptr<const pipeline::Target> read_plain_target(const JsonReader& in,
                                                          pipeline::Writing& writing) {
  const auto target = std::make_shared<PlainTarget>();
  target->read(in, writing);
  return target->format == "parquet" || target->format == "orc" ? target : nullptr;
}

}  // namespace

pipeline::DestinationKind plain_files_kind() {
  return {.block = ObjectStoreTarget::block_name, .read = read_plain_target};
}

}  // namespace weir::destinations
