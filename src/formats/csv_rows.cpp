#include "formats/csv_rows.h"

#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>

#include "base/text.h"
#include "base/wording.h"
#include "model/arrow.h"

namespace weir::formats {

CsvRows::CsvRows(const std::vector<CsvFile>& files,
                 const std::vector<std::vector<std::string>>& names,
                 std::vector<ColumnRequest> requests, Notation notation,
                 const Cancellation& cancellation)
    : files_(files),
      requests_(std::move(requests)),
      notation_(notation),
      cancellation_(cancellation),
      parts_(files),
      tallies_(parts_.count()) {
  for (const ColumnRequest& request : requests_) columns_.push_back(request.column);
  schema_ = arrow_schema(columns_);
  for (const std::vector<std::string>& in_file : names) {
    std::vector<int>& fields = fields_.emplace_back();
    for (const Column& column : columns_) {
      const auto found = std::ranges::find(in_file, column.name);
      fields.push_back(found == in_file.end() ? -1 : static_cast<int>(found - in_file.begin()));
    }
  }
}

int64_t CsvRows::total(std::atomic<int64_t> Tally::* figure) const {
  int64_t sum = 0;
  for (const Tally& tally : tallies_) sum += tally.*figure;
  return sum;
}

int64_t CsvRows::bare_rows() const { return total(&Tally::bare_rows); }

Status CsvRows::read(size_t part, const BatchSink& sink) {
  Tally& tally = tallies_[part];
  tally.bytes = 0;
  tally.bare_rows = 0;
  return parts_.read(part, cancellation_, [&](size_t file, CsvBlock& block) -> Status {
    if (block.rows() > 0) WEIR_TRY(sink(WEIR_TRY(to_batch(file, block))));
    tally.bytes += static_cast<int64_t>(block.text_size());
    tally.bare_rows += static_cast<int64_t>(block.bare_rows());
    if (progress_) progress_(total(&Tally::bytes), parts_.total_bytes());
    return {};
  });
}

Result<Batch> CsvRows::to_batch(size_t file, CsvBlock& block) const {
  const auto rows = static_cast<int64_t>(block.rows());
  arrow::ArrayVector arrays;
  std::optional<BadCell> first_bad;
  for (size_t i = 0; i < requests_.size(); ++i) {
    const int field = fields_[file][i];
    if (field < 0) {
      arrays.push_back(
          WEIR_TRY(checked(arrow::MakeArrayOfNull(schema_->fields()[i]->type(), rows))));
      continue;
    }
    const auto cells = block.column(field);
    auto array = convert(cells, requests_[i], notation_);
    if (array) {
      arrays.push_back(*std::move(array));
    } else if (!first_bad || array.error().row < first_bad->row) {
      first_bad = std::move(array).error();
      first_bad->error.message =
          fmt("column {}: {} {}", columns_[i].name, in_quotes(cells[first_bad->row].text()),
              first_bad->error.message);
    }
  }
  if (!first_bad) return arrow::RecordBatch::Make(schema_, rows, std::move(arrays));
  Error& error = first_bad->error;
  error.message = fmt("{}, {}", files_[file].place(block.offset_of(first_bad->row)), error.message);
  return fail(error);
}

}  // namespace weir::formats
