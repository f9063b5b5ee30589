#pragma once

#include <optional>
#include <string>

#include "base/json_record.h"
#include "pipeline/destination.h"

namespace weir::api {

struct ShownCatalogStatus : pipeline::CatalogStatus {
  struct Coordinates {
    std::string catalog, schema, table, qualified, kind, location;
    WEIR_RECORD("", catalog, schema, table, qualified, unless_empty(kind), unless_empty(location));
  };
  std::string pipeline;
  bool sync_switched_off = false;
  std::optional<std::string> enabled_by;
  std::optional<Coordinates> coordinates;
  std::string catalog_mode, registered_metadata_location, rest_metadata_location;
  Instant last_register_at, last_rest_commit_at;
  Instant last_sync_at{synced_ms}, last_lineage_at{lineage_ms};
  bool lineage_enabled = lineage != Lineage::off;
  WEIR_RECORD("CatalogStatus", pipeline, enabled, enabled_by, sync_switched_off,
              unless_empty(coordinates), unless_empty(catalog_mode),
              one_of(state, "never|synced|error"), lineage_enabled,
              one_of(lineage, "off|never|published|error"), register_enabled,
              renamed("register", one_of(registration,
                                         "off|never|registered|stale|error|rest|managed|refused")),
              unless_empty(last_sync_at), unless_empty(last_lineage_at), unless_empty(last_run_id),
              unless_empty(last_error), unless_empty(comments_hash), unless_empty(tags_hash),
              unless_empty(properties_hash), unless_empty(lineage_hash),
              renamed("restRefusedReason", unless_empty(refused_reason)),
              unless_empty(registered_metadata_location), unless_empty(last_register_at),
              unless_empty(rest_metadata_location), unless_empty(last_rest_commit_at),
              renamed("restCreatedTable", unless_empty(created_table)));

  std::string text() const;
};

/// How a pipeline stands in Unity Catalog, from saved state alone.
Result<ShownCatalogStatus> catalog_status(const pipeline::Context& context,
                                          const pipeline::Definition& definition);

}  // namespace weir::api
