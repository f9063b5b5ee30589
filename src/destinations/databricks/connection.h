#pragma once

#include <string>

#include "databricks/warehouse.h"
#include "destinations/databricks/target.h"
#include "pipeline/context.h"
#include "pipeline/destination.h"

namespace weir::destinations {

/// The workspace that a secret signs in to, or that the path of `warehouse` names. Makes no network
/// call.
Result<databricks::Workspace> open_workspace(const pipeline::Context& context,
                                             const std::string& secret,
                                             const std::string& warehouse = {});

/// A Databricks pipeline's workspace, and its warehouse: its own, or else its secret's.
struct Connection {
  databricks::Workspace workspace;
  databricks::Warehouse warehouse;

  static Result<Connection> open(const pipeline::Context& context, const DatabricksTarget& target,
                                 int64_t timeout_seconds);
};

/// The volume beside the table in which loads are staged.
TableName staging_volume(const TableName& table, const std::string& marker);

/// Whether a pipeline's table is annotated: by its own block, or by the install's default.
bool wants_unity_catalog(const pipeline::Definition& definition, const Settings& settings);

}  // namespace weir::destinations
