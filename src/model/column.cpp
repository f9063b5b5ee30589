#include "model/column.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"

namespace weir {
namespace {

/// In the order of `TypeKind`.
constexpr std::array<std::string_view, 18> type_names = {
    "boolean",   "tinyint",     "smallint", "int",     "bigint", "float",
    "double",    "decimal",     "string",   "varchar", "char",   "date",
    "timestamp", "timestamptz", "binary",   "array",   "map",    "struct"};

/// What other SQL dialects and Iceberg call the same types.
std::string_view usual_name(std::string_view name) {
  if (name == "bool") return "boolean";
  if (name == "integer") return "int";
  if (name == "long") return "bigint";
  if (name == "numeric") return "decimal";
  if (name == "text") return "string";
  if (name == "timestamp_ntz") return "timestamp";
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
  if (kind >= TypeKind::array)
    return wrong("Write array<TYPE>, map<TYPE, TYPE> or struct<NAME: TYPE, ...>.");
  if (!numbers.empty()) return wrong("Leave out the brackets.");
  return ColumnType{kind};
}

/// Cuts `text` at each `separator` that is outside brackets and backticks.
std::vector<std::string_view> outer_parts(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  int depth = 0;
  bool quoted = false;
  size_t start = 0;
  for (size_t i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : '\0';
    quoted = quoted != (c == '`');
    if (!quoted) depth += (c == '<' || c == '(' ? 1 : 0) - (c == '>' || c == ')' ? 1 : 0);
    if (i < text.size() && (c != separator || quoted || depth != 0)) continue;
    parts.push_back(trim(text.substr(start, i - start)));
    start = i + 1;
  }
  return parts;
}

Result<ColumnType> parse_nested(TypeKind kind, std::string_view text) {
  const size_t opening = text.find('<') + 1;
  const auto parts = outer_parts(text.substr(opening, text.size() - opening - 1), ',');
  const bool is_struct = kind == TypeKind::structure;
  if (std::ranges::count(text, '<') > 1000 ||
      (!is_struct && parts.size() != (kind == TypeKind::map ? 2 : 1)))
    return with_arguments(kind, text, {});
  ColumnType type{kind};
  for (std::string_view part : parts) {
    std::string name = type.members.empty() ? "key" : "value";
    if (is_struct) {
      const auto halves = outer_parts(part, ':');
      if (halves.size() != 2 || halves[0].empty()) return with_arguments(kind, text, {});
      name = halves[0];
      part = halves[1];
      if (name.starts_with('`')) name = replace_all(name.substr(1, name.size() - 2), "``", "`");
    }
    type.members.push_back(
        {kind == TypeKind::array ? "element" : name, WEIR_TRY(parse_column_type(part))});
  }
  return type;
}

std::string nested_members(const ColumnType& type) {
  std::vector<std::string> members;
  for (const auto& [name, member, comment] : type.members) {
    const bool is_bare = is_plain_name(name) && !is_digit(name[0]);
    const std::string label = is_bare ? name : fmt("`{}`", replace_all(name, "`", "``"));
    members.push_back((type.kind == TypeKind::structure ? label + ":" : "") + to_string(member));
  }
  return join(members, ",");
}

}  // namespace

bool ColumnType::operator==(const ColumnType&) const = default;

bool ColumnType::is_text() const { return kind >= TypeKind::string && kind <= TypeKind::character; }
bool ColumnType::is_integer() const {
  return kind >= TypeKind::tinyint && kind <= TypeKind::bigint;
}
bool ColumnType::is_number() const {
  return kind >= TypeKind::tinyint && kind <= TypeKind::decimal;
}
bool ColumnType::is_temporal() const {
  return kind >= TypeKind::date && kind <= TypeKind::timestamptz;
}

Result<ColumnType> parse_column_type(std::string_view text) {
  const std::string lower = ascii_lower(trim(text));
  const bool has_members = lower.ends_with('>') && lower.contains('<');
  const size_t bracket =
      has_members || lower.ends_with(')') ? lower.find(has_members ? '<' : '(') : std::string::npos;
  const std::string_view name = usual_name(trim(std::string_view(lower).substr(0, bracket)));
  const auto* found = std::ranges::find(type_names, name);
  if (found == type_names.end()) {
    return fail(ErrorKind::invalid, fmt("{} is not a type", in_quotes(text)),
                suggest_one_of(name, {type_names.begin(), type_names.end()}));
  }
  const auto kind = static_cast<TypeKind>(found - type_names.begin());
  if (has_members && kind >= TypeKind::array) return parse_nested(kind, trim(text));
  std::vector<int64_t> numbers;
  if (bracket != std::string::npos) {
    for (const std::string& part :
         split(lower.substr(bracket + 1, lower.size() - bracket - 2), ',')) {
      numbers.push_back(parse_integer(trim(part)).value_or(-1));
    }
  }
  return with_arguments(kind, text, numbers);
}

std::string to_string(const ColumnType& type) {
  const std::string_view name = type_names[static_cast<size_t>(type.kind)];
  if (type.kind == TypeKind::decimal) return fmt("{}({},{})", name, type.size, type.scale);
  if (type.is_nested()) return fmt("{}<{}>", name, nested_members(type));
  return type.size > 0 ? fmt("{}({})", name, type.size) : std::string(name);
}

bool holds_all_of(const ColumnType& wide, const ColumnType& narrow) {
  if (wide.is_integer() && narrow.is_integer()) return wide.kind >= narrow.kind;
  if (wide.kind != narrow.kind) return false;
  if (wide.kind == TypeKind::decimal)
    return wide.scale >= narrow.scale && wide.size - wide.scale >= narrow.size - narrow.scale;
  return wide.size >= narrow.size && std::ranges::all_of(narrow.members, [&](const Column& member) {
           const auto same = find_column(wide.members, member.name);
           return same && holds_all_of(wide.members[*same].type, member.type);
         });
}

bool can_widen(const ColumnType& from, const ColumnType& to) {
  if (from == to) return false;
  if (holds_all_of(to, from)) return true;
  if (from.is_nested()) {
    return from.kind == to.kind && std::ranges::all_of(from.members, [&](const Column& member) {
             const auto same = find_column(to.members, member.name);
             return same && (member.type == to.members[*same].type ||
                             can_widen(member.type, to.members[*same].type));
           });
  }
  if (from.kind == TypeKind::date) return to.kind == TypeKind::timestamp;
  if (!from.is_number()) return false;
  if (to.kind == TypeKind::string || to.kind == TypeKind::double_precision) return true;
  if (to.kind != TypeKind::decimal || from.kind == TypeKind::decimal) return false;
  return !from.is_integer() || to.size - to.scale >= (from.kind == TypeKind::bigint ? 19 : 10);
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
