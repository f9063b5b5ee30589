#include "pipeline/stages/spool.h"

#include <arrow/array/array_primitive.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "formats/columnar/columnar_files.h"
#include "model/arrow.h"
#include "sql/copy.h"

namespace weir::pipeline {
namespace {

constexpr int part_shift = 44;

Result<Batch> with_ids(const Batch& batch, int64_t& next_id) {
  arrow::Int64Builder ids;
  WEIR_TRY(checked(ids.Reserve(batch->num_rows())));
  for (int64_t row = 0; row < batch->num_rows(); ++row) ids.UnsafeAppend(next_id++);
  return checked(
      batch->AddColumn(batch->num_columns(), Spool::id_column, WEIR_TRY(checked(ids.Finish()))));
}

Status read_parquet_file(const std::string& path, const BatchSink& sink) {
  return formats::read_columnar(formats::Columnar::parquet,
                                WEIR_TRY(checked(arrow::io::ReadableFile::Open(path))), sink);
}

}  // namespace

void RowSet::add(size_t part, int64_t row) {
  count += contains(part, row) ? 0 : 1;
  by_part[part][static_cast<size_t>(row)] = true;
}

sql::Limits stage_limits(const Settings& settings, const std::string& spill_folder) {
  // The load around a stage needs memory too.
  return {.timeout_seconds = settings.statement_timeout_seconds,
          .memory_mb = std::max<int64_t>(settings.query_memory_mb / 2, 1),
          .spill_folder = spill_folder,
          .timeout_setting = "WEIR_STATEMENT_TIMEOUT_SECONDS"};
}

Result<std::unique_ptr<Spool>> Spool::write(RowSource& rows, const Context& context,
                                            Scratch& scratch) {
  auto spool = std::make_unique<Spool>(context, scratch);
  spool->columns_ = rows.columns();
  if (spool->columns_.back().name == position_column) spool->columns_.pop_back();
  spool->sizes_.resize(rows.parts());
  for (size_t part = 0; part < rows.parts(); ++part)
    spool->paths_.push_back(scratch.new_path(".parquet"));
  WEIR_TRY(for_each_part(rows, [&](size_t part, const PartFeed& feed) -> Status {
    int64_t next_id = static_cast<int64_t>(part) << part_shift;
    spool->sizes_[part] = WEIR_TRY(formats::write_columnar(
        formats::Columnar::parquet, spool->paths_[part], [&](const BatchSink& sink) {
          return feed([&](const Batch& batch) -> Status {
            return sink(WEIR_TRY(with_ids(batch, next_id)));
          });
        }));
    return {};
  }));
  spool->dropped_ = spool->no_rows();
  return spool;
}

int64_t Spool::rows() const { return std::reduce(sizes_.begin(), sizes_.end()) - dropped_.count; }

std::vector<std::string> Spool::files() const {
  std::vector<std::string> files;
  for (size_t part = 0; part < parts(); ++part) {
    if (sizes_[part] > 0) files.push_back(paths_[part]);
  }
  return files;
}

RowSet Spool::no_rows() const {
  RowSet set;
  for (const int64_t size : sizes_) set.by_part.emplace_back(size);
  return set;
}

Result<RowSet> Spool::select(const std::string& text) const {
  RowSet set = no_rows();
  sql::Copy copy{text, files(), column_names(columns_), scratch_.new_path(".parquet"),
                 stage_limits(context_.settings, scratch_.new_path(".spill"))};
  if (copy.files.empty()) return set;
  copy.columns.emplace_back(id_column);
  WEIR_TRY(sql::copy_select(copy, context_.cancellation));
  WEIR_TRY(read_parquet_file(copy.output, [&](const Batch& batch) -> Status {
    const auto ids = std::dynamic_pointer_cast<arrow::Int64Array>(batch->column(0));
    for (int64_t i = 0; i < batch->num_rows(); ++i) {
      const int64_t id = ids != nullptr && ids->IsValid(i) ? ids->Value(i) : -1;
      const auto part = static_cast<size_t>(id >> part_shift);
      const int64_t row = id & ((int64_t{1} << part_shift) - 1);
      if (part >= parts() || row >= sizes_[part])
        return fail(ErrorKind::invalid, "it is not a condition on one row");
      set.add(part, row);
    }
    return {};
  }));
  return set;
}

Result<RowSet> Spool::repeats(const std::vector<std::string>& columns, bool with_nulls) const {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const std::string& column : columns) names.push_back(sql::identifier(column));
  const std::string key = join(names, ", ");
  const std::string id = sql::identifier(id_column);
  const std::string wanted =
      with_nulls ? "true" : join(names, " IS NOT NULL AND ") + " IS NOT NULL";
  // Hashes find the few rows that may repeat, so only those are sorted by their values.
  return select(
      fmt("SELECT {} FROM source WHERE {} AND hash({}) IN (SELECT hash({}) FROM source GROUP BY 1 "
          "HAVING count(*) > 1) QUALIFY row_number() OVER (PARTITION BY {} ORDER BY {}) > 1",
          id, wanted, key, key, key, id));
}

void Spool::drop(const RowSet& rows) {
  for (size_t part = 0; part < parts() && rows.count > 0; ++part) {
    for (int64_t row = 0; row < sizes_[part]; ++row) {
      if (rows.contains(part, row)) dropped_.add(part, row);
    }
  }
}

Status Spool::read_stored(size_t part, const BatchSink& sink) const {
  if (sizes_[part] == 0) return {};
  return read_parquet_file(paths_[part], [&](const Batch& batch) -> Status {
    WEIR_TRY(context_.cancellation.check());
    return sink(WEIR_TRY(checked(batch->RemoveColumn(batch->num_columns() - 1))));
  });
}

Status Spool::read(size_t part, const BatchSink& sink) {
  const auto schema = arrow_schema(columns_);
  int64_t first = 0;
  return read_stored(part, [&](const Batch& stored) -> Status {
    arrow::ArrayVector arrays = stored->columns();
    arrays.resize(columns_.size());
    const Batch kept =
        WEIR_TRY(keep_rows(arrow::RecordBatch::Make(schema, stored->num_rows(), std::move(arrays)),
                           [&](int64_t row) { return !dropped_.contains(part, first + row); }));
    first += stored->num_rows();
    return kept->num_rows() == 0 ? Status() : sink(kept);
  });
}

}  // namespace weir::pipeline
