#include "sql/pushdown.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"

namespace weir::sql {
namespace {

using Test = Condition::Test;

const Json& at(const Json& node, const char* key) {
  static const Json null;
  const auto found = node.is_object() ? node.find(key) : node.end();
  return found == node.end() ? null : *found;
}

bool is_named(const Json& name, std::string_view wanted) {
  return name.is_string() && equal_ignoring_case(name.get<std::string>(), wanted);
}

bool is_table(const Json& node, const std::string& table) {
  return at(node, "type") == "BASE_TABLE" && is_named(at(node, "table_name"), table);
}

struct Uses {
  int count = 0;
  const Json* select = nullptr;  // One whose whole FROM is the table.
};

void find_uses(const Json& node, const std::string& table, Uses& uses) {
  if (!node.is_structured()) return;
  uses.count += is_table(node, table) ? 1 : 0;
  if (at(node, "type") == "SELECT_NODE" && is_table(at(node, "from_table"), table))
    uses.select = &node;
  for (const Json& child : node) find_uses(child, table, uses);
}

std::optional<Condition::Constant> constant_of(const Json& node) {
  if (at(node, "class") == "CAST") {
    auto inner = constant_of(at(node, "child"));
    const Json& type = at(at(node, "cast_type"), "id");
    if (!inner || inner->type || (type != "DATE" && type != "TIMESTAMP")) return std::nullopt;
    return Condition::Constant{inner->text, type == "DATE" ? TypeKind::date : TypeKind::timestamp};
  }
  const Json& value = at(at(node, "value"), "value");
  const Json& type = at(at(node, "value"), "type");
  if (at(node, "class") != "CONSTANT") return std::nullopt;
  if (at(type, "id") == "VARCHAR" && value.is_string())
    return Condition::Constant{value.get<std::string>()};
  if (!value.is_number_integer()) return std::nullopt;
  if (at(type, "id") == "INTEGER" || at(type, "id") == "BIGINT")
    return Condition::Constant{value.dump(), TypeKind::decimal};
  const Json& scale = at(at(type, "type_info"), "scale");
  if (at(type, "id") == "DECIMAL" && scale.is_number_integer())
    return Condition::Constant{fmt("{}e-{}", value.dump(), scale.dump()), TypeKind::decimal};
  return std::nullopt;
}

class ConditionFinder {
 public:
  explicit ConditionFinder(std::string qualifier) : qualifier_(std::move(qualifier)) {}

  std::vector<Condition> conditions;

  void visit(const Json& node) {
    static const std::map<std::string, std::pair<Test, Test>> comparisons = {
        {"COMPARE_EQUAL", {Test::one_of, Test::one_of}},
        {"COMPARE_LESSTHAN", {Test::below, Test::above}},
        {"COMPARE_LESSTHANOREQUALTO", {Test::at_most, Test::at_least}},
        {"COMPARE_GREATERTHAN", {Test::above, Test::below}},
        {"COMPARE_GREATERTHANOREQUALTO", {Test::at_least, Test::at_most}}};
    const std::string type =
        at(node, "type").is_string() ? at(node, "type").get<std::string>() : "";
    const Json& children = at(node, "children");
    if (type == "CONJUNCTION_AND") {
      for (const Json& child : children) visit(child);
    } else if (comparisons.contains(type)) {
      add(at(node, "left"), comparisons.at(type).first, {at(node, "right")});
      add(at(node, "right"), comparisons.at(type).second, {at(node, "left")});
    } else if (type == "COMPARE_BETWEEN") {
      add(at(node, "input"), Test::at_least, {at(node, "lower")});
      add(at(node, "input"), Test::at_most, {at(node, "upper")});
    } else if (type == "COMPARE_IN" && children.size() > 1) {
      add(children[0], Test::one_of, std::vector<Json>(children.begin() + 1, children.end()));
    }
  }

 private:
  void add(const Json& column, Test test, const std::vector<Json>& values) {
    const Json& names = at(column, "column_names");
    if (at(column, "class") != "COLUMN_REF" ||
        (names.size() != 1 && (names.size() != 2 || !is_named(names[0], qualifier_))))
      return;
    Condition condition{names.back().get<std::string>(), test};
    for (const Json& value : values) {
      const auto constant = constant_of(value);
      if (!constant) return;
      condition.values.push_back(*constant);
    }
    conditions.push_back(std::move(condition));
  }

