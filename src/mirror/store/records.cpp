#include "mirror/store/records.h"

#include <algorithm>

#include "base/json.h"
#include "base/json_string.h"
#include "base/text.h"

namespace weir::mirror {
namespace {

template <class T>
std::optional<T> unless_null(const Json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

/// A mirror holds millions of columns, so each is an array that stops after its last detail, and is
/// written straight as text.
void pack_columns(const std::vector<CatalogColumn>& columns, std::string& out) {
  out += '[';
  for (const CatalogColumn& column : columns) {
    out += &column == columns.data() ? "[" : ",[";
    append_json_string(column.name, out);
    append_json_string(column.type, out += ',');
    const bool has_more =
        column.partition_index || !column.tags.empty() || !column.fields.empty() || column.mask;
    if (!column.nullable || column.comment || has_more) {
      out += column.nullable ? ",true," : ",false,";
      if (column.comment) append_json_string(*column.comment, out);
      if (!column.comment) out += "null";
    }
    if (has_more) {
      out +=
          fmt(",{},{},", column.partition_index ? std::to_string(*column.partition_index) : "null",
              to_text(column.tags));
      pack_columns(column.fields, out);
      if (column.mask) out += "," + to_text(json_of(policy_record(column.mask)));
    }
    out += ']';
  }
  out += ']';
}

CatalogColumn unpack_column(const Json& packed) {
  CatalogColumn column{packed.at(0), packed.at(1)};
  if (packed.size() == 2) return column;
  column.nullable = packed.at(2);
  column.comment = unless_null<std::string>(packed.at(3));
  if (packed.size() == 4) return column;
  column.partition_index = unless_null<int64_t>(packed.at(4));
  column.tags = packed.at(5).get<TextMap>();
  for (const Json& field : packed.at(6)) column.fields.push_back(unpack_column(field));
  if (packed.size() > 7) column.mask = read_json<PolicyRecord>(packed.at(7));
  return column;
}

CatalogObject unpack_object(const Json& in) {
  using Names = std::vector<std::string>;
  CatalogObject object{.type = in.value("type", ""),
                       .format = in.value("format", ""),
                       .comment = unless_null<std::string>(in.value("comment", Json())),
                       .owner = in.value("owner", ""),
                       .location = in.value("location", ""),
                       .definition = unless_null<std::string>(in.value("view", Json())),
                       .properties = in.value("properties", TextMap()),
                       .tags = in.value("tags", TextMap()),
                       .returns = in.value("returns", ""),
                       .grants = unless_null<DirectGrants>(in.value("grants", Json()))};
  if (in.contains("rowFilter")) object.row_filter = read_json<PolicyRecord>(in["rowFilter"]);
  if (in.contains("columns")) {
    for (const Json& column : in["columns"]) object.columns.push_back(unpack_column(column));
  }
  for (const Json& key : in.value("keys", Json::array())) {
    object.keys.push_back({key.at("name"), key.at("columns").get<Names>(),
                           key.value("parentTable", ""), key.value("parentColumns", Names())});
  }
  return object;
}

std::vector<ColumnRecord> column_records(const std::vector<CatalogColumn>& columns) {
  std::vector<ColumnRecord> records(columns.size());
  std::ranges::transform(columns, records.begin(), column_record);
  return records;
}

}  // namespace

std::optional<PolicyRecord> policy_record(const std::optional<PolicyFunction>& policy) {
  return policy.transform([](const PolicyFunction& given) { return PolicyRecord{given}; });
}

ColumnRecord column_record(const CatalogColumn& column) {
  return {column.name,
          column.type,
          column.nullable,
          column.comment,
          column.tags,
          column.partition_index,
          column_records(column.fields),
          policy_record(column.mask)};
}

KeyRecord key_record(const CatalogKey& key) {
  return {key.name, key.is_foreign() ? "FOREIGN KEY" : "PRIMARY KEY", key.columns, key.parent_table,
          key.parent_columns};
}

TableRecord table_record(const CatalogObject& table) {
  std::vector<KeyRecord> keys(table.keys.size());
  std::ranges::transform(table.keys, keys.begin(), key_record);
  return {table.name.qualified(),
          table.id,
          table.type,
          table.format,
          table.comment,
          table.owner,
          table.location,
          table.properties,
          table.tags,
          table.definition,
          std::move(keys),
          column_records(table.columns),
          policy_record(table.row_filter)};
}

ObjectRecord object_record(const CatalogObject& object) {
  const std::string name = full_name(object.name);
  return {object.kind,
          name.substr(name.rfind('.') + 1),
          name,
          object.id,
          object.type,
          object.comment,
          object.owner,
          object.location,
          object.properties,
          object.tags,
          object.definition,
          column_records(object.columns),
          object.returns};
}

std::string to_document(const CatalogObject& object) {
  Json json = Json::object();
  if (object.name.table.empty()) put_unless_empty(json, "type", object.type);
  put_unless_empty(json, "format", object.format);
  put_if_set(json, "comment", object.comment);
  put_unless_empty(json, "owner", object.owner);
  put_unless_empty(json, "location", object.location);
  put_if_set(json, "view", object.definition);
  put_unless_empty(json, "properties", object.properties);
  put_unless_empty(json, "tags", object.tags);
  put_unless_empty(json, "returns", object.returns);
  put_if_set(json, "grants", object.grants);
  if (object.row_filter) json["rowFilter"] = json_of(policy_record(object.row_filter));
  for (const CatalogKey& key : object.keys) json["keys"].push_back(json_of(key_record(key)));
  std::string text = "{\"columns\":";
  pack_columns(object.columns, text);
  return text + (json.empty() ? "}" : "," + to_text(json).substr(1));
}

Result<CatalogObject> from_document(std::string_view text) {
  try {
    return unpack_object(Json::parse(text));
  } catch (const Json::exception& error) {
    return fail(invalid_json(error).error().within("a mirrored object is damaged"));
  }
}

}  // namespace weir::mirror
