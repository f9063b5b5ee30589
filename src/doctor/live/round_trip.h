#pragma once

#include <functional>
#include <string>

#include "doctor/doctor.h"
#include "pipeline/context.h"

namespace weir::doctor {

struct RoundTrip {
  Report report;     // For the user. It names their workspace's objects.
  Report shareable;  // The same, with no credential, address or name of theirs.
};

/// The settings of an install in the empty folder `home` that serves one round trip. Its marker is
/// its own, and its key exists only in memory.
Settings trial_settings(Settings settings, const std::string& home);

/// Loads invented rows into a new table in `schema`, CATALOG.SCHEMA, tries all that Weir relies
/// on, and removes what it made, also after a failure or Ctrl-C. `trial` is the context of an
/// install with `trial_settings` that holds `secret`. Fails only where it could not begin.
Result<RoundTrip> run_round_trip(const pipeline::Context& trial, const std::string& secret,
                                 const std::string& schema,
                                 const std::function<void(const std::string&)>& say);

}  // namespace weir::doctor
