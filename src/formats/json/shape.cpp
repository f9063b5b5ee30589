#include "formats/json/shape.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/unicode.h"
#include "formats/json/json_items.h"
#include "formats/limits.h"
#include "formats/typing/dates.h"

namespace weir::formats {
namespace {

/// More than a column may have, so that one object that is a map does not use them up before it
/// shows that it is.
constexpr size_t most_surveyed_paths = 20'000;

constexpr const char* too_many_keys = "its objects have too many different keys";

/// Engines join a path with dots, and a type's spelling nests in angle brackets.
bool can_name_field(std::string_view key) {
  return !key.empty() && key.size() <= 255 && std::ranges::none_of(key, [](char c) {
    return static_cast<unsigned char>(c) < ' ' || c == '.' || c == '<' || c == '>';
  });
}

/// As an id or a date is.
bool is_data_key(const PathSurvey& field) {
  return is_digit(field.key[0]) || std::ranges::count_if(field.key, is_digit) > 4;
}

size_t count_paths(const PathSurvey& path) {
  size_t count = path.fields.size() + path.element.size();
  for (const PathSurvey& inner : path.fields) count += count_paths(inner);
  for (const PathSurvey& inner : path.element) count += count_paths(inner);
  return count;
}

/// Adds to the paths of one column, and keeps their number within the limits.
class PathSurveyor {
 public:
  PathSurveyor(size_t& paths, std::optional<int64_t> century_from)
      : paths_(paths), century_from_(century_from) {}

  void add(PathSurvey& path, const Cell& cell, int depth) {
    if (cell.form != Form::json) {
      if (cell.quoted) add_scalar(path, cell);
      return;
    }
    const bool is_object = is_json_object(cell);
    path.objects += is_object ? 1 : 0;
    path.any_array |= !is_object;
    if (depth == deepest_struct) abandon(path, "its values are nested too deeply");
    size_t likely = 0;
    for (JsonItems items(cell, copies_); !path.is_abandoned && items.next();) {
      PathSurvey* inner = is_object ? field_of(path, items.key(), likely) : &element_of(path);
      if (inner == nullptr) continue;
      if (is_object && std::exchange(inner->last_holder, path.objects) == path.objects)
        path.obstacle = "an object there has the same key twice";
      add(*inner, items.value(), depth + 1);
    }
  }

  void merge(PathSurvey& path, const PathSurvey& later) {
    path.scalars.merge(later.scalars);
    path.objects += later.objects;
    path.any_array |= later.any_array;
    path.any_scalar |= later.any_scalar;
    path.any_null_word |= later.any_null_word;
    if (path.obstacle == nullptr) path.obstacle = later.obstacle;
    if (later.is_abandoned) abandon(path, later.obstacle);
    size_t likely = 0;
    for (const PathSurvey& field : later.fields) {
      if (path.is_abandoned) return;
      if (PathSurvey* same = field_of(path, field.key, likely)) merge(*same, field);
    }
    if (!later.element.empty() && !path.is_abandoned) merge(element_of(path), later.element[0]);
  }

 private:
  static void add_scalar(PathSurvey& path, const Cell& cell) {
    path.any_scalar = true;
    if (path.scalars.is_plainly_text()) return;
    if (cell.form == Form::string) {
      const std::string_view text = trim_value(cell.text());
      path.any_null_word |= is_null_word(text) || is_zero_date(text) || read_non_finite(text);
    }
    path.scalars.add(cell.text(), cell.form);
  }

  void abandon(PathSurvey& path, const char* reason) {
    paths_ -= count_paths(path);
    path.fields = std::vector<PathSurvey>();
    path.element.clear();
    path.obstacle = reason;
    path.is_abandoned = true;
  }

  PathSurvey& element_of(PathSurvey& path) {
    if (path.element.empty()) {
      path.element.push_back({.scalars = ColumnSurvey(century_from_)});
      ++paths_;
    }
    return path.element[0];
  }

