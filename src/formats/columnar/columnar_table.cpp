#include "formats/columnar/columnar_table.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "base/unicode.h"
#include "formats/columnar/arrow_values.h"
#include "formats/columnar/batch_file.h"
#include "formats/limits.h"
#include "model/arrow.h"

namespace weir::formats {
namespace {

/// Offsets are row numbers, scaled to weigh about as much as a text file's bytes.
constexpr int64_t offsets_per_row = 64;

constexpr std::array<std::string_view, 5> names_of_utc = {"UTC", "Etc/UTC", "+00:00", "Z", "GMT"};

/// JSON text would not tell a map from a struct, nor bytes from their spelling.
bool survives_json(const arrow::DataType& type) {
  return type.id() != arrow::Type::MAP && type.id() != arrow::Type::BINARY &&
         std::ranges::all_of(type.fields(),
                             [](const auto& field) { return survives_json(*field->type()); });
}

Form form_of(const arrow::DataType& type) {
  if (type.id() == arrow::Type::STRING) return Form::string;
  return type.num_fields() > 0 && survives_json(type) ? Form::json : Form::exact;
}

class TypedBlock final : public Block {
 public:
  TypedBlock(Batch batch, int64_t first_row) : batch_(std::move(batch)), first_row_(first_row) {
    extent = batch_->num_rows() * offsets_per_row;
  }

  size_t rows() const override { return static_cast<size_t>(batch_->num_rows()); }
  std::shared_ptr<arrow::Array> typed_column(int field) override { return batch_->column(field); }
  int64_t offset_of(size_t row) override {
    return (first_row_ + static_cast<int64_t>(row)) * offsets_per_row;
  }
  std::string text_of(size_t row) override {
    return row_as_json(*batch_, batch_->num_columns(), static_cast<int64_t>(row));
  }

  std::span<const Cell> column(int field) override {
    const auto array = batch_->column(field);
    const Form form = form_of(*array->type());
    text_.clear();
    cells_.assign(rows(), {});
    for (int64_t row = 0; row < array->length(); ++row) {
      if (array->IsNull(row)) continue;
      const size_t before = text_.size();
      append_text(*array, row, text_);
      cells_[static_cast<size_t>(row)] = Cell::of(std::string_view(text_).substr(before), form);
    }
    const char* next = text_.data();  // Only now has it stopped moving.
    for (Cell& cell : cells_) cell.data = std::exchange(next, next + cell.size);
    return cells_;
  }

 private:
  Batch batch_;
  int64_t first_row_;
  std::string text_;
  std::vector<Cell> cells_;
};

class ColumnarTable final : public TableFile {
 public:
  ColumnarTable(BatchFile file, bool truncates_nanos, const Cancellation& cancellation)
      : file_(std::move(file)),
        truncates_nanos_(truncates_nanos),
        cancellation_(cancellation),
        headers_(file_.schema->field_names()) {
    for (std::string& header : headers_) header = to_utf8(to_code_points(header));
    for (size_t i = 0; i < headers_.size(); ++i)
      columns_.push_back({headers_[i], column_type_of(*file_.schema->fields()[i]->type())});
  }

  const std::string& name() const override { return file_.input.name; }
  FileFacts facts() const override { return {name(), file_.format}; }
  const std::vector<std::string>& headers() const override { return headers_; }
  int64_t data_begin() const override { return 0; }
  int64_t data_end() const override { return file_.group_starts.back() * offsets_per_row; }
  int64_t line_of(int64_t offset) const override { return offset / offsets_per_row + 1; }
  std::string place(int64_t offset) const override {
    return fmt("{} row {}", name(), line_of(offset));
  }

  std::optional<ColumnType> own_type(size_t field) const override {
    if (file_.schema->fields()[field]->type()->id() == arrow::Type::NA ||
        with_nanos_.contains(field))
      return std::nullopt;
    return columns_[field].type;
  }

  std::string local_zone(size_t field) const override {
    const auto* type =
        dynamic_cast<const arrow::TimestampType*>(file_.schema->fields()[field]->type().get());
    if (type == nullptr || std::ranges::contains(names_of_utc, type->timezone())) return {};
    return type->timezone();
  }

