#include "pipeline/context.h"

#include "base/text.h"
#include "base/unicode.h"

namespace weir::pipeline {
namespace {

std::string lease_name(const std::string& pipeline) {
  return "pipeline " + unicode_lower(pipeline);
}

}  // namespace

Result<std::unique_ptr<state::Lease>> Context::lease(const std::string& pipeline) const {
  return state::Lease::acquire(database, lease_name(pipeline), lease_options(), cancellation, [&] {
    observer.say(fmt("Waiting for another run of {} to finish…", pipeline));
  });
}

Result<std::unique_ptr<state::Lease>> Context::try_lease(const std::string& pipeline) const {
  return state::Lease::try_acquire(database, lease_name(pipeline), lease_options());
}

Context Context::with(const Settings& other_settings,
                      const Cancellation& other_cancellation) const {
  return {access::Context::with(other_settings, other_cancellation), open_destination,
          list_partitions};
}

}  // namespace weir::pipeline
