#include "iceberg/table/recaster.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/columnar/arrow_values.h"
#include "formats/typing/convert.h"
#include "formats/typing/numbers.h"
#include "iceberg/format/partition_spec.h"
#include "iceberg/table/arrow_bridge.h"
#include "iceberg/table/value_text.h"
#include "model/arrow.h"

namespace weir::iceberg {
namespace {

std::unexpected<Error> cannot_become(const std::string& name, const ColumnType& type,
                                     const std::string& reason) {
  return fail(ErrorKind::bad_data,
              fmt("column {} cannot become {}: {}", name, to_string(type), reason),
              "Nothing was changed. Correct that value, or choose a type that holds every value, "
              "with `weir table retype NAME COLUMN=TYPE`.");
}

/// Whether `after`, which was read from `text`, is the value that `before` was.
bool is_same_value(const Literal& before, const Type& from, const std::string& text,
                   const Literal& after, const Type& to, const formats::Notation& notation) {
  if (is_null(after)) return false;
  if (from.id == TypeId::float64 && to.id == TypeId::float32)
    return after == before || is_nan(after);
  if (!to_column_type(to).value_or(ColumnType{}).is_number()) return true;
  if (formats::read_non_finite(trim(text))) return true;
  const auto written = formats::read_numeral(
      trim(text), notation.decimal_mark.value_or(formats::DecimalMark::point));
  return written && is_same_number(written->plain, value_text(after, to));
}

/// A date is its midnight, and a time that gains or loses a zone is in UTC.
std::string text_for(const Literal& value, const Type& from, const Type& to) {
  const bool is_time = from.id == TypeId::timestamp || from.id == TypeId::timestamptz;
  if (to.id == TypeId::string || (!is_time && from.id != TypeId::date))
    return value_text(value, from);
  return (is_time ? value_text(value, {TypeId::timestamp})
                  : value_text(value, from) + " 00:00:00") +
         (to.id == TypeId::timestamptz ? "Z" : "");
}

/// Between other kinds of value, text that happens to read as both would mean something else.
bool are_related(const Type& from, const ColumnType& to) {
  if (to.is_text() || from.id == TypeId::string) return true;
  const auto source = to_column_type(from);
  if (!source) return false;
  if (to.kind == TypeKind::boolean) return source->is_integer();
  return (source->is_number() && to.is_number()) || (source->is_temporal() && to.is_temporal());
}

}  // namespace

Result<Batch> Recaster::convert(const Batch& batch) {
  const auto shape = WEIR_TRY(to_arrow_schema(to_));
  arrow::ArrayVector columns = batch->columns();
  for (size_t i = 0; i < columns.size(); ++i) {
    const Field& field = to_.fields[i];
    const auto is_it = [&](const std::string& name) { return to_.find(name) == &field; };
    const auto declared = std::ranges::find_if(rules_.declared, is_it, &Column::name);
    if (declared == rules_.declared.end() && from_.fields[i].type == field.type) continue;
    const Job job{field.name, from_.fields[i].type, field.type,
                  declared != rules_.declared.end()
                      ? declared->type
                      : to_any_column_type(field.type).value_or(ColumnType{}),
                  std::ranges::any_of(rules_.keys, is_it)};
    columns[i] =
        WEIR_TRY(convert_array(columns[i], job, shape->field(static_cast<int>(i))->type()));
  }
  return arrow::RecordBatch::Make(shape, batch->num_rows(), std::move(columns));
}

Result<Recaster::Array> Recaster::convert_array(const Array& array, const Job& job,
                                                const std::shared_ptr<arrow::DataType>& type) {
  if (array->null_count() == array->length()) return constant_array({}, type, array->length());
  if (job.from.is_nested() && job.from.id == job.to.id) return convert_nested(array, job, type);
  const bool has_limit = job.declared.kind == TypeKind::tinyint ||
                         job.declared.kind == TypeKind::smallint ||
                         (job.declared.is_text() && job.declared.size > 0);
  if (job.from == job.to && !has_limit) return array;
  // Readers promote a float by its bits, so a rewrite must too.
  if (job.from.id == TypeId::float32 && job.to.id == TypeId::float64)
    return convert_values(array, {job.name, job.to, job.to, job.declared});
  if (!are_related(job.from, job.declared))
    return cannot_become(job.name, job.declared, "it holds values of " + display_name(job.from));
  const Array values = WEIR_TRY(
      convert_values(job.from.is_nested() ? WEIR_TRY(formats::normalized(array)) : array, job));
  // The table's type has field ids.
  return job.declared.is_nested() ? checked(values->View(type)) : values;
}

Result<Recaster::Array> Recaster::convert_nested(const Array& array, const Job& job,
                                                 const std::shared_ptr<arrow::DataType>& type) {
  // A map is a list of structs, each of a key and a value.
  const bool is_map = array->type_id() == arrow::Type::MAP;
  const auto data = array->data()->Copy();
  data->type = type;
  if (is_map) {
    const Array entries = arrow::MakeArray(data->child_data[0]);
    data->child_data = {WEIR_TRY(convert_nested(entries, job, type->field(0)->type()))->data()};
    return arrow::MakeArray(data);
  }
  for (const Field& member : job.from.fields) {
    if (!std::ranges::contains(job.to.fields, member.name, &Field::name))
      return cannot_become(job.name, job.declared, fmt("its field {} would be lost", member.name));
  }
  data->child_data.clear();
  for (size_t i = 0; i < job.to.fields.size(); ++i) {
    const Field& member = job.to.fields[i];
    const auto& member_type = type->field(static_cast<int>(i))->type();
    const auto old = std::ranges::find(job.from.fields, member.name, &Field::name);
    if (old == job.from.fields.end()) {
      data->child_data.push_back(
          WEIR_TRY(constant_array({}, member_type, data->offset + data->length))->data());
      continue;
    }
    const Job inner{fmt("{}.{}", job.name, member.name), old->type, member.type,
                    to_any_column_type(member.type).value_or(ColumnType{}),
                    job.to.id == TypeId::map && i == 0};
    const auto& child =
        array->data()->child_data[static_cast<size_t>(old - job.from.fields.begin())];
    data->child_data.push_back(
        WEIR_TRY(convert_array(arrow::MakeArray(child), inner, member_type))->data());
  }
  return arrow::MakeArray(data);
}

Result<Recaster::Array> Recaster::convert_values(const Array& array, const Job& job) {
  const bool is_written = job.from.id == TypeId::string;
  const auto refuse = [&](const std::string& text, const std::string& problem) {
    return cannot_become(job.name, job.declared,
                         fmt("the stored value {} {}", in_quotes(text), problem));
  };
  std::vector<std::string> texts(static_cast<size_t>(array->length()));
  std::vector<formats::Cell> cells(texts.size());
  for (int64_t row = 0; row < array->length(); ++row) {
    if (array->IsNull(row)) continue;
    std::string& text = texts[static_cast<size_t>(row)];
    if (job.from.is_nested()) {
      formats::append_text(*array, row, text);
    } else {
      text = text_for(value_at(*array, row), job.from, job.to);
    }
    if (job.from.id == TypeId::binary && !is_utf8(text)) return refuse(to_hex(text), "is not text");
    if (is_written && job.declared.is_number()) text = WEIR_TRY(bare_number(text, job));
    cells[static_cast<size_t>(row)] =
        formats::Cell::of(text, is_written ? formats::Form::written : formats::Form::exact);
  }
  const formats::Notation notation = is_written ? rules_.notation : formats::Notation{};
  const formats::Converted converted = WEIR_TRY(
      formats::convert(cells,
                       {{job.name, job.declared},
                        is_written ? formats::Origin::inferred : formats::Origin::declared},
                       notation, /*finds_all_bad_cells=*/false));
  if (!converted.bad_cells.empty()) {
    const auto& [row, error, path, value] = converted.bad_cells[0];
    return path.empty() ? refuse(texts[row], error.message)
                        : refuse(value, fmt("at {} {}", printable(path), error.message));
  }
  if (job.declared.is_text() || job.declared.is_nested()) return converted.array;
  for (int64_t row = 0; row < array->length(); ++row) {
    const std::string& text = texts[static_cast<size_t>(row)];
    const Literal after = value_at(*converted.array, row);
    if (array->IsValid(row) &&
        !is_same_value(value_at(*array, row), job.from, text, after, job.to, notation))
      return refuse(text, "would become " + (is_null(after) ? "null" : value_text(after, job.to)));
  }
  if (is_written && job.is_key) WEIR_TRY(check_distinct(texts, *converted.array, job));
  return converted.array;
}

Result<std::string> Recaster::bare_number(const std::string& text, const Job& job) {
  const auto amount = formats::read_amount(trim(text));
  if (!amount) return text;
  const std::string& currency = amount->currency;
  const std::scoped_lock lock(rules_.seen->mutex);
  std::string& usual = rules_.seen->currencies[job.name];
  if (usual.empty()) usual = currency;
  if (currency.empty() || currency == usual) return amount->number;
  return cannot_become(
      job.name, job.declared,
      fmt("the stored value {} is not in {}, as others are", in_quotes(text), usual));
}

Status Recaster::check_distinct(const std::vector<std::string>& texts,
                                const arrow::Array& converted, const Job& job) {
  const std::scoped_lock lock(rules_.seen->mutex);
  KeyIndex& spellings = rules_.seen->spellings[job.name];
  std::string key;
  for (int64_t row = 0; row < converted.length(); ++row) {
    const std::string& text = texts[static_cast<size_t>(row)];
    const auto spelling = static_cast<int64_t>(std::hash<std::string>()(text));
    Literal value = value_at(converted, row);
    if (value == Literal(0.0)) value = 0.0;  // As a merge compares -0.0.
    key.clear();
    append_key(value, key);
    if (spellings.last_position(key).value_or(spelling) != spelling) {
      return cannot_become(job.name, job.declared,
                           fmt("the key {} would become the same as another", in_quotes(text)));
    }
    spellings.add(key, spelling);
  }
  return {};
}

}  // namespace weir::iceberg
