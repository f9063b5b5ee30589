#include "destinations/reporting.h"

#include "base/best_effort.h"
#include "base/text.h"
#include "base/wording.h"

namespace weir::destinations {

std::string product_name(const Settings& settings) {
  return settings.marker == "datris" ? "Datris" : "Weir";
}

std::string duplicate_keys_warning(int64_t duplicates) {
  return fmt("{} had the key of a later row (duplicate keys); the last row of each key wins",
             count_of(duplicates, "row"));
}

Status check_shrink(const Settings& settings, pipeline::Journal& journal, int64_t replaced,
                    int64_t written) {
  if (written * 2 >= replaced) return {};
  const std::string rows = fmt("{} with {}", count_of(replaced, "row"), with_commas(written));
  if (settings.fail_on_shrink) {
    return fail(ErrorKind::bad_data,
                fmt("the overwrite would replace {}, and WEIR_FAIL_ON_SHRINK is set", rows),
                "Check that the input is complete. If it is, pass --allow-shrink.");
  }
  journal.warn(
      fmt("the overwrite replaced {}, fewer than half as many. Check that the input was complete.",
          rows));
  return {};
}

void audit_catalog(const pipeline::Context& context, const std::string& pipeline,
                   const std::string& action, access::Outcome outcome, const std::string& message) {
  best_effort("writing an audit entry",
              access::record_audit(context.database, {.actor = context.actor,
                                                      .category = "unity-catalog",
                                                      .action = action,
                                                      .resource_type = "pipeline",
                                                      .resource_name = pipeline,
                                                      .outcome = outcome,
                                                      .message = message}));
}

}  // namespace weir::destinations
