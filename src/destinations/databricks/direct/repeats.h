#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "destinations/databricks/direct/cloud_files.h"
#include "pipeline/repeats/landing_store.h"

// Which files the table holds already. COPY INTO's own memory will not do: it goes by path alone,
// and knows nothing of an overwrite.
namespace weir::destinations::direct {

struct NewFiles {
  CloudFiles files;                           // To be read. There may be none.
  std::vector<pipeline::LoadedFile> entries;  // To be recorded for them.
  int64_t skipped = 0;
  std::vector<std::string> notes;
  bool forces = false;  // COPY INTO has seen one of their paths, and would skip it.
};

/// Leaves out the files whose bytes an append's table holds, and a second copy of any, unless
/// `again`. A file that has changed is treated as `onChangedFile` says, and fails by default.
Result<NewFiles> choose_new_files(const pipeline::Context& context,
                                  const pipeline::Definition& definition, const Ask& ask,
                                  CloudFiles listed, const Found& found, bool again);

/// Saves which files a run is about to load into the table of that id. Requires a transaction.
Status record_new_files(const pipeline::Context& context, const pipeline::Definition& definition,
                        const std::string& run_id, const NewFiles& chosen,
                        const std::string& table_id, bool is_new_table);

}  // namespace weir::destinations::direct
