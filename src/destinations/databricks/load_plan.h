#pragma once

#include <optional>
#include <string>
#include <vector>

#include "destinations/databricks/schema/table_changes.h"
#include "pipeline/provenance.h"

namespace weir::destinations {

/// What a load found in the workspace.
struct Found {
  bool has_schema = true;
  bool has_volume = true;
  std::optional<databricks::TableInfo> table;
  bool is_own = false;  // The pipeline created or adopted this very table.
};

/// A column that stays narrower than its rows' type, so that each value has to be checked.
struct NarrowColumn {
  Column column;  // As the table has it.
  Error refusal;  // For a value that does not fit.
};

struct LoadPlan {
  std::vector<databricks::Sql> before_staging;  // The schema and the volume.
  // These two wait until all of the input has been read and found good.
  std::optional<databricks::Sql> creation;
  Alterations alterations;

  Columns cast_to;  // The columns, with the types that they then have in the table.
  std::vector<NarrowColumn> narrow;

  /// The statements of `creation` and `alterations`, for a dry run.
  std::vector<std::string> table_steps() const;
};

/// Decides what has to be created or widened for rows of `columns`, some of which have a null in
/// `null_keys`. Fails where the table could not hold them as they are. Pure.
Result<LoadPlan> plan_load(const pipeline::Definition& definition, const Columns& columns,
                           const Found& found, const std::string& marker,
                           const std::vector<std::string>& null_keys = {});

/// The values of one text column whose rows a load removes first.
struct DeletedValues {
  std::string column;
  std::vector<std::string> values;
};

/// The one statement that lands the rows: INSERT OVERWRITE, MERGE or COPY INTO.
databricks::Sql load_statement(const pipeline::Definition& definition,
                               const databricks::statements::StagedRows& rows,
                               const pipeline::RunFacts& facts, const std::string& marker,
                               const DeletedValues& deleted = {});

}  // namespace weir::destinations
