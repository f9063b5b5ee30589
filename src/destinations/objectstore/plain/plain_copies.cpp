#include "destinations/objectstore/plain/plain_copies.h"

#include <arrow/adapters/orc/adapter.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <parquet/arrow/reader.h>

#include <atomic>

#include "base/parallel.h"
#include "base/text.h"
#include "destinations/objectstore/plain/hive_layout.h"
#include "destinations/objectstore/plain/plain_files.h"
#include "formats/columnar/arrow_values.h"
#include "iceberg/table/evolution.h"
#include "iceberg/table/recaster.h"
#include "model/arrow.h"
#include "storage/arrow_files.h"

namespace weir::destinations {
namespace {

Result<std::shared_ptr<arrow::Schema>> footer_schema(
    formats::Columnar format, const std::shared_ptr<arrow::io::RandomAccessFile>& file) try {
  if (format == formats::Columnar::orc) {
    return checked(WEIR_TRY(checked(arrow::adapters::orc::ORCFileReader::Open(
                                file, arrow::default_memory_pool())))
                       ->ReadSchema());
  }
  parquet::arrow::FileReaderBuilder builder;
  WEIR_TRY(checked(builder.Open(file)));
  std::shared_ptr<arrow::Schema> schema;
  WEIR_TRY(checked(WEIR_TRY(checked(builder.Build()))->GetSchema(&schema)));
  return schema;
} catch (const std::exception& error) {
  return fail(ErrorKind::io, error.what());
}

/// ORC gives back as nanoseconds the times that were written as microseconds.
ColumnType written_type(const arrow::DataType& type) {
  if (type.id() == arrow::Type::TIMESTAMP) {
    return {static_cast<const arrow::TimestampType&>(type).timezone().empty()
                ? TypeKind::timestamp
                : TypeKind::timestamptz};
  }
  ColumnType written = formats::column_type_of(type);
  const arrow::DataType& holder = type.id() == arrow::Type::MAP ? *type.field(0)->type() : type;
  for (size_t i = 0; i < written.members.size(); ++i)
    written.members[i].type = written_type(*holder.field(static_cast<int>(i))->type());
  return written;
}

Result<LocalFile> copy_plain_file(TableSite& site, const std::string& location,
                                  const pipeline::ColumnChange& change,
                                  const iceberg::RecastRules& rules, Scratch& scratch) {
  const Columns stored = WEIR_TRY(plain_file_columns(site, location));
  Columns changed = stored;
  for (Column& column : changed) {
    if (const auto wanted = find_column(change.types, column.name))
      column.type = change.types[*wanted].type;
    if (column.name == change.new_name && find_column(stored, change.old_name)) {
      return fail(ErrorKind::invalid, fmt("{} already has a column {}", location, column.name),
                  "Choose another name.");
    }
    if (column.name == change.old_name) column.name = change.new_name;
  }
  const iceberg::Schema from = iceberg::schema_for(stored);
  iceberg::Recaster recaster(from, iceberg::schema_for(changed), rules);
  const auto shape = arrow_schema(changed);
  const std::string folder = (parent_folder(location) + "/").substr(site.location.size() + 1);
  LocalFile copy{scratch.new_path(".part"),
                 with_column_renamed(folder, change.old_name, change.new_name)};
  copy.rows =
      WEIR_TRY(formats::write_columnar(format_of(site), copy.path, [&](const BatchSink& sink) {
        return read_plain_file(site, location, from, [&](const Batch& batch) -> Status {
          WEIR_TRY(site.context.cancellation.check());
          const Batch converted = WEIR_TRY(recaster.convert(batch));
          return sink(arrow::RecordBatch::Make(shape, converted->num_rows(), converted->columns()));
        });
      }));
  copy.is_carried = true;
  return copy;
}

}  // namespace

Result<Columns> plain_file_columns(TableSite& site, const std::string& location) {
  const auto file = WEIR_TRY(storage::open_for_arrow(*WEIR_TRY(site.store()), location));
  const auto schema = WEIR_TRY(within(location, footer_schema(format_of(site), file)));
  Columns columns;
  for (const auto& field : schema->fields())
    columns.push_back({field->name(), written_type(*field->type())});
  return columns;
}

Result<std::vector<LocalFile>> copy_plain_files(TableSite& site,
                                                const std::vector<std::string>& locations,
                                                const pipeline::ColumnChange& change,
                                                Scratch& scratch) {
  WEIR_TRY(site.store());  // Opened once, ahead of the threads.
  const iceberg::RecastRules rules{change.types, site.definition.source.reading.notation};
  std::vector<LocalFile> copies(locations.size());
  std::atomic<int64_t> done = 0;
  WEIR_TRY(parallel_for(locations.size(), [&](size_t i) -> Status {
    copies[i] = WEIR_TRY(copy_plain_file(site, locations[i], change, rules, scratch));
    site.context.observer.progress(++done, std::ssize(locations));
    return {};
  }));
  return copies;
}

}  // namespace weir::destinations
