#include "iceberg/format/avro_schemas.h"

#include <cmath>

#include "base/json.h"
#include "base/text.h"

namespace weir::iceberg {
namespace {

Json required(int id, const std::string& name, Json type) {
  return {{"name", name}, {"type", std::move(type)}, {"field-id", id}};
}

Json optional(int id, const std::string& name, Json type) {
  return {{"name", name},
          {"type", Json::array({"null", std::move(type)})},
          {"default", nullptr},
          {"field-id", id}};
}

Json record(const std::string& name, const std::vector<Json>& fields) {
  return {{"type", "record"}, {"name", name}, {"fields", fields}};
}

Json list_of(int element_id, Json type) {
  return {{"type", "array"}, {"items", std::move(type)}, {"element-id", element_id}};
}

/// A map from field ids. Avro's own maps take only text keys.
Json by_field(int key_id, const char* value_type) {
  const int value_id = key_id + 1;
  return {
      {"type", "array"},
      {"logicalType", "map"},
      {"items", record(fmt("k{}_v{}", key_id, value_id),
                       {required(key_id, "key", "int"), required(value_id, "value", value_type)})}};
}

Json avro_type(const Type& type, int32_t field_id) {
  const auto logical = [](const char* base, const char* name) {
    return Json{{"type", base}, {"logicalType", name}};
  };
  // Named after the field, since a name may be defined only once.
  Json json = {{"type", "fixed"}, {"name", fmt("fixed_{}", field_id)}, {"size", type.size}};
  switch (type.id) {
    case TypeId::date: return logical("int", "date");
    case TypeId::time: return logical("long", "time-micros");
    case TypeId::timestamp:
    case TypeId::timestamptz:
      json = logical("long", "timestamp-micros");
      json["adjust-to-utc"] = type.id == TypeId::timestamptz;
      return json;
    case TypeId::decimal:
      json.update({{"size", decimal_width(type.size)},
                   {"logicalType", "decimal"},
                   {"precision", type.size},
                   {"scale", type.scale}});
      return json;
    case TypeId::uuid: json.update({{"size", 16}, {"logicalType", "uuid"}}); return json;
    case TypeId::fixed: return json;
    case TypeId::binary: return "bytes";
    default: return to_string(type);
  }
}

}  // namespace

int decimal_width(int precision) {
  return static_cast<int>(std::ceil((precision * std::log2(10.0) + 1) / 8));
}

std::string manifest_entry_schema(const BoundSpec& spec, int format_version) {
  std::vector<Json> partition;
  for (size_t i = 0; i < spec.spec.fields.size(); ++i) {
    const PartitionField& field = spec.spec.fields[i];
    const std::string name = sanitized_name(field.name);
    partition.push_back(
        optional(field.field_id, name, avro_type(spec.value_types[i], field.field_id)));
    if (name != field.name) partition.back()["iceberg-field-name"] = field.name;
  }
  Json data_file = record("r2", {
                                    required(134, "content", "int"),
                                    required(100, "file_path", "string"),
                                    required(101, "file_format", "string"),
                                    required(102, "partition", record("r102", partition)),
                                    required(103, "record_count", "long"),
                                    required(104, "file_size_in_bytes", "long"),
                                    optional(108, "column_sizes", by_field(117, "long")),
                                    optional(109, "value_counts", by_field(119, "long")),
                                    optional(110, "null_value_counts", by_field(121, "long")),
                                    optional(137, "nan_value_counts", by_field(138, "long")),
                                    optional(125, "lower_bounds", by_field(126, "bytes")),
                                    optional(128, "upper_bounds", by_field(129, "bytes")),
                                    optional(131, "key_metadata", "bytes"),
                                    optional(132, "split_offsets", list_of(133, "long")),
                                    optional(135, "equality_ids", list_of(136, "int")),
                                    optional(140, "sort_order_id", "int"),
                                    optional(143, "referenced_data_file", "string"),
                                });
  if (format_version >= 3) {
    data_file["fields"].push_back(optional(142, "first_row_id", "long"));
    data_file["fields"].push_back(optional(144, "content_offset", "long"));
    data_file["fields"].push_back(optional(145, "content_size_in_bytes", "long"));
  }
  return to_text(record("manifest_entry", {
                                              required(0, "status", "int"),
                                              optional(1, "snapshot_id", "long"),
                                              optional(3, "sequence_number", "long"),
                                              optional(4, "file_sequence_number", "long"),
                                              required(2, "data_file", data_file),
                                          }));
}

std::string manifest_file_schema(int format_version) {
  const Json summary = record("r508", {
                                          required(509, "contains_null", "boolean"),
                                          optional(518, "contains_nan", "boolean"),
                                          optional(510, "lower_bound", "bytes"),
                                          optional(511, "upper_bound", "bytes"),
                                      });
  Json manifest = record("manifest_file", {
                                              required(500, "manifest_path", "string"),
                                              required(501, "manifest_length", "long"),
                                              required(502, "partition_spec_id", "int"),
                                              required(517, "content", "int"),
                                              required(515, "sequence_number", "long"),
                                              required(516, "min_sequence_number", "long"),
                                              required(503, "added_snapshot_id", "long"),
                                              required(504, "added_files_count", "int"),
                                              required(505, "existing_files_count", "int"),
                                              required(506, "deleted_files_count", "int"),
                                              required(512, "added_rows_count", "long"),
                                              required(513, "existing_rows_count", "long"),
                                              required(514, "deleted_rows_count", "long"),
                                              optional(507, "partitions", list_of(508, summary)),
                                              optional(519, "key_metadata", "bytes"),
                                          });
  if (format_version >= 3) manifest["fields"].push_back(optional(520, "first_row_id", "long"));
  return to_text(manifest);
}

}  // namespace weir::iceberg
