#pragma once

#include <string>

#include "destinations/objectstore/observation.h"

// What users are told about their catalog.
namespace weir::destinations {

/// Why a plan refuses or fails, and what to do about it.
Error explain(const TableSite& site, const Observation& seen, Reason reason);

/// `error` from the catalog, with the fix for the Databricks prerequisite that it points to.
Error with_prerequisite(const TableSite& site, Error error);

/// The warning for a plan that forgets the table committed before.
std::string forgetting_warning(const TableSite& site, const Observation& seen);

/// What the catalog still holds once the pipeline's data has been removed, or the pipeline has.
std::vector<std::string> leftover_warnings(const TableSite& site, bool keeps_pipeline);

}  // namespace weir::destinations
