#include "destinations/objectstore/plain/local_files.h"

#include <arrow/record_batch.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "destinations/objectstore/plain/hive_layout.h"
#include "iceberg/table/conform.h"
#include "iceberg/table/data_writer.h"
#include "iceberg/table/evolution.h"
#include "iceberg/table/partition_spool.h"
#include "model/arrow.h"

namespace weir::destinations {

formats::Columnar format_of(const TableSite& site) {
  return site.target().format == "orc" ? formats::Columnar::orc : formats::Columnar::parquet;
}

Result<std::vector<LocalFile>> write_locally(const TableSite& site, RowSource& rows,
                                             Scratch& scratch) {
  const iceberg::Schema schema = iceberg::schema_for(rows.columns());
  const auto spec = WEIR_TRY(iceberg::bind_spec(
      WEIR_TRY(iceberg::make_spec(schema, site.definition.writing.partition_by)), {&schema}));
  // Hive's readers take partition values from the path, and refuse to find them in the file too.
  std::vector<int> stored;
  Columns stored_columns;
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    if (std::ranges::contains(spec.spec.fields, schema.fields[i].id,
                              &iceberg::PartitionField::source_id))
      continue;
    stored.push_back(static_cast<int>(i));
    stored_columns.push_back(rows.columns()[i]);
  }
  if (stored.empty())
    return fail(ErrorKind::invalid, "every column is a partition, which leaves the files empty",
                "Partition by fewer columns.");
  const auto shape = arrow_schema(stored_columns);

  std::mutex mutex;
  std::map<size_t, LocalFile> files;
  const auto shaped = WEIR_TRY(iceberg::in_table_shape(rows, schema));
  WEIR_TRY(iceberg::for_each_partition(
      *shaped, schema, spec, scratch,
      [&](size_t index, const iceberg::Partition& partition, const PartFeed& feed) -> Status {
        LocalFile file{scratch.new_path(".part"), WEIR_TRY(hive_folder(spec, partition))};
        file.rows = WEIR_TRY(
            formats::write_columnar(format_of(site), file.path, [&](const BatchSink& sink) {
              return feed([&](const Batch& batch) -> Status {
                WEIR_TRY(site.context.cancellation.check());
                return sink(arrow::RecordBatch::Make(
                    shape, batch->num_rows(),
                    WEIR_TRY(checked(batch->SelectColumns(stored)))->columns()));
              });
            }));
        const std::scoped_lock lock(mutex);
        if (file.rows > 0) files[index] = std::move(file);
        return {};
      }));
  std::vector<LocalFile> ordered;
  ordered.reserve(files.size());
  for (auto& [index, file] : files) ordered.push_back(std::move(file));
  return ordered;
}

}  // namespace weir::destinations