  /// Most files in nanoseconds have nothing finer than a microsecond. The others' times are read as
  /// text, and then typed as those of a CSV file are.
  Status survey_all() override {
    const arrow::FieldVector& fields = file_.schema->fields();
    const auto is_in_nanos = [](const auto& field) {
      return field->type()->id() == arrow::Type::TIMESTAMP && counts_nanos(*field->type());
    };
    if (file_.group_starts.size() == 1 || std::ranges::none_of(fields, is_in_nanos)) return {};
    return file_.read(0, file_.group_starts.size() - 1, [&](const Batch& batch) {
      for (size_t i = 0; i < fields.size(); ++i) {
        if (!is_in_nanos(fields[i]) || !has_nanos(*batch->columns()[i])) continue;
        with_nanos_.insert(i);
        columns_[i].type = {TypeKind::string};
      }
      return cancellation_.check();
    });
  }

  Result<int64_t> read(int64_t begin, int64_t limit, const BlockUser& use) const override {
    const std::vector<int64_t>& starts = file_.group_starts;
    int64_t row = begin / offsets_per_row;
    const size_t first = std::ranges::lower_bound(starts, row) - starts.begin();
    const size_t last =
        std::ranges::upper_bound(starts, limit / offsets_per_row) - starts.begin() - 1;
    const auto read_batch = [&](const Batch& own) -> Status {
      const Batch batch = WEIR_TRY(in_table_types(*own));
      const auto step =
          static_cast<int64_t>(std::min<size_t>(8192, most_block_cells / headers_.size() + 1));
      for (int64_t at = 0; at < batch->num_rows(); at += step) {
        WEIR_TRY(cancellation_.check());
        TypedBlock block(batch->Slice(at, step), row + at);
        WEIR_TRY(use(block));
      }
      row += batch->num_rows();
      return {};
    };
    if (use && first < last && !headers_.empty()) WEIR_TRY(file_.read(first, last, read_batch));
    return starts[last] * offsets_per_row;
  }

 private:
  Status check_nanos(const arrow::Array& array, const std::string& header) const {
    const bool is_flat = array.type_id() == arrow::Type::TIMESTAMP;
    if ((truncates_nanos_ && !is_flat) || !has_nanos(array)) return {};
    return fail(is_flat ? ErrorKind::wrong_guess : ErrorKind::bad_data,
                fmt("{}, column {}: its times have nanoseconds, which a timestamp does not keep",
                    name(), header),
                "To drop them, pass --truncate-nanos.");
  }

  Result<Batch> in_table_types(const arrow::RecordBatch& batch) const {
    arrow::ArrayVector arrays;
    for (const auto& array : batch.columns()) {
      const bool is_text = with_nanos_.contains(arrays.size());
      if (!is_text) WEIR_TRY(check_nanos(*array, headers_[arrays.size()]));
      auto values = is_text ? nanos_as_text(*array) : normalized(array);
      if (!values) {
        return fail(
            ErrorKind::bad_data,
            fmt("{}, column {}: {}", name(), headers_[arrays.size()], values.error().message),
            "Write the column with another type.");
      }
      arrays.push_back(*std::move(values));
    }
    return arrow::RecordBatch::Make(arrow_schema(columns_), batch.num_rows(), std::move(arrays));
  }

  BatchFile file_;
  bool truncates_nanos_;
  const Cancellation& cancellation_;
  std::vector<std::string> headers_;
  Columns columns_;
  std::set<size_t> with_nanos_;  // Fields.
};

}  // namespace

Result<std::unique_ptr<TableFile>> open_columnar(const InputFile& input, Format format,
                                                 const ReadOptions& options,
                                                 ReadContext& read_context) {
  return std::make_unique<ColumnarTable>(WEIR_TRY(BatchFile::open(input, format)),
                                         options.notation.truncates_nanos,
                                         read_context.cancellation);
}

}  // namespace weir::formats
