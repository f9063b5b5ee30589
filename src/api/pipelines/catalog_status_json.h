#pragma once

#include "base/json_fwd.h"
#include "pipeline/context.h"
#include "pipeline/definition.h"

namespace weir::api {

/// How a pipeline stands in Unity Catalog, from saved state alone.
Result<Json> catalog_status(const pipeline::Context& context,
                            const pipeline::Definition& definition);

constexpr const char* catalog_status_shape = R"(CatalogStatus{
  pipeline: string, enabled: boolean, enabledBy: string|null, syncSwitchedOff: boolean,
  coordinates?: {catalog: string, schema: string, table: string, qualified: string, kind?: string,
    location?: string},
  state: 'never'|'synced'|'error', lineageEnabled: boolean,
  lineage: 'off'|'never'|'published'|'error', registerEnabled: boolean, catalogMode?: string,
  register: 'off'|'never'|'registered'|'stale'|'error'|'rest'|'managed'|'refused',
  lastSyncAt?: string, lastRunId?: string, lastError?: string, lastLineageAt?: string,
  commentsHash?: string, tagsHash?: string, propertiesHash?: string, lineageHash?: string,
  registeredMetadataLocation?: string, lastRegisterAt?: string, restMetadataLocation?: string,
  lastRestCommitAt?: string, restRefusedReason?: string, restCreatedTable?: string})";

}  // namespace weir::api
