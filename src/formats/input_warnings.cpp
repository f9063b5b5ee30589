// The part of Input that explains its guesses.

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/input.h"
#include "formats/typing/typing.h"

namespace weir::formats {
namespace {

std::string type_advice(const ColumnRequest& request, std::string_view type) {
  return fmt("reset the pipeline and pass --type {}.",
             shell_word(request.type_argument ? request.type_argument(type)
                                              : fmt("{}={}", request.column.name, type)));
}

/// For a column that is text though its values are dates and times.
std::string why_not_times(const TimeFacts& times, const ColumnRequest& request,
                          const Notation& notation) {
  if (times.any_refused[0] && times.any_refused[1]) {
    return "some of its dates have the day first and others the month. Load each kind by itself, "
           "with --date-order, into a reset pipeline.";
  }
  const auto order = static_cast<size_t>(notation.date_order.value_or(DateOrder::day_first));
  if (times.any_ordered && (!notation.date_order || !times.are_all_values.at(order))) {
    return fmt(
        "the file does not settle whether day or month comes first in its dates. Reset the "
        "pipeline and pass --date-order day-first or --date-order month-first{}.",
        times.any_without_century ? ", and --century-from for its years of two digits" : "");
  }
  if (times.any_without_century) {
    return "its years have two digits, and their century is not plain. For dates, reset the "
           "pipeline and give the earliest year that they can mean, as in --century-from 1930.";
  }
  if (times.any_nanos && request.is_identity)
    return "it is a key with nanoseconds, and without them two keys could become one.";
  if (times.any_nanos) {
    return "its times have nanoseconds, which a timestamp does not keep. To drop them, reset the "
           "pipeline and pass --truncate-nanos.";
  }
  return fmt("only some of its times have an offset. To take the others as UTC, {}",
             type_advice(request, "timestamptz"));
}

/// For one whose values are numbers. Empty for codes, which nobody takes for numbers.
std::string why_not_numbers(const ColumnFacts& facts, const ColumnRequest& request) {
  const NumberFacts& numbers = facts.numbers;
  if (numbers.any_code || (numbers.any_beyond_bigint && !numbers.any_fraction)) return {};
  const bool is_whole = !numbers.any_fraction && facts.currencies.empty();
  const int scale = std::max(numbers.size.scale, 2);
  const int digits = numbers.size.whole + scale;
  std::string type = is_whole ? "bigint" : fmt("decimal({},{})", digits > 18 ? 38 : 18, scale);
  if (numbers.any_exponent || numbers.any_non_finite || digits > 38) type = "double";
  const std::string advice = type_advice(request, type);
  if (facts.any_marked_as_text)
    return "the file marks its numbers as text, as quotes do in JSON. For numbers, " + advice;
  if (facts.currencies.size() > 1) {
    return fmt("its amounts are in several currencies, such as {}. For numbers without them, {}",
               listed({facts.currencies.begin(), facts.currencies.end()}), advice);
  }
  if (facts.any_brackets && facts.currencies.empty())
    return "some of its numbers are in brackets. To read those as negative, " + advice;
  if (is_whole && numbers.any_spaced)
    return "its numbers have spaces, as phone numbers do. For numbers, " + advice;
  if (numbers.any_beyond_double && type == "double")
    return "no type of number keeps all its digits. To round them, " + advice;
  return "as numbers, values like 4.1 and 4.10 would become one. If they are the same, " + advice;
}

/// For the first field of a nested column that is text though it holds only dates or only numbers.
std::string why_field_is_text(const Shape& shape, const Column& column, const Notation& notation) {
  for (const Shape::TextPath& text : shape.text_paths(column, notation)) {
    const ColumnFacts& facts = text.facts;
    if (facts.typed == 0 || facts.misfits > 0) continue;
    const ColumnRequest field{.type_argument = [&](std::string_view type) {
      return type_argument(column, *text.type, type);
    }};
    std::string reason;
    if (facts.times.count < facts.typed) {
      if (facts.numbers.are_all_values) reason = why_not_numbers(facts, field);
    } else if (infer_type(facts, {"", notation}).is_text()) {
      reason = why_not_times(facts.times, field, notation);
    }
    if (!reason.empty()) return fmt("has text in {}, because {}", printable(text.path), reason);
  }
  return {};
}

}  // namespace

std::vector<std::string> Input::warnings(const std::vector<ColumnRequest>& requests) const {
  std::vector<std::string> warnings;
  for (const auto& file : files_) warnings.append_range(file->warnings());
  for (const ColumnRequest& request : requests) {
    std::string warning = warning_for(request);
    if (!warning.empty()) warnings.push_back(fmt("column {} {}", request.column.name, warning));
  }
  return warnings;
}

std::string Input::warning_for(const ColumnRequest& request) const {
  const auto found = facts_.find(request.column.name);
  if (found == facts_.end() || request.origin != Origin::guessed) return {};
  if (const Shape* shape = shape_of(request.column.name)) {
    if (request.is_identity) return {};
    const std::string reason = shape->why_text(request.column);
    return reason.empty() ? why_field_is_text(*shape, request.column, notation_) : reason;
  }
  const ColumnFacts& facts = found->second;
  if (request.column.type.is_number() && could_be_serials(facts, request.column.name)) {
    return "holds numbers that could be a spreadsheet's dates. If they are, reset the pipeline and "
           "pass --date-serials 1900, or 1904 for an old Mac workbook.";
  }
  const std::string reason = request.column.type.is_text() ? why_text(request, facts) : "";
  return reason.empty() ? "" : "is text, because " + reason;
}

/// Empty where nobody would expect another type.
std::string Input::why_text(const ColumnRequest& request, const ColumnFacts& facts) const {
  if (facts.typed > 0 && facts.misfits == 0 && facts.times.count == facts.typed)
    return why_not_times(facts.times, request, notation_);
  if (own_types_.contains(request.column.name)) {
    return files_.size() > 1 ? "the files give it different types. --type declares one for all."
                             : "";
  }
  if (facts.lacks_mark) {
    return "the file does not settle the decimal mark of its numbers. Reset the pipeline and pass "
           "--decimal-mark comma or --decimal-mark point.";
  }
  if (facts.typed > 0 && facts.numbers.are_all_values) return why_not_numbers(facts, request);
  if (!facts.first_misfit) return {};
  const Misfit& misfit = *facts.first_misfit;
  const TableFile& file = *files_[misfit.file];
  const std::string found = fmt("{} holds {}", file.place(misfit.offset), in_quotes(misfit.value));
  if (facts.percentages == facts.misfits) {
    return found +
           ". For numbers, save it without the percent sign, or convert it with "
           "transformation.sql.";
  }
  if (facts.is_plainly_text() || facts.misfits * 4 > facts.typed) return {};
  const bool may_be_header = file.facts().skipped_rows && misfit.offset == file.data_begin();
  return fmt(
      "{} among its numbers or dates. {}If it is a mistake, reset the pipeline, and correct the "
      "file or pass --type with --on-bad-row reject.",
      found, may_be_header ? "If that row is part of the header, pass --header-rows 2. " : "");
}

}  // namespace weir::formats
