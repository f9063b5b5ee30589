#include "api/pipelines/operations.h"
#include "pipeline/column_change_log.h"
#include "pipeline/definition_store.h"
#include "pipeline/run_store.h"
#include "pipeline/target.h"
#include "pipeline/trash_store.h"

namespace weir::api {

Feature pipeline_feature() {
  Feature feature{.migrations = {pipeline::definition_migrations(), pipeline::run_migrations()}};
  feature.migrations.push_back(pipeline::column_change_migrations());
  feature.migrations.push_back(pipeline::trash_migrations());
  for (const pipeline::DestinationKind& kind : pipeline::destination_kinds())
    feature.migrations.append_range(kind.migrations);
  for (const auto part :
       {query_operations, pipeline_operations, version_operations, lifecycle_operations,
        agent_operations, table_operations, edit_operations, trash_operations, column_operations,
        doctor_operations, overview_operations})
    feature.operations.append_range(part());
  return feature;
}

}  // namespace weir::api
