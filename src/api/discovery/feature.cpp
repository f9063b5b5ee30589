#include "api/discovery/operations.h"
#include "api/features.h"
#include "discovery/browse/listing_cache.h"
#include "discovery/find/glossary.h"
#include "search/index.h"

namespace weir::api {

discovery::Clearance clearance_of(const Call& call) {
  const access::Grants& grants = call.caller.grants;
  return {.pipeline =
              [&call](const pipeline::Definition& definition) {
                return call.may_read(definition) && call.allows("metadata:read", definition);
              },
          .secret =
              [&call, &grants](const std::string& name) {
                return call.may_read_secret(name) &&
                       grants.allows("metadata:read", {.secret = name});
              },
          .grants = grants};
}

Feature discovery_feature() {
  Feature feature{{find_data_operation(), browse_operation(), sql_operation()},
                  {search::index_migrations(), discovery::browse_migrations(),
                   discovery::glossary_migrations()}};
  feature.operations.append_range(describe_operations());
  feature.operations.append_range(glossary_operations());
  return feature;
}

}  // namespace weir::api
