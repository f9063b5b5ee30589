#include "destinations/objectstore/iceberg/table_rewrite.h"

#include "base/best_effort.h"
#include "base/ids.h"
#include "destinations/objectstore/place.h"
#include "iceberg/table/commit.h"
#include "iceberg/table/snapshot_builder.h"
#include "iceberg/table/table_files.h"

namespace weir::destinations {

Result<const iceberg::Snapshot*> commit_rewrite(
    TableSite& site, OpenTable& table, const iceberg::Schema& schema,
    const std::function<Result<iceberg::Rewrite>(iceberg::WriteTarget&)>& rewrite) {
  const iceberg::TableMetadata base = table.table.metadata;
  const auto scratch = WEIR_TRY(Scratch::create(site.context.settings.temporary_folder));
  iceberg::WriteTarget target{.store = *table.store,
                              .scratch = *scratch,
                              .cancellation = site.context.cancellation,
                              .schema = schema,
                              .spec = WEIR_TRY(spec_for(base, schema)),
                              .folder = base.data_folder(),
                              .write_id = new_rewrite_id(site.context, site.definition.name)};
  target.file_size = base.number_property("write.target-file-size-bytes", target.file_size);
  const iceberg::SnapshotId id{random_positive()};
  const auto rewrite_and_commit = [&]() -> Status {
    const iceberg::Rewrite files = WEIR_TRY(rewrite(target));
    if (!files.removes) return {};
    iceberg::SnapshotBuilder builder(
        *table.store, base, {id, target.write_id, "replace", schema, files.added, files.removes});
    const auto prepare = [&](const iceberg::Table& current) -> Result<iceberg::TableChange> {
      WEIR_TRY(files.check(current.metadata));
      return builder.build(current.metadata);
    };
    const auto has_landed = [&](const iceberg::TableMetadata& now) {
      return now.find_snapshot(id) != nullptr;
    };
    table.table = WEIR_TRY(iceberg::commit_with_retries(
        *table.catalog, table.table, {prepare, has_landed}, site.context.cancellation));
    best_effort("removing unused manifests",
                iceberg::remove_all(*table.store, builder.superseded()));
    return {};
  };
  const Status done = rewrite_and_commit();
  if (!done && done.error().kind != ErrorKind::outcome_unknown) {
    for (const std::string& folder : {base.data_folder(), base.metadata_folder()})
      best_effort("removing a rewrite's files",
                  remove_written_files(*table.store, folder, target.write_id));
  }
  WEIR_TRY(done);
  return table.table.metadata.find_snapshot(id);
}

Result<iceberg::BoundSpec> spec_for(const iceberg::TableMetadata& table,
                                    const iceberg::Schema& schema) {
  std::vector<const iceberg::Schema*> schemas = {&schema};
  for (const iceberg::Schema& earlier : table.schemas) schemas.push_back(&earlier);
  return iceberg::bind_spec(table.spec(), schemas);
}

iceberg::Progress progress_of(const TableSite& site) {
  return [&observer = site.context.observer](int64_t done, int64_t total) {
    observer.progress(done, total);
  };
}

}  // namespace weir::destinations
