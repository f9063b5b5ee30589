#pragma once

#include <optional>
#include <string>

#include "databricks/workspace.h"
#include "pipeline/context.h"
#include "pipeline/examination.h"

// The checks of `weir doctor` that ask a Databricks workspace. They only read.
namespace weir::destinations {

struct SignedIn {
  databricks::Workspace workspace;
  std::string principal;
};

/// Adds the steps "host" and "sign-in". Nothing where one fails, or the host is another catalog.
std::optional<SignedIn> check_sign_in(const pipeline::Context& context, const std::string& secret,
                                      pipeline::Examination& exam,
                                      const std::string& warehouse = {});

Result<std::string> check_warehouse(const SignedIn& session, const Result<std::string>& named);

/// Whether an engine outside Databricks can keep a table of that name.
Result<std::string> check_external_access(const SignedIn& session, const TableName& table);

/// What a pipeline does in Unity Catalog.
struct CatalogUse {
  TableName table;
  /// Of a load through a warehouse, which also creates a missing schema. Empty where Weir writes
  /// the table's files itself.
  std::string staging_volume;
  bool may_create = true;
  bool tags = false;
  bool lineage = false;
};

/// Adds the step "grants", and asks for those that are missing as far as the workspace shows. What
/// the principal will own, because it is going to create it, needs none.
void check_grants(const SignedIn& session, const CatalogUse& use, pipeline::Examination& exam);

}  // namespace weir::destinations
