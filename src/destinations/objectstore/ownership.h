#pragma once

#include <string>

#include "iceberg/format/table_metadata.h"
#include "pipeline/context.h"

// A table says in its properties which install and pipeline it belongs to.
namespace weir::destinations {

/// `MARKER.key`, or the same under either of the usual markers.
std::string marker_property(const iceberg::TableMetadata& table, const std::string& marker,
                            const std::string& key);

/// The properties that make a table this pipeline's. With `table`, they replace those under any
/// marker.
TextMap owner_properties(const pipeline::Context& context, const std::string& pipeline,
                         const iceberg::TableMetadata* table = nullptr);

/// Fails, saying whose it is and what to do, unless the table is this pipeline's.
Status check_owner(const pipeline::Context& context, const std::string& pipeline,
                   const iceberg::TableMetadata& table);

}  // namespace weir::destinations
