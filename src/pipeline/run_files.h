#pragma once

#include <memory>
#include <string>

#include "model/settings.h"
#include "storage/object_store.h"

// What runs keep in the built-in store beside their tables: reject files, and marks.
namespace weir::pipeline {

Result<std::shared_ptr<storage::ObjectStore>> built_in_store(const Settings& settings);

/// The pipeline's folder under `kind`, which is "_rejects" or "_marks".
std::string run_files_folder(const Settings& settings, std::string_view kind,
                             const std::string& pipeline);

/// Returns how many there were.
Result<int64_t> remove_run_files(const Settings& settings, std::string_view kind,
                                 const std::string& pipeline);

}  // namespace weir::pipeline
