#include "destinations/objectstore/relations.h"

#include <arrow/record_batch.h>

#include <set>
#include "base/parallel.h"
#include "base/text.h"
#include "formats/columnar/columnar_files.h"
#include "iceberg/table/arrow_bridge.h"
#include "iceberg/table/evolution.h"
#include "iceberg/table/parquet_file.h"
#include "iceberg/table/pruning.h"
#include "iceberg/table/task_reader.h"
#include "storage/location.h"
#include "storage/stores.h"

namespace weir::destinations {
namespace {

using iceberg::TypeId;
using Paths = std::vector<std::string>;

/// DuckDB ignores case, and reads a file's fields "url" and "URL" as "url" and "URL_1".
std::string distinct_name(const std::string& given, std::set<std::string>& taken) {
  std::string name = given;
  for (int number = 1; !taken.insert(ascii_lower(name)).second; ++number)
    name = fmt("{}_{}", given, number);
  return name;
}

std::string duckdb_type(const iceberg::Type& type) {
  std::vector<std::string> members;
  members.reserve(type.fields.size());
  std::set<std::string> taken;
  for (const iceberg::Field& field : type.fields) {
    const std::string name = sql::identifier(distinct_name(field.name, taken)) + " ";
    members.push_back((type.id == TypeId::structure ? name : "") + duckdb_type(field.type));
  }
  switch (type.id) {
    case TypeId::structure: return fmt("STRUCT({})", join(members, ", "));
    case TypeId::map: return fmt("MAP({})", join(members, ", "));
    case TypeId::list: return members[0] + "[]";
    case TypeId::fixed: return "binary";
    default: return to_string(type);  // DuckDB knows Iceberg's other names.
  }
}

sql::Relation relation_with(const iceberg::Schema& schema, Paths files) {
  std::erase(files, "");
  sql::Relation relation{.files = std::move(files)};
  for (const iceberg::Field& field : schema.fields)
    relation.columns.push_back({field.name, duckdb_type(field.type), field.id});
  return relation;
}

/// A scratch file of what `feed` gives; "" for no rows.
Result<std::string> spooled(const PartFeed& feed, Scratch& scratch,
                            const Cancellation& cancellation) {
  std::string path = scratch.new_path(".parquet");
  const int64_t rows = WEIR_TRY(
      formats::write_columnar(formats::Columnar::parquet, path, [&](const BatchSink& sink) {
        return feed([&](const Batch& batch) {
          return cancellation.check().and_then([&] { return sink(batch); });
        });
      }));
  return rows == 0 ? "" : path;
}

/// Reads the files in order, no further than `wanted` rows take.
Result<Paths> preview(size_t files, const std::function<Status(size_t, const BatchSink&)>& read,
                      int64_t wanted, Scratch& scratch, const Cancellation& cancellation) {
  const PartFeed first_rows = [&](const BatchSink& sink) -> Status {
    bool has_enough = wanted <= 0;
    for (size_t i = 0; i < files && !has_enough; ++i) {
      const Status status = read(i, [&](const Batch& batch) -> Status {
        WEIR_TRY(sink(batch));
        has_enough = (wanted -= batch->num_rows()) <= 0;
        return has_enough ? fail(ErrorKind::cancelled, "enough rows") : Status();
      });
      if (!has_enough) WEIR_TRY(status);
    }
    return {};
  };
  return Paths{WEIR_TRY(spooled(first_rows, scratch, cancellation))};
}

bool wants_preview(const ScanNeeds& needs) {
  return needs.first_rows.value_or(INT64_MAX) <= 100'000;
}

Result<std::string> local_file(const IcebergView& view, iceberg::ScanTask task, Scratch& scratch,
                               const Cancellation& cancellation) {
  const auto rewritten = [&](storage::ObjectStore& store) {
    return spooled(
        [&](const BatchSink& sink) {
          return iceberg::read_task(store, view.table, task, view.schema, sink);
        },
        scratch, cancellation);
  };
  if (!task.deletes.empty()) return rewritten(view.store);
  const auto disk = storage::make_local_store();
  const auto path = storage::local_path(task.file.path);
  // DuckDB would take these characters for a pattern.
  if (!path || path->find_first_of("*?[") != std::string::npos) {
    const std::string source = std::exchange(task.file.path, scratch.new_path(".parquet"));
    WEIR_TRY(storage::copy_object(view.store, source, *disk, task.file.path, cancellation));
  }
  if (WEIR_TRY(iceberg::ParquetFile::open(*disk, view.table, task.file))
          .is_self_contained(view.schema))
    return *storage::local_path(task.file.path);
  return rewritten(*disk);
}

}  // namespace

Result<sql::Relation> iceberg_relation(const IcebergView& view, const ScanNeeds& needs,
                                       Scratch& scratch, const Cancellation& cancellation) {
  WEIR_TRY(iceberg::to_arrow_schema(view.schema));  // Refuses what cannot be read.
  std::vector<iceberg::ScanTask> tasks =
      WEIR_TRY(iceberg::plan_scan(view.store, view.table, view.snapshot));
  iceberg::prune(tasks, view.table, view.schema, needs.conditions);
  if (wants_preview(needs)) {
    const auto read = [&](size_t i, const BatchSink& sink) {
      return iceberg::read_task(view.store, view.table, tasks[i], view.schema, sink);
    };
    return relation_with(view.schema, WEIR_TRY(preview(tasks.size(), read, *needs.first_rows,
                                                       scratch, cancellation)));
  }
  Paths files(tasks.size());
  WEIR_TRY(parallel_for(tasks.size(), [&](size_t i) -> Status {
    files[i] = WEIR_TRY(local_file(view, tasks[i], scratch, cancellation));
    return {};
  }));
  return relation_with(view.schema, std::move(files));
}

iceberg::Schema definition_schema(const TableSite& site) {
  const pipeline::Definition& definition = site.definition;
  Columns columns = definition.written_fields();
  if (columns.empty()) return iceberg::schema_for(columns);
  const std::string& marker = site.context.settings.marker;
  columns.append_range(pipeline::provenance_columns(definition, marker));
  columns.append_range(pipeline::period_columns(definition.writing, columns, marker));
  return iceberg::schema_for(columns);
}

Result<sql::Relation> spooled_relation(const iceberg::Schema& schema, size_t count,
                                       const std::function<Status(size_t, const BatchSink&)>& read,
                                       const ScanNeeds& needs, Scratch& scratch,
                                       const Cancellation& cancellation) {
  if (wants_preview(needs))
    return relation_with(schema,
                         WEIR_TRY(preview(count, read, *needs.first_rows, scratch, cancellation)));
  Paths files(count);
  WEIR_TRY(parallel_for(files.size(), [&](size_t i) -> Status {
    files[i] = WEIR_TRY(
        spooled([&](const BatchSink& sink) { return read(i, sink); }, scratch, cancellation));
    return {};
  }));
  return relation_with(schema, std::move(files));
}

sql::Relation empty_relation(const TableSite& site) {
  return relation_with(definition_schema(site), {});
}

}  // namespace weir::destinations
