#include "destinations/reporting.h"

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

void audit_catalog(const pipeline::Context& context, const std::string& pipeline,
                   const std::string& action, access::Outcome outcome, const std::string& message) {
  std::ignore = access::record_audit(context.database, {.actor = context.actor,
                                                        .category = "unity-catalog",
                                                        .action = action,
                                                        .resource_type = "pipeline",
                                                        .resource_name = pipeline,
                                                        .outcome = outcome,
                                                        .message = message});
}

}  // namespace weir::destinations
