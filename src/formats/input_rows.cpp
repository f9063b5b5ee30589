#include "formats/input_rows.h"

#include <arrow/array/builder_primitive.h>
#include <arrow/array/util.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/type.h>

#include <algorithm>

#include "base/assert.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "model/arrow.h"

namespace weir::formats {
namespace {

Result<std::shared_ptr<arrow::Array>> positions_of(size_t file, Block& block) {
  arrow::Int64Builder positions;
  WEIR_TRY(checked(positions.Reserve(static_cast<int64_t>(block.rows()))));
  for (size_t row = 0; row < block.rows(); ++row)
    positions.UnsafeAppend(RowPosition{file, block.offset_of(row)}.packed());
  return checked(positions.Finish());
}

}  // namespace

Cell cell_of(const FolderValue& folder) {
  // Programs name these folders, so a point there is a decimal point.
  const Form form = folder.value.contains('.') ? Form::exact : Form::written;
  return folder.value.empty() ? Cell() : Cell::of(folder.value, form);
}

InputRows::InputRows(const TableFiles& files, Rules rules)
    : files_(files), rules_(std::move(rules)), parts_(files), tallies_(parts_.count()) {
  std::map<std::string_view, size_t> requested;
  for (const ColumnRequest& request : rules_.requests) {
    requested[request.column.name] = columns_.size();
    columns_.push_back(request.column);
  }
  schema_ = arrow_schema(columns_);
  for (const FileRules& file : rules_.files) {
    const std::vector<std::string>& in_file = file.names;
    std::vector<int>& fields = fields_.emplace_back(columns_.size(), -1);
    for (size_t field = 0; field < in_file.size(); ++field) {
      if (const auto found = requested.find(in_file[field]); found != requested.end())
        fields[found->second] = static_cast<int>(field);
    }
  }
}

void InputRows::add_file_column(Column column, std::vector<std::string> values) {
  WEIR_ASSERT(columns_.size() == rules_.requests.size() && values.size() == files_.size());
  WEIR_ASSERT(column.type.is_text());
  columns_.push_back(std::move(column));
  schema_ = arrow_schema(columns_);
  file_values_ = std::move(values);
}

void InputRows::add_positions(const std::string& name) {
  columns_.push_back({name, {TypeKind::bigint}});
  schema_ = arrow_schema(columns_);
}

int64_t InputRows::total(std::atomic<int64_t> Tally::* figure) const {
  int64_t sum = 0;
  for (const Tally& tally : tallies_) sum += tally.*figure;
  return sum;
}

InputRows::Counts InputRows::counts() const {
  return {total(&Tally::read), total(&Tally::rejected), total(&Tally::bare),
          total(&Tally::repeated_headers)};
}

Status InputRows::read(size_t part, const BatchSink& sink) {
  Tally& tally = tallies_[part];
  tally.extent = tally.read = tally.rejected = tally.bare = tally.repeated_headers = 0;
  return parts_.read(part, [&](size_t file, Block& block) -> Status {
    Misfits misfits;
    const Batch batch = WEIR_TRY(to_batch(file, block, misfits));
    if (!misfits.empty() || !block.bad_records.empty())
      WEIR_TRY(reject(part, *files_[file], block, misfits));
    if (batch->num_rows() > 0) WEIR_TRY(sink(batch));
    tally.extent += block.extent;
    tally.read += static_cast<int64_t>(block.rows() + block.bad_records.size());
    tally.rejected += static_cast<int64_t>(misfits.size() + block.bad_records.size());
    tally.bare += block.bare_rows;
    tally.repeated_headers += block.repeated_headers;
    if (progress_) progress_(total(&Tally::extent), parts_.extent());
    return {};
  });
}

Result<std::shared_ptr<arrow::Array>> InputRows::to_array(size_t file, Block& block, size_t index,
                                                          Misfits& misfits) const {
  const ColumnRequest& request = rules_.requests[index];
  std::optional<ColumnRequest> stricter;
  const auto& type = schema_->fields()[index]->type();
  const int field = fields_[file][index];
  if (field < 0 || block.rows() == 0)
    return checked(arrow::MakeArrayOfNull(type, static_cast<int64_t>(block.rows())));
  const FileRules& in_file = rules_.files[file];
  const size_t fields = files_[file]->headers().size();
  std::vector<Cell> constants;
  if (const auto position = static_cast<size_t>(field); position >= fields) {
    constants.assign(block.rows(), cell_of(in_file.folder_values[position - fields]));
  } else if (const auto own = files_[file]->own_type(position)) {
    if (holds_all_of(request.column.type, *own)) {
      const auto array = block.typed_column(field);
      return array->type()->Equals(*type) ? array : checked(arrow::compute::Cast(*array, type));
    }
    WEIR_TRY(check_zone(file, position, request));
    // A declared float rounds text, but refuses a typed file's double that it would change.
    if (own->kind == TypeKind::double_precision && request.column.type.kind == TypeKind::real)
      stricter.emplace(request).origin = Origin::inferred;
  }
  const auto cells = constants.empty() ? block.column(field) : std::span<const Cell>(constants);
  Converted converted =
      WEIR_TRY(convert(cells, stricter ? *stricter : request, in_file.notation, rules_.rejects));
  for (auto& [row, error, path, value] : converted.bad_cells) {
    if (path.empty()) value = cells[row].text();
    misfits.try_emplace(row, index, std::move(value), std::move(error), std::move(path));
  }
  return converted.array;
}

std::string InputRows::column_of(const Misfit& misfit) const {
  return misfit.path.empty() ? columns_[misfit.request].name : printable(misfit.path);
}

/// A typed file keeps its zone apart from its values, which are in UTC.
Status InputRows::check_zone(size_t file, size_t field, const ColumnRequest& request) const {
  const std::string zone = files_[file]->local_zone(field);
  if (zone.empty() || request.column.type.kind != TypeKind::timestamp ||
      rules_.files[file].notation.converts_to_utc)
    return {};
  return fail(ErrorKind::bad_data,
              fmt("{}, column {}: its times are in {}, which a timestamp does not keep",
                  files_[file]->name(), request.column.name, in_quotes(zone)),
              "To store them in UTC, pass --convert-to-utc, or make the column a timestamptz.");
}

void InputRows::find_null_keys(size_t file, Block& block, const arrow::ArrayVector& arrays,
                               Misfits& misfits) const {
  std::vector<size_t> keys;
  for (size_t i = 0; i < rules_.requests.size(); ++i) {
    if (!rules_.requests[i].is_key) continue;
    // An array that is cut short ends at a misfit, which fails the block anyway.
    if (arrays[i]->null_count() == 0 || std::cmp_less(arrays[i]->length(), block.rows())) return;
    keys.push_back(i);
  }
  for (size_t row = 0; row < block.rows() && !keys.empty(); ++row) {
    const auto is_null = [&](size_t key) { return arrays[key]->IsNull(static_cast<int64_t>(row)); };
    if (!std::ranges::all_of(keys, is_null)) continue;
    const int field = fields_[file][keys.front()];
    const bool is_field = field >= 0 && std::cmp_less(field, files_[file]->headers().size());
    misfits.try_emplace(row, keys.front(),
                        std::string(is_field ? block.column(field)[row].text() : ""),
                        Error{ErrorKind::bad_data,
                              keys.size() == 1 ? "is null, and this column is a key"
                                               : "is null, and so is every other part of the key",
                              "Give every row a key, or remove the row."});
  }
}

Result<Batch> InputRows::to_batch(size_t file, Block& block, Misfits& misfits) const {
  arrow::ArrayVector arrays;
  for (size_t i = 0; i < rules_.requests.size(); ++i)
    arrays.push_back(WEIR_TRY(to_array(file, block, i, misfits)));
  find_null_keys(file, block, arrays, misfits);
  for (const auto& [row, misfit] : misfits) {
    const bool may_clear_up = misfit.error.kind == ErrorKind::wrong_guess && !rules_.is_final;
    if (rules_.rejects && !may_clear_up) continue;
    const ErrorKind kind = may_clear_up ? ErrorKind::wrong_guess : ErrorKind::bad_data;
    return fail(kind,
                fmt("{}, column {}: {} {}", files_[file]->place(block.offset_of(row)),
                    column_of(misfit), in_quotes(misfit.value), misfit.error.message),
                misfit.error.fix + (may_clear_up ? "" : reject_advice));
  }
  if (!file_values_.empty()) {
    arrays.push_back(WEIR_TRY(checked(arrow::MakeArrayFromScalar(
        arrow::StringScalar(file_values_[file]), static_cast<int64_t>(block.rows())))));
  }
  if (arrays.size() < columns_.size()) arrays.push_back(WEIR_TRY(positions_of(file, block)));
  Batch batch =
      arrow::RecordBatch::Make(schema_, static_cast<int64_t>(block.rows()), std::move(arrays));
  if (misfits.empty()) return batch;
  return keep_rows(batch, [&](int64_t row) { return !misfits.contains(static_cast<size_t>(row)); });
}

Status InputRows::reject(size_t part, const TableFile& file, Block& block,
                         const Misfits& misfits) const {
  if (!reject_) return {};
  std::map<int64_t, RejectedRow> rows;  // By offset.
  for (const BadRecord& record : block.bad_records) {
    rows[record.offset] = {
        .reason = record.error.message, .fix = record.error.fix, .row = std::string(record.text)};
  }
  for (const auto& [row, misfit] : misfits) {
    rows[block.offset_of(row)] = {
        .column = column_of(misfit),
        .value = misfit.value,
        .reason = fmt("{} {}", in_quotes(misfit.value), misfit.error.message),
        .fix = misfit.error.fix,
        .row = block.text_of(row)};
  }
  for (auto& [offset, row] : rows) {
    row.file = file.name();
    row.line = file.line_of(offset);
    WEIR_TRY(reject_(part, row));
  }
  return {};
}

}  // namespace weir::formats
