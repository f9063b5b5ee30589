#include "iceberg/table/test_table.h"

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "iceberg/format/metadata_json.h"
#include "iceberg/table/arrow_bridge.h"
#include "iceberg/table/commit.h"
#include "iceberg/table/data_writer.h"
#include "iceberg/table/evolution.h"
#include "iceberg/table/task_reader.h"
#include "model/arrow.h"
#include "storage/stores.h"
#include "testing/matchers.h"

namespace weir::iceberg {

Batch batch_of(const std::shared_ptr<arrow::Schema>& shape, const Rows& rows) {
  arrow::ArrayVector columns;
  for (const auto& field : shape->fields()) {
    arrow::ArrayVector cells = {must(constant_array({}, field->type(), 0))};
    for (const Row& row : rows)
      cells.push_back(must(constant_array(row.at(columns.size()), field->type(), 1)));
    columns.push_back(must(checked(arrow::Concatenate(cells))));
  }
  return arrow::RecordBatch::Make(shape, std::ssize(rows), std::move(columns));
}

Rows rows_of(const Batch& batch) {
  Rows rows;
  for (int64_t at = 0; at < batch->num_rows(); ++at) {
    Row& row = rows.emplace_back();
    for (const auto& column : batch->columns()) row.push_back(value_at(*column, at));
  }
  return rows;
}

Result<Rows> read_rows(storage::ObjectStore& store, const TableMetadata& table) {
  Rows rows;
  for (const ScanTask& task : WEIR_TRY(plan_scan(store, table, table.current_snapshot()))) {
    WEIR_TRY(read_task(store, table, task, table.schema(), [&](const Batch& batch) {
      rows.append_range(rows_of(batch));
      return Status();
    }));
  }
  return rows;
}

Status MemoryRows::read(size_t part, const BatchSink& sink) {
  return parts_[part].empty() ? Status() : sink(batch_of(arrow_schema(columns_), parts_[part]));
}

Columns id_and_name() { return {{"id", {TypeKind::bigint}}, {"name", {TypeKind::string}}}; }

TestTable::TestTable(Columns columns, const std::vector<std::string>& partition_by,
                     TextMap properties)
    : columns_(std::move(columns)),
      location_("file://" + folder_.path() + "/table"),
      store_(storage::make_local_store()),
      catalog_(store_, location_) {
  std::vector<PartitionBy> partitions(partition_by.size());
  for (size_t i = 0; i < partitions.size(); ++i)
    partitions[i] = must(parse_partition_by(partition_by[i]));
  const Schema schema = schema_for(columns_);
  const NewTable table{location_, schema, must(make_spec(schema, partitions)),
                       std::move(properties)};
  EXPECT_TRUE(std::holds_alternative<Committed>(catalog_.commit({initial_metadata(table)}, {})));
}

Table TestTable::load() { return must(catalog_.load()).value(); }

Rows TestTable::rows() { return must(read_rows(*store_, load().metadata)); }

std::vector<ManifestFile> TestTable::manifests() {
  return must(read_manifest_list(*store_, *load().metadata.current_snapshot()));
}

Result<SnapshotPlan> TestTable::plan(const Table& base, RowSource& source) const {
  const TableMetadata& table = base.metadata;
  const Schema schema = WEIR_TRY(evolve_schema(table, source.columns())).value_or(table.schema());
  WriteTarget target{*store_,
                     scratch(),
                     Cancellation::never(),
                     schema,
                     must(bind_spec(table.spec(), {&schema})),
                     table.data_folder(),
                     random_uuid()};
  std::vector<DataFile> files = WEIR_TRY(write_data_files(target, source));
  return SnapshotPlan{.id = {random_positive()},
                      .write_id = target.write_id,
                      .schema = schema,
                      .added = std::move(files)};
}

SnapshotPlan TestTable::plan(const Table& base, const Rows& rows) const {
  MemoryRows source(columns_, {rows});
  return must(plan(base, source));
}

Result<Table> TestTable::commit(const Table& base, const SnapshotPlan& plan, Catalog* catalog) {
  SnapshotBuilder builder(*store_, base.metadata, plan);
  const CommitSteps steps{
      .prepare = [&](const Table& current) { return builder.build(current.metadata); },
      .has_landed =
          [&](const TableMetadata& table) { return table.find_snapshot(plan.id) != nullptr; }};
  return commit_with_retries(catalog != nullptr ? *catalog : catalog_, base, steps,
                             Cancellation::never());
}

Table TestTable::append(const Rows& rows) {
  const Table base = load();
  return must(commit(base, plan(base, rows)));
}

Table TestTable::overwrite(const Rows& rows) {
  const Table base = load();
  SnapshotPlan replacement = plan(base, rows);
  replacement.operation = "overwrite";
  replacement.removes = [](const DataFile&) { return true; };
  return must(commit(base, replacement));
}

DataFile TestTable::write_deletes(const DataFile& data, const Schema& schema, const Rows& rows) {
  const TableMetadata table = load().metadata;
  WriteTarget target{*store_,
                     scratch(),
                     Cancellation::never(),
                     schema,
                     must(table.bound_spec(data.spec_id)),
                     table.data_folder(),
                     random_uuid()};
  PartitionWriter writer(target, data.partition);
  must(writer.write(batch_of(must(to_arrow_schema(schema)), rows)));
  return must(writer.finish()).at(0);
}

DataFile TestTable::position_deletes(const DataFile& data, const std::vector<int64_t>& positions) {
  Rows rows;
  for (const int64_t position : positions) rows.push_back({data.path, position});
  DataFile file = write_deletes(data, position_delete_schema(), rows);
  file.content = FileContent::position_deletes;
  return file;
}

DataFile TestTable::equality_deletes(const DataFile& data, const std::string& column,
                                     const std::vector<Literal>& values) {
  const Field field = *load().metadata.schema().find(column);
  Rows rows;
  for (const Literal& value : values) rows.push_back({value});
  DataFile file = write_deletes(data, {.fields = {field}}, rows);
  file.content = FileContent::equality_deletes;
  file.equality_ids = {field.id};
  return file;
}

Table TestTable::commit_files(std::vector<DataFile> files) {
  const Table base = load();
  return must(commit(base, {.id = {random_positive()},
                            .write_id = random_uuid(),
                            .operation = "delete",
                            .schema = base.metadata.schema(),
                            .added = std::move(files)}));
}

void TestTable::rewrite_metadata(const std::function<void(TableMetadata&)>& edit) {
  Table table = load();
  edit(table.metadata);
  must(store_->put(table.metadata_location, serialize_metadata(table.metadata)));
}

}  // namespace weir::iceberg
