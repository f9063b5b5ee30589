#include "model/column.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/wording.h"

namespace weir {
namespace {

/// In the order of `TypeKind`.
constexpr std::array<std::string_view, 14> type_names = {
    "boolean", "tinyint", "smallint", "int",  "bigint", "float",     "double",
    "decimal", "string",  "varchar",  "char", "date",   "timestamp", "timestamptz"};

/// What other SQL dialects and Iceberg call the same types.
std::string_view usual_name(std::string_view name) {
  if (name == "bool") return "boolean";
  if (name == "integer") return "int";
  if (name == "long") return "bigint";
  if (name == "numeric") return "decimal";
  if (name == "text") return "string";
  return name;
}

Result<ColumnType> with_arguments(TypeKind kind, std::string_view text,
                                  const std::vector<int64_t>& numbers) {
  const auto wrong = [&](std::string fix) {
    return fail(ErrorKind::invalid, fmt("{} is not a valid type", in_quotes(text)), std::move(fix));
  };
  if (kind == TypeKind::decimal) {
    const int64_t scale = numbers.size() == 2 ? numbers[1] : 0;
    if (numbers.empty() || numbers.size() > 2 || numbers[0] < 1 || numbers[0] > 38 || scale < 0 ||
        scale > numbers[0]) {
      return wrong(
          "Write decimal(P,S), such as decimal(12,2): P digits (38 at most), S of them after the "
          "point.");
    }
    return ColumnType{kind, static_cast<int>(numbers[0]), static_cast<int>(scale)};
  }
  if (kind == TypeKind::varchar || kind == TypeKind::character) {
    if (numbers.size() != 1 || numbers[0] < 1 || numbers[0] > 1'000'000'000) {
      return wrong("Give its length, as in varchar(40), or use string.");
    }
    return ColumnType{kind, static_cast<int>(numbers[0])};
  }
  if (!numbers.empty()) return wrong("Leave out the brackets.");
  return ColumnType{kind};
}

}  // namespace

bool ColumnType::is_text() const { return kind >= TypeKind::string && kind <= TypeKind::character; }
bool ColumnType::is_integer() const {
  return kind >= TypeKind::tinyint && kind <= TypeKind::bigint;
}
bool ColumnType::is_number() const {
  return kind >= TypeKind::tinyint && kind <= TypeKind::decimal;
}
bool ColumnType::is_temporal() const { return kind >= TypeKind::date; }

Result<ColumnType> parse_column_type(std::string_view text) {
  const std::string lower = ascii_lower(trim(text));
  const size_t bracket = lower.ends_with(')') ? lower.find('(') : std::string::npos;
  const std::string_view name = usual_name(trim(std::string_view(lower).substr(0, bracket)));
  const auto* found = std::ranges::find(type_names, name);
  if (found == type_names.end()) {
    return fail(ErrorKind::invalid, fmt("{} is not a type", in_quotes(text)),
                suggest_one_of(name, {type_names.begin(), type_names.end()}));
  }
  std::vector<int64_t> numbers;
  if (bracket != std::string::npos) {
    for (const std::string& part :
         split(lower.substr(bracket + 1, lower.size() - bracket - 2), ',')) {
      numbers.push_back(parse_integer(trim(part)).value_or(-1));
    }
  }
  return with_arguments(static_cast<TypeKind>(found - type_names.begin()), text, numbers);
}

std::string to_string(const ColumnType& type) {
  const std::string_view name = type_names[static_cast<size_t>(type.kind)];
  if (type.kind == TypeKind::decimal) return fmt("{}({},{})", name, type.size, type.scale);
  return type.size > 0 ? fmt("{}({})", name, type.size) : std::string(name);
}

std::optional<size_t> find_column(const Columns& columns, std::string_view name) {
  const auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) return std::nullopt;
  return found - columns.begin();
}

std::vector<std::string> column_names(const Columns& columns) {
  std::vector<std::string> names;
  for (const Column& column : columns) names.push_back(column.name);
  return names;
}

}  // namespace weir
