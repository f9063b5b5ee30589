#include "pipeline/changes/marks.h"

#include <arrow/array.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>

#include "base/file.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/columnar/arrow_values.h"
#include "formats/columnar/columnar_files.h"
#include "model/arrow.h"
#include "pipeline/repeats/table_history.h"
#include "pipeline/run_files.h"
#include "storage/arrow_files.h"

namespace weir::pipeline {
namespace {

std::string marks_location(const Context& context, const std::string& pipeline,
                           const std::string& run_id) {
  return fmt("{}/{}.marks", run_files_folder(context.settings, "_marks", pipeline),
             percent_encode(run_id, "-"));
}

/// Days count as their microseconds.
long double magnitude_at(const arrow::Array& array, int64_t row) {
  switch (array.type_id()) {
    case arrow::Type::FLOAT: return static_cast<const arrow::FloatArray&>(array).Value(row);
    case arrow::Type::DOUBLE: return static_cast<const arrow::DoubleArray&>(array).Value(row);
    default: break;
  }
  const auto value = static_cast<long double>(order_at(array, row).value_or(0));
  if (array.type_id() == arrow::Type::DATE32) return value * 86'400'000'000;
  if (array.type_id() != arrow::Type::DECIMAL128) return value;
  return value / std::pow(10.0L, static_cast<const arrow::DecimalType&>(*array.type()).scale());
}

int64_t clamped(long double value) {
  return static_cast<int64_t>(std::clamp(value, -9e18L, 9e18L));
}

Status pass_on_marks(const Batch& batch, const ColumnType& type, const MarkSink& sink) {
  std::vector<RowKey> digests(static_cast<size_t>(batch->num_rows()));
  for (size_t row = 0; row < digests.size(); ++row)
    digests[row] = {batch->column_data(0)->GetValues<uint64_t>(1)[row],
                    batch->column_data(1)->GetValues<uint64_t>(1)[row]};
  return sink(digests, WEIR_TRY(checked(arrow::compute::Cast(*batch->column(2), arrow_type(type)))),
              *batch);
}

}  // namespace

std::vector<RowKey> key_digests(const arrow::RecordBatch& batch, const std::vector<int>& keys,
                                const std::string& salt) {
  const arrow::ArrayVector& arrays = batch.columns();
  std::vector<RowKey> digests;
  std::string text;
  for (int64_t row = 0; row < batch.num_rows(); ++row) {
    text = salt;
    for (const int key : keys) {
      const arrow::Array& array = *arrays[static_cast<size_t>(key)];
      const size_t start = text.size();
      if (array.IsValid(row)) formats::append_text(array, row, text);
      if (array.type_id() != arrow::Type::STRING && text.find('.', start) != std::string::npos &&
          !text.substr(start).contains('e'))
        text.resize(without_trailing(without_trailing(text, '0'), '.').size());
      text += array.IsValid(row) ? fmt(":{};", text.size() - start) : ";";
    }
    const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
    digests.push_back({hash.low64, hash.high64});
  }
  return digests;
}

void SequenceRange::widen(const arrow::Array& sequence) {
  for (int64_t row = 0; row < sequence.length(); ++row) {
    const long double value = magnitude_at(sequence, row);
    lowest = std::min(lowest, clamped(std::floor(value)));
    highest = std::max(highest, clamped(std::ceil(value)));
  }
}

Status MarkWriter::add(const arrow::RecordBatch& batch, const std::vector<int>& keys,
                       int sequence) {
  if (batch.num_rows() == 0) return {};
  arrow::Int64Builder low;
  arrow::Int64Builder high;
  for (const RowKey& digest : key_digests(batch, keys, context_.install_id)) {
    WEIR_TRY(checked(low.Append(static_cast<int64_t>(digest.low))));
    WEIR_TRY(checked(high.Append(static_cast<int64_t>(digest.high))));
  }
  const auto values = batch.column(sequence);
  const auto schema = arrow::schema(
      {arrow::field("low", arrow::int64()), arrow::field("high", arrow::int64()),
       arrow::field("sequence", values->type()), arrow::field("event", arrow::int32())});
  Batch marks =
      arrow::RecordBatch::Make(schema, batch.num_rows(),
                               {WEIR_TRY(checked(low.Finish())), WEIR_TRY(checked(high.Finish())),
                                values, batch.columns().back()});
  const std::scoped_lock lock(mutex_);
  range_.widen(*values);
  batches_.push_back(std::move(marks));
  return {};
}

Status MarkWriter::save(const std::string& run_id, Scratch& scratch) {
  WEIR_TRY(context_.database.execute("DELETE FROM run_marks WHERE run_id = $1", {run_id}));
  if (batches_.empty()) return {};
  const std::string path = scratch.new_path(".parquet");
  WEIR_TRY(formats::write_columnar(formats::Columnar::parquet, path,
                                   [&](const BatchSink& sink) -> Status {
                                     for (const Batch& batch : batches_) WEIR_TRY(sink(batch));
                                     return {};
                                   }));
  // The row comes first, so that no file is ever without one.
  const bool is_time = arrow::is_temporal(batches_.front()->column(2)->type_id());
  WEIR_TRY(context_.database.execute("INSERT INTO run_marks VALUES ($1, $2, $3, $4)",
                                     {run_id, unicode_lower(pipeline_), is_time, range_.highest}));
  batches_.clear();
  return WEIR_TRY(built_in_store(context_.settings))
      ->put(marks_location(context_, pipeline_, run_id), WEIR_TRY(read_file(path)));
}

Result<bool> has_marks(const Context& context, const std::string& pipeline) {
  return WEIR_TRY(context.database.query_first(
                      "SELECT 1 FROM run_marks WHERE folded_pipeline = $1 LIMIT 1",
                      {unicode_lower(pipeline)}))
      .has_value();
}

Status read_marks(const Context& context, const Definition& definition, Destination& destination,
                  const ColumnType& type, int64_t lowest, bool whole, const MarkSink& sink) {
  const auto reaching = [&](int64_t value) {
    return context.database.query(R"sql(
      SELECT position, run_id FROM run_marks JOIN runs ON id = run_id
      WHERE run_marks.folded_pipeline = $1 AND is_time = $2 AND highest >= $3
        AND status IN ('success', 'warning') ORDER BY position)sql",
                                  {unicode_lower(definition.name), type.is_temporal(), value});
  };
  std::vector<state::Row> runs = WEIR_TRY(reaching(lowest));
  if (runs.empty()) return {};
  if (whole) runs = WEIR_TRY(reaching(INT64_MIN));
  const auto standing =
      WEIR_TRY(TableHistory(context, definition, destination).since(runs.front().integer(0)));
  const auto store = WEIR_TRY(built_in_store(context.settings));
  for (const state::Row& run : runs) {
    if (!standing.contains(run.integer(0))) continue;
    WEIR_TRY(context.cancellation.check());
    const Status read =
        storage::open_for_arrow(*store, marks_location(context, definition.name, run.text(1)))
            .and_then([&](const auto& file) {
              return formats::read_columnar(
                  formats::Columnar::parquet, file,
                  [&](const Batch& batch) { return pass_on_marks(batch, type, sink); });
            });
    WEIR_TRY(within(fmt("cannot tell which keys run {} deleted", run.text(1)), read));
  }
  return {};
}

Status prune_marks(const Context& context, const std::string& pipeline) {
  const auto runs = WEIR_TRY(context.database.query(R"sql(
    SELECT run_id FROM run_marks JOIN runs ON id = run_id
    WHERE run_marks.folded_pipeline = $1 AND (status = 'error' OR fingerprint = '')
      AND id NOT IN (SELECT run_id FROM run_intents UNION SELECT run_id FROM trashed_runs))sql",
                                                    {unicode_lower(pipeline)}));
  for (const state::Row& run : runs) {
    WEIR_TRY(WEIR_TRY(built_in_store(context.settings))
                 ->remove(marks_location(context, pipeline, run.text(0))));
    WEIR_TRY(context.database.execute("DELETE FROM run_marks WHERE run_id = $1", {run.text(0)}));
  }
  return {};
}

}  // namespace weir::pipeline
