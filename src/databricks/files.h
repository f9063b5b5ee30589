#pragma once

#include <string>

#include "databricks/workspace.h"

// Files in Unity Catalog volumes. Paths start with /Volumes/.
namespace weir::databricks {

std::string volume_path(const TableName& volume);

Status upload_file(const Workspace& workspace, const std::string& path, std::string bytes);

/// Removes a folder and the files directly in it. Succeeds where it is already gone.
Status remove_folder(const Workspace& workspace, const std::string& path);

}  // namespace weir::databricks
