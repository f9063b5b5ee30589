#pragma once

#include <vector>

#include "destinations/databricks/direct/file_sql.h"

namespace weir::destinations::direct {

/// A column whose values are in the names of folders, such as day=2024-01-31.
struct FolderField {
  std::string name;
  ColumnType inferred;       // A date or a whole number where every value plainly is one.
  databricks::Sql value;     // Its text in a row's own file.
  std::string lacking_file;  // The first that is in no such folder, if any.
};

/// Those that the files do not have themselves. Pure.
Result<std::vector<FolderField>> folder_fields(const SurveyedFiles& source);

}  // namespace weir::destinations::direct
