#include "databricks/metadata/object_info.h"

#include <simdjson.h>

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "databricks/column_types.h"
#include "databricks/sql_text.h"

namespace weir::databricks {
namespace {

using Element = simdjson::dom::element;
using Member = simdjson::simdjson_result<Element>;

std::optional<std::string> maybe_text(const Member& member) {
  std::string_view text;
  return member.get(text) == simdjson::SUCCESS ? std::optional<std::string>(text) : std::nullopt;
}

std::string text_of(const Member& member) { return maybe_text(member).value_or(""); }

template <class T>
std::optional<T> maybe(const Member& member) {
  T value{};
  return member.get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
}

/// Databricks leaves empty arrays out.
std::vector<Element> items_of(const Member& member) {
  std::vector<Element> items;
  if (const auto array = maybe<simdjson::dom::array>(member)) {
    for (const Element item : *array) items.push_back(item);
  }
  return items;
}

std::vector<std::string> texts_of(const Member& member) {
  std::vector<std::string> texts;
  for (const Element item : items_of(member)) texts.push_back(text_of(Member(Element(item))));
  return texts;
}

/// A type in Spark's JSON, as Databricks shows it or, with `quotes_names`, as SQL takes it.
std::string sql_type(const Member& type, bool quotes_names = false) {
  if (const auto name = maybe_text(type)) {
    static const TextMap renamed = {
        {"byte", "tinyint"}, {"short", "smallint"}, {"integer", "int"}, {"long", "bigint"}};
    return renamed.contains(*name) ? renamed.at(*name) : *name;
  }
  const auto inner = [&](const Member& part) { return sql_type(part, quotes_names); };
  std::string kind = text_of(type["type"]);
  if (kind == "array") return "array<" + inner(type["elementType"]) + ">";
  if (kind == "map") return "map<" + inner(type["keyType"]) + "," + inner(type["valueType"]) + ">";
  if (kind != "struct") return kind;
  std::string text = "struct<";
  for (const Element field : items_of(type["fields"])) {
    if (!text.ends_with('<')) text += ',';
    const std::string name = text_of(field["name"]);
    text += fmt("{}:{}", quotes_names ? Sql::identifier(name).text() : name, inner(field["type"]));
  }
  return text + ">";
}

std::vector<CatalogColumn> fields_of(const Member& type) {
  const std::string kind = text_of(type["type"]);
  if (kind == "array") return fields_of(type["elementType"]);
  if (kind == "map") return fields_of(type["valueType"]);
  std::vector<CatalogColumn> fields;
  for (const Element field : items_of(type["fields"])) {
    fields.push_back({.name = text_of(field["name"]),
                      .type = sql_type(field["type"]),
                      .nullable = maybe<bool>(field["nullable"]).value_or(true),
                      .comment = maybe_text(field["metadata"]["comment"]),
                      .fields = fields_of(field["type"])});
  }
  return fields;
}

std::optional<PolicyFunction> policy_of(const Member& in, const char* columns) {
  if (!in.is_object()) return std::nullopt;
  return PolicyFunction{text_of(in["function_name"]), texts_of(in[columns])};
}

CatalogColumn column_of(Element in) {
  CatalogColumn column{.name = text_of(in["name"]),
                       .type = text_of(in["type_text"]),
                       .nullable = maybe<bool>(in["nullable"]).value_or(true),
                       .comment = maybe_text(in["comment"]),
                       .partition_index = maybe<int64_t>(in["partition_index"]),
                       .mask = policy_of(in["mask"], "using_column_names")};
  // The text cannot be taken apart, since a field's name may hold a colon or a comma.
  if (column.type.empty() || column.type.contains('<')) {
    simdjson::dom::parser parser;
    const Member type = parser.parse(text_of(in["type_json"]))["type"];
    column.fields = fields_of(type);
    if (column.type.empty() || (is_cut_short(column.type) && type.is_object()))
      column.type = sql_type(type);
  }
  return column;
}

std::vector<CatalogColumn> columns_of(const Member& list) {
  std::vector<std::pair<int64_t, Element>> placed;
  for (const Element column : items_of(list))
    placed.emplace_back(maybe<int64_t>(column["position"]).value_or(0), column);
  std::ranges::stable_sort(placed, {}, &std::pair<int64_t, Element>::first);
  std::vector<CatalogColumn> columns;
  columns.reserve(placed.size());
  for (const auto& [position, column] : placed) columns.push_back(column_of(column));
  return columns;
}

std::unexpected<Error> unreadable(ObjectKind kind) {
  return fail(ErrorKind::unavailable,
              fmt("Databricks' description of a {} cannot be read", to_string(kind)),
              "Try again, and check any proxy between Weir and the workspace.");
}

void add_table_facts(Element in, CatalogObject& table) {
  table.id = text_of(in["table_id"]);
  table.type = text_of(in["table_type"]);
  table.format = text_of(in["data_source_format"]);
  table.definition = maybe_text(in["view_definition"]);
  table.columns = columns_of(in["columns"]);
  table.row_filter = policy_of(in["row_filter"], "input_column_names");
  if (const auto properties = maybe<simdjson::dom::object>(in["properties"])) {
    for (const auto [key, value] : *properties)
      table.properties.emplace(key, text_of(Member(Element(value))));
  }
  for (const Element constraint : items_of(in["table_constraints"])) {
    for (const char* kind : {"primary_key_constraint", "foreign_key_constraint"}) {
      const Member key = constraint[kind];
      if (!key.is_object()) continue;
      table.keys.push_back({text_of(key["name"]), texts_of(key["child_columns"]),
                            text_of(key["parent_table"]), texts_of(key["parent_columns"])});
    }
  }
  tidy_keys(table);
}

Result<CatalogObject> object_of(ObjectKind kind, Element in) {
  CatalogObject object{
      .name = {text_of(in["catalog_name"]), text_of(in["schema_name"]), text_of(in["name"])},
      .comment = maybe_text(in["comment"]),
      .owner = text_of(in["owner"]),
      .location = text_of(in["storage_location"]),
      .kind = kind};
  if (object.name.table.empty()) return unreadable(kind);
  if (kind == ObjectKind::table) {
    add_table_facts(in, object);
  } else if (kind == ObjectKind::volume) {
    object.id = text_of(in["volume_id"]);
    object.type = text_of(in["volume_type"]);
  } else if (kind == ObjectKind::function) {
    object.id = text_of(in["function_id"]);
    object.type = ascii_upper(maybe_text(in["external_language"]).value_or("SQL"));
    object.definition = maybe_text(in["routine_definition"]);
    object.columns = columns_of(in["input_params"]["parameters"]);
    object.returns = text_of(in["full_data_type"]);
  }
  return object;
}

}  // namespace

Result<ObjectPage> parse_object_page(ObjectKind kind, const std::string& body) {
  simdjson::dom::parser parser;
  const Member in = parser.parse(body);
  if (!in.is_object()) return unreadable(kind);
  ObjectPage page{.next_token = text_of(in["next_page_token"])};
  const std::string array =
      kind == ObjectKind::model ? "registered_models" : fmt("{}s", to_string(kind));
  for (const Element object : items_of(in[array]))
    page.objects.push_back(WEIR_TRY(object_of(kind, object)));
  return page;
}

Result<CatalogObject> parse_object(ObjectKind kind, const std::string& body) {
  simdjson::dom::parser parser;
  const auto in = maybe<Element>(parser.parse(body));
  return in ? object_of(kind, *in) : unreadable(kind);
}

std::optional<std::string> nested_type_in(const std::string& type_json, bool quotes_names) {
  simdjson::dom::parser parser;
  const Member type = parser.parse(type_json)["type"];
  return type.is_object() ? std::optional(sql_type(type, quotes_names)) : std::nullopt;
}

CatalogColumn* find_column(CatalogObject& table, std::string_view name) {
  auto found = std::ranges::find(table.columns, name, &CatalogColumn::name);
  if (found == table.columns.end()) {
    found = std::ranges::find(table.columns, unicode_lower(name),
                              [](const CatalogColumn& each) { return unicode_lower(each.name); });
  }
  return found == table.columns.end() ? nullptr : &*found;
}

void tidy_keys(CatalogObject& table) {
  std::ranges::sort(table.keys, {}, &CatalogKey::name);
  for (CatalogKey& key : table.keys) {
    for (std::string& name : key.columns) {
      if (const CatalogColumn* column = find_column(table, name)) name = column->name;
    }
  }
}

}  // namespace weir::databricks
