#pragma once

#include <optional>
#include <string>
#include <vector>

#include "databricks/catalog.h"
#include "pipeline/definition.h"

namespace weir::destinations {

/// What a load found in the workspace.
struct Found {
  bool has_schema = true;
  bool has_volume = true;
  std::optional<databricks::TableInfo> table;
};

struct LoadPlan {
  std::vector<databricks::Sql> before_staging;  // The schema and the volume.
  /// The table and its new columns. These wait until all of the input has been read and found good.
  std::vector<databricks::Sql> before_loading;
  Columns cast_to;  // The columns, with the types that they have in the table.
};

/// Decides what has to be created for rows of `columns`. Fails where the table cannot hold them as
/// they are: no column is ever dropped or retyped. Pure.
Result<LoadPlan> plan_load(const pipeline::Definition& definition, const Columns& columns,
                           const Found& found, const std::string& marker);

/// The one statement that lands the rows: INSERT OVERWRITE, MERGE or COPY INTO.
databricks::Sql load_statement(const pipeline::Definition& definition,
                               const databricks::statements::StagedRows& rows);

}  // namespace weir::destinations
