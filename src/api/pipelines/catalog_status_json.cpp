#include "api/pipelines/catalog_status_json.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "pipeline/destination.h"
#include "pipeline/target.h"

namespace weir::api {
namespace {

template <class Enum>
std::string word_for(Enum value, std::string_view words) {
  return split(words, '|').at(static_cast<size_t>(value));
}

}  // namespace

Result<Json> catalog_status(const pipeline::Context& context,
                            const pipeline::Definition& definition) {
  const pipeline::CatalogStatus status =
      WEIR_TRY(WEIR_TRY(definition.target->open(context, definition))->catalog_status());
  const Json by_default = status.enabled ? Json("default") : Json();
  Json json = {{"pipeline", definition.name},
               {"enabled", status.enabled},
               {"enabledBy", definition.unity_catalog ? Json("pipeline") : by_default},
               {"syncSwitchedOff", !context.settings.unity_catalog_sync},
               {"state", word_for(status.state, "never|synced|error")},
               {"lineageEnabled", status.lineage != pipeline::CatalogStatus::Lineage::off},
               {"lineage", word_for(status.lineage, "off|never|published|error")},
               {"registerEnabled", status.register_enabled},
               {"register", word_for(status.registration,
                                     "off|never|registered|stale|error|rest|managed|refused")}};
  if (const auto& name = status.table) {
    json["coordinates"] = {{"catalog", name->catalog},
                           {"schema", name->schema},
                           {"table", name->table},
                           {"qualified", name->qualified()}};
  }
  if (status.mode) {
    json["coordinates"].update({{"kind", "iceberg"}, {"location", status.location}});
    json["catalogMode"] = pipeline::spelling(*status.mode);
  }
  put_unless_empty(json, "lastRunId", status.last_run_id);
  put_unless_empty(json, "lastError", status.last_error);
  put_unless_empty(json, "restRefusedReason", status.refused_reason);
  if (status.registered) {
    json.update({{"registeredMetadataLocation", status.registered->metadata_location},
                 {"lastRegisterAt", iso_instant(status.registered->changed_ms)}});
  }
  if (status.committed) {
    put_unless_empty(json, "restMetadataLocation", status.committed->metadata_location);
    json["lastRestCommitAt"] = iso_instant(status.committed->changed_ms);
  }
  put_unless_empty(json, "restCreatedTable", status.created_table);
  if (status.synced_ms > 0) json["lastSyncAt"] = iso_instant(status.synced_ms);
  if (status.lineage_ms > 0) json["lastLineageAt"] = iso_instant(status.lineage_ms);
  put_unless_empty(json, "commentsHash", status.comments_hash);
  put_unless_empty(json, "tagsHash", status.tags_hash);
  put_unless_empty(json, "propertiesHash", status.properties_hash);
  put_unless_empty(json, "lineageHash", status.lineage_hash);
  return json;
}

}  // namespace weir::api
