#include "api/pipelines/catalog_status.h"

#include "api/reply_text.h"
#include "base/json_reader.h"
#include "pipeline/target.h"

namespace weir::api {

Result<ShownCatalogStatus> catalog_status(const pipeline::Context& context,
                                          const pipeline::Definition& definition) {
  ShownCatalogStatus shown{
      WEIR_TRY(WEIR_TRY(definition.target->open(context, definition))->catalog_status()),
      definition.name, !context.settings.unity_catalog_sync};
  if (shown.enabled) shown.enabled_by = "default";
  if (definition.unity_catalog) shown.enabled_by = "pipeline";
  if (const auto& name = shown.table) {
    shown.coordinates = {name->catalog,
                         name->schema,
                         name->table,
                         name->qualified(),
                         shown.mode ? "iceberg" : "",
                         shown.mode ? shown.location : ""};
  }
  if (shown.mode) shown.catalog_mode = pipeline::spelling(*shown.mode);
  if (shown.registered) {
    shown.registered_metadata_location = shown.registered->metadata_location;
    shown.last_register_at = {shown.registered->changed_ms};
  }
  if (shown.committed) {
    shown.rest_metadata_location = shown.committed->metadata_location;
    shown.last_rest_commit_at = {shown.committed->changed_ms};
  }
  return shown;
}

std::string ShownCatalogStatus::text() const {
  TextTable list({{"Field"}, {"Value"}});
  if (coordinates && !coordinates->location.empty()) list.add({"location", coordinates->location});
  if (coordinates) list.add({"table", coordinates->qualified});
  const JsonReader members(json_of(*this));
  const TextMap values = members.text_map();
  for (const std::string& name : members.keys()) {
    if (values.contains(name) && name != "coordinates" && !name.ends_with("Hash"))
      list.add({name, values.at(name)});
  }
  return list.take_text();
}

}  // namespace weir::api