  std::string qualifier_;
};

std::optional<int64_t> first_rows(const Json& select) {
  const auto is_plain = [](const Json& item) {
    return at(item, "class") == "COLUMN_REF" ||
           (at(item, "class") == "STAR" && at(item, "replace_list").empty() &&
            at(item, "expr").is_null());
  };
  const auto has = [&](const char* clause) { return !at(select, clause).empty(); };
  if (!std::ranges::all_of(at(select, "select_list"), is_plain) ||
      at(select, "aggregate_handling") != "STANDARD_HANDLING" ||
      std::ranges::any_of(
          std::array{"where_clause", "group_expressions", "group_sets", "having", "qualify"},
          has)) {
    return std::nullopt;
  }
  const Json& modifiers = at(select, "modifiers");
  if (modifiers.empty()) return INT64_MAX;
  if (modifiers.size() > 1 || at(modifiers[0], "type") != "LIMIT_MODIFIER" ||
      !at(modifiers[0], "offset").is_null())
    return std::nullopt;
  return parse_integer(constant_of(at(modifiers[0], "limit")).value_or(Condition::Constant{}).text);
}

/// Gathers every name that could mean one of a table's columns, wherever it stands.
class ColumnFinder {
 public:
  explicit ColumnFinder(const std::string& table) : table_(table), own_names_{ascii_lower(table)} {}

  /// Nothing where the query takes columns without naming them.
  std::optional<std::set<std::string>> find(const Json& query) {
    visit(query, false);
    const auto is_own = [&](const std::string& name) { return own_names_.contains(name); };
    if (takes_all_ || std::ranges::any_of(taken_whole_, is_own)) return std::nullopt;
    return names_;
  }

 private:
  static void add(const Json& name, std::set<std::string>& names) {
    if (name.is_string() && !name.get_ref<const std::string&>().empty())
      names.insert(ascii_lower(name.get<std::string>()));
  }

  /// Whether the table's columns are among those of this part of a FROM.
  bool has_table(const Json& from) const {
    return is_table(from, table_) || (at(from, "type") == "JOIN" && (has_table(at(from, "left")) ||
                                                                     has_table(at(from, "right"))));
  }

  /// ORDER BY ALL is a star that stands for what was selected.
  static bool orders_by_all(const Json& modifier) {
    const Json& orders = at(modifier, "orders");
    return orders.size() == 1 && at(at(orders[0], "expression"), "class") == "STAR" &&
           at(at(orders[0], "expression"), "expr").is_null();
  }

  void visit(const Json& node, bool is_in_from) {
    if (!node.is_structured()) return;
    if (at(node, "type") == "SELECT_NODE") is_in_from = has_table(at(node, "from_table"));
    note_names(node);
    takes_all_ = takes_all_ || takes_unnamed(node, is_in_from);
    for (const Json& child : node) {
      if (&child != &at(node, "modifiers")) {
        visit(child, is_in_from);
        continue;
      }
      for (const Json& modifier : child) {
        if (!orders_by_all(modifier)) visit(modifier, is_in_from);
      }
    }
  }

  void note_names(const Json& node) {
    if (has_table(node)) add(at(node, "alias"), own_names_);
    for (const char* key : {"column_names", "using_columns"}) {
      for (const Json& name : at(node, key)) add(name, names_);
    }
    if (const Json& path = at(node, "column_names"); !path.empty()) add(path.back(), taken_whole_);
    // In `t.note.lower()` the column is parsed as a schema, and `x.*` may be of a struct.
    add(at(node, "catalog"), names_);
    for (const char* key : {"schema", "relation_name"}) {
      add(at(node, key), names_);
      add(at(node, key), taken_whole_);
    }
  }

  bool takes_unnamed(const Json& node, bool is_in_from) const {
    if (at(node, "class") == "STAR") return is_in_from && node.value("relation_name", "").empty();
    if (at(node, "class") == "POSITIONAL_REFERENCE") return is_in_from;
    if (at(node, "type") == "PIVOT") return has_table(at(node, "source"));
    return (at(node, "ref_type") == "NATURAL" || !at(node, "column_name_alias").empty()) &&
           has_table(node);
  }

  std::string table_;
  std::set<std::string> own_names_;    // The table's, and its aliases.
  std::set<std::string> names_;        // Of columns, perhaps.
  std::set<std::string> taken_whole_;  // Of a table, this means its whole row.
  bool takes_all_ = false;
};

ScanNeeds rows_needed(const Json& query, const std::string& table) {
  Uses uses;
  find_uses(query, table, uses);
  if (uses.count != 1 || uses.select == nullptr) return {};
  const Json& from = at(*uses.select, "from_table");
  if (!at(from, "column_name_alias").empty() || !at(from, "sample").is_null() ||
      !at(*uses.select, "sample").is_null())
    return {};

  const std::string alias = from.value("alias", "");
  ConditionFinder finder(alias.empty() ? table : alias);
  finder.visit(at(*uses.select, "where_clause"));
  return {std::move(finder.conditions), uses.select == &query ? first_rows(query) : std::nullopt};
}

}  // namespace

ScanNeeds needs_of(const Json& query, const std::string& table) {
  ScanNeeds needs = rows_needed(query, table);
  needs.columns = ColumnFinder(table).find(query);
  return needs;
}

}  // namespace weir::sql
