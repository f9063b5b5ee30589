#include "iceberg/catalog/rest_json.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "iceberg/format/metadata_json.h"
#include "iceberg/format/schema_json.h"
#include "storage/location.h"

namespace weir::iceberg {
namespace {

struct RequirementEncoder {
  Json operator()(const AssertTableUuid& wanted) const {
    return {{"type", "assert-table-uuid"}, {"uuid", wanted.uuid}};
  }
  Json operator()(const AssertHead& wanted) const {
    return {{"type", "assert-ref-snapshot-id"},
            {"ref", main_branch},
            {"snapshot-id", wanted.snapshot ? Json(wanted.snapshot->value) : Json()}};
  }
  Json operator()(const AssertCurrentSchema& wanted) const {
    return {{"type", "assert-current-schema-id"}, {"current-schema-id", wanted.id}};
  }
  Json operator()(const AssertLastColumnId& wanted) const {
    return {{"type", "assert-last-assigned-field-id"}, {"last-assigned-field-id", wanted.id}};
  }
};

struct UpdateEncoder {
  Json& updates;

  void operator()(const UseNewSchema& update) const {
    updates.push_back({{"action", "add-schema"}, {"schema", to_json(update.schema)}});
    // Older catalogs would take the schema's highest id for it, and refuse to see it fall.
    if (update.last_column_id > update.schema.highest_field_id())
      updates.back()["last-column-id"] = update.last_column_id;
    updates.push_back(
        {{"action", "set-current-schema"}, {"schema-id", -1}});  // The one just added.
  }
  void operator()(const UseSchema& update) const {
    updates.push_back({{"action", "set-current-schema"}, {"schema-id", update.id}});
  }
  void operator()(const AddSnapshot& update) const {
    updates.push_back({{"action", "add-snapshot"}, {"snapshot", to_json(update.snapshot)}});
  }
  void operator()(const SetHead& update) const {
    updates.push_back({{"action", "set-snapshot-ref"},
                       {"ref-name", main_branch},
                       {"type", "branch"},
                       {"snapshot-id", update.snapshot.value}});
    add_extra(updates.back(), update.retention);
  }
  void operator()(const RemoveSnapshots& update) const {
    // Catalogs built on Iceberg 1.8 or older take one id in each update.
    for (const SnapshotId id : update.snapshots)
      updates.push_back(
          {{"action", "remove-snapshots"}, {"snapshot-ids", Json::array({id.value})}});
  }
  void operator()(const UpgradeFormat& update) const {
    updates.push_back({{"action", "upgrade-format-version"}, {"format-version", update.version}});
  }
  void operator()(const SetProperties& update) const {
    updates.push_back({{"action", "set-properties"}, {"updates", update.properties}});
  }
};

}  // namespace

std::string create_table_request(const std::string& name, const NewTable& table) {
  Json request = {{"name", name},
                  {"schema", to_json(table.schema)},
                  {"partition-spec", to_json(table.spec)},
                  {"stage-create", false},
                  {"properties", table.properties}};
  // A catalog's default may be another.
  request["properties"]["format-version"] = std::to_string(table.format_version);
  put_unless_empty(request, "location", table.location);
  return to_text(request);
}

std::string commit_table_request(const std::vector<std::string>& name_space,
                                 const std::string& name, const TableChange& change) {
  Json updates = Json::array();
  for (const Update& update : change.updates) std::visit(UpdateEncoder{updates}, update);
  const auto encode = [](const Requirement& requirement) {
    return std::visit(RequirementEncoder{}, requirement);
  };
  return to_text({{"identifier", {{"namespace", name_space}, {"name", name}}},
                  {"requirements", json_array(change.requirements, encode)},
                  {"updates", std::move(updates)}});
}

Result<Table> parse_table_response(std::string_view body) {
  const JsonReader in = WEIR_TRY(JsonReader::parse(body));
  return in.finish(Table{read_metadata(in["metadata"].required()), in["metadata-location"].text()});
}

std::string register_table_request(const std::string& name, const std::string& metadata_location) {
  return to_text({{"name", name}, {"metadata-location", metadata_location}});
}

Result<TextMap> parse_storage_properties(std::string_view body) {
  const JsonReader in = WEIR_TRY(JsonReader::parse(body));
  const std::string folder =
      storage::normalize(read_metadata(in["metadata"].required()).data_folder()) + "/";
  TextMap config;
  std::optional<size_t> longest;
  for (const JsonReader& item : in["storage-credentials"].items()) {
    const std::string prefix = storage::normalize(item["prefix"].text());
    if (!folder.starts_with(prefix) || longest >= prefix.size()) continue;
    longest = prefix.size();
    config = item["config"].text_map();
  }
  TextMap general = in["config"].text_map();
  // A token is good only with its own keys.
  const auto is_credential = [](const TextMap::value_type& entry) {
    return entry.first.contains("key") || entry.first.contains("token");
  };
  if (std::ranges::any_of(config, is_credential))
    std::erase_if(general, [](const auto& entry) {
      return entry.first.contains("token") || entry.first.contains("expires");
    });
  config.merge(general);
  return in.finish(config);
}

std::string error_type(std::string_view body) {
  const auto in = JsonReader::parse(body);
  if (!in || !in->is_object()) return {};
  const JsonReader error = (*in)["error"].is_object() ? (*in)["error"] : *in;
  return error["type"].text_or(error["error_code"].text_or(""));
}

std::string error_message(std::string_view body) {
  std::string message(trim(body));
  if (const auto in = JsonReader::parse(body); in && in->is_object()) {
    const JsonReader error = (*in)["error"].is_object() ? (*in)["error"] : *in;
    const std::string code = error_type(body);
    if (error["message"].is_text())
      message = fmt("{}{}{}", code, code.empty() ? "" : ": ", error["message"].text());
  }
  return std::string(first_code_points(printable(message), 500));
}

}  // namespace weir::iceberg
