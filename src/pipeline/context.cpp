#include "pipeline/context.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"

namespace weir::pipeline {
namespace {

std::string lease_name(const std::string& pipeline) {
  return "pipeline " + unicode_lower(pipeline);
}

}  // namespace

Result<std::unique_ptr<state::Lease>> lease_pipeline(const Context& context,
                                                     const std::string& pipeline) {
  return state::Lease::acquire(
      context.database, lease_name(pipeline), context.lease_options(), context.cancellation,
      [&] { context.observer.say(fmt("Waiting for another run of {} to finish…", pipeline)); });
}

Result<std::unique_ptr<state::Lease>> try_lease_pipeline(const Context& context,
                                                         const std::string& pipeline) {
  return context.try_lease(lease_name(pipeline));
}

Settings without_waiting(Settings settings, int64_t retry_seconds) {
  settings.retry_seconds = std::min(settings.retry_seconds, retry_seconds);
  settings.statement_timeout_seconds = 0;
  return settings;
}

}  // namespace weir::pipeline