  /// Null for a key that gets no field. `likely` is where the next key probably is.
  PathSurvey* field_of(PathSurvey& path, std::string_view key, size_t& likely) {
    std::vector<PathSurvey>& fields = path.fields;
    if (likely >= fields.size() || fields[likely].key != key)
      likely = std::ranges::find(fields, key, &PathSurvey::key) - fields.begin();
    if (likely < fields.size()) return &fields[likely++];
    if (!can_name_field(key)) {
      path.obstacle =
          "a key there is empty, too long, or has a dot or another sign that no field's name can";
      return nullptr;
    }
    if (fields.size() == most_struct_fields || paths_ >= most_surveyed_paths) {
      abandon(path, too_many_keys);
      return nullptr;
    }
    ++paths_;
    fields.push_back({std::string(key), ColumnSurvey(century_from_)});
    return &fields[likely++];
  }

  size_t& paths_;
  std::optional<int64_t> century_from_;
  JsonItems::Copies copies_;
};

/// Why the path's objects or arrays fit no one struct or array. Null where they do.
const char* obstacle_of(const PathSurvey& path) {
  if ((path.objects > 0 && path.any_array) || path.any_scalar) return "its shape varies";
  if (path.obstacle != nullptr || path.fields.empty()) return path.obstacle;
  if (std::ranges::all_of(path.fields, is_data_key))
    return "its keys are data, such as ids or dates";
  std::set<std::string> names;
  for (const PathSurvey& field : path.fields) names.insert(unicode_lower(field.key));
  return names.size() < path.fields.size() ? "some of its keys differ only in case" : nullptr;
}

/// `name` is the nearest key, which tells an amount from a measurement.
ColumnType type_at(const PathSurvey& path, const std::string& name, const Notation& notation) {
  if (path.objects == 0 && !path.any_array) {
    if (path.any_null_word) return {TypeKind::string};
    return infer_type(path.scalars.facts(notation), {name, notation});
  }
  if (obstacle_of(path) != nullptr) return {TypeKind::string};
  ColumnType type{path.any_array ? TypeKind::array : TypeKind::structure};
  if (path.any_array) {
    type.members.push_back({"element", path.element.empty()
                                           ? ColumnType{}
                                           : type_at(path.element[0], name, notation)});
  }
  for (const PathSurvey& field : path.fields)
    type.members.push_back({field.key, type_at(field, snake_case(field.key), notation)});
  // Parquet has no struct without fields.
  return type.members.empty() ? ColumnType{TypeKind::string} : type;
}

void grow(ColumnType& type, const PathSurvey& path, const std::string& name,
          const Notation& notation, bool adds_fields) {
  if (!type.is_nested()) {
    type = widened_type(type, path.scalars.facts(notation), {name, notation});
    return;
  }
  if (type.kind == TypeKind::array) {
    for (const PathSurvey& element : path.element)
      grow(type.members[0].type, element, name, notation, adds_fields);
    return;
  }
  for (const PathSurvey& field : path.fields) {
    const std::string inner = snake_case(field.key);
    const auto same = type.kind == TypeKind::map ? std::optional<size_t>(1)
                                                 : find_column(type.members, field.key);
    const auto is_alike = [&](const Column& member) {
      return unicode_lower(member.name) == unicode_lower(field.key);
    };
    if (same) {
      grow(type.members[*same].type, field, inner, notation, adds_fields);
    } else if (adds_fields && type.members.size() < most_struct_fields &&
               std::ranges::none_of(type.members, is_alike)) {
      type.members.push_back({field.key, type_at(field, inner, notation)});
    }
  }
}

size_t count_members(const ColumnType& type) {
  size_t count = type.members.size();
  for (const Column& member : type.members) count += count_members(member.type);
  return count;
}

/// The innermost of those with the most members.
ColumnType& widest_in(ColumnType& type) {
  ColumnType* widest = &type;
  for (Column& member : type.members) {
    ColumnType& inner = widest_in(member.type);
    if (inner.members.size() >= widest->members.size()) widest = &inner;
  }
  return *widest;
}

bool is_undecided_at(const PathSurvey& path) {
  if (path.any_scalar) return path.scalars.facts({}).times.is_order_ambiguous();
  if (path.obstacle != nullptr) return false;
  return (path.fields.empty() && path.element.empty()) ||
         std::ranges::any_of(path.fields, is_undecided_at) ||
         std::ranges::any_of(path.element, is_undecided_at);
}

/// Calls `use(path, type, name)` for each part of an inferred type that is text.
void for_each_text(const PathSurvey& path, const ColumnType& type, const std::string& name,
                   const auto& use) {
  if (type.is_text()) use(path, type, name);
  const std::vector<PathSurvey>& inner = type.kind == TypeKind::array ? path.element : path.fields;
  for (size_t i = 0; i < std::min(inner.size(), type.members.size()); ++i)
    for_each_text(inner[i], type.members[i].type, member_path(name, type, type.members[i]), use);
}

void add_proven_orders(const PathSurvey& path, std::set<DateOrder>& orders) {
  if (const auto order = path.scalars.facts({}).times.proven_order()) orders.insert(*order);
  for (const PathSurvey& inner : path.fields) add_proven_orders(inner, orders);
  for (const PathSurvey& inner : path.element) add_proven_orders(inner, orders);
}

ColumnType with_replaced(const ColumnType& type, const ColumnType* old, const ColumnType& wanted) {
  if (&type == old) return wanted;
  ColumnType copy{type.kind, type.size, type.scale};
  for (const Column& member : type.members)
    copy.members.push_back({member.name, with_replaced(member.type, old, wanted)});
  return copy;
}

}  // namespace

void Shape::add(const Cell& cell, const Notation& notation) {
  PathSurveyor(paths_, notation.century_from).add(root_, cell, 0);
}

void Shape::merge(const Shape& later) {
  PathSurveyor(paths_, std::nullopt).merge(root_, later.root_);
}

bool Shape::is_undecided() const { return is_undecided_at(root_); }

ColumnType Shape::inferred(const Typing& typing) const {
  if (typing.is_identity) return {TypeKind::string};
  ColumnType type = type_at(root_, std::string(typing.name), typing.notation);
  while (count_members(type) > most_nested_fields) widest_in(type) = {TypeKind::string};
  return type;
}

ColumnType Shape::grown(const ColumnType& saved, const Typing& typing, bool adds_fields) const {
  ColumnType type = saved;
  grow(type, root_, std::string(typing.name), typing.notation, adds_fields);
  return adds_fields && count_members(type) > most_nested_fields ? grown(saved, typing, false)
                                                                 : type;
}

std::set<DateOrder> Shape::proven_orders() const {
  std::set<DateOrder> orders;
  add_proven_orders(root_, orders);
  return orders;
}

std::vector<Shape::TextPath> Shape::text_paths(const Column& column,
                                               const Notation& notation) const {
  std::vector<TextPath> paths;
  for_each_text(root_, column.type, column.name,
                [&](const PathSurvey& path, const ColumnType& type, const std::string& name) {
                  if (path.objects == 0 && !path.any_array)
                    paths.push_back({name, &type, path.scalars.facts(notation)});
                });
  return paths;
}

std::string Shape::why_text(const Column& column) const {
  std::string first;
  for_each_text(root_, column.type, column.name,
                [&](const PathSurvey& path, const ColumnType&, const std::string& name) {
                  if (!first.empty() || (path.objects == 0 && !path.any_array)) return;
                  const char* reason = obstacle_of(path);
                  if (reason == nullptr && path.fields.empty() && path.element.empty()) return;
                  first = fmt("keeps JSON text in {}, because {}", printable(name),
                              reason != nullptr ? reason : too_many_keys);
                });
  return first;
}

std::string type_argument(const Column& column, const ColumnType& part, std::string_view wanted) {
  const std::string whole = to_string(
      with_replaced(column.type, &part, parse_column_type(wanted).value_or(ColumnType{})));
  return fmt("{}={}", column.name, whole.size() > 500 ? "string" : whole);
}

std::string member_path(const std::string& path, const ColumnType& holder, const Column& member) {
  return holder.kind == TypeKind::array ? path + "[]" : fmt("{}.{}", path, member.name);
}

}  // namespace weir::formats
