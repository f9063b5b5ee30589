#pragma once

#include <cstdint>
#include <string>

#include "pipeline/context.h"
#include "pipeline/destination.h"

// What both kinds of destination say and record.
namespace weir::destinations {

/// "Weir", or "Datris" for an install that keeps that marker.
std::string product_name(const Settings& settings);

std::string duplicate_keys_warning(int64_t duplicates);

/// Warns of an overwrite that leaves fewer than half as many rows as it replaces, or fails if the
/// settings say so. Call it before the overwrite can take effect.
Status check_shrink(const Settings& settings, pipeline::Journal& journal, int64_t replaced,
                    int64_t written);

/// Adds a unity-catalog entry to the audit log, if it can: the step has happened either way, and
/// the run's own events say so too.
void audit_catalog(const pipeline::Context& context, const std::string& pipeline,
                   const std::string& action, access::Outcome outcome, const std::string& message);

}  // namespace weir::destinations
