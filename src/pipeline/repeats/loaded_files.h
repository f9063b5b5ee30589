#pragma once

#include "pipeline/repeats/file_choice.h"

namespace weir::pipeline {

/// Which files a run loads, and where it will stand in its table's history.
struct FileCursor {
  Placement placement;
  std::vector<LoadedFile> files;
};

/// Leaves out a file that gives no row, so that it can be loaded once what kept its rows out is
/// mended. Requires the run's reject file, if it is to have one.
Result<FileCursor> file_cursor(const Context& context, const Run& run, const FileChoice& choice,
                               const Definition& definition, Destination& destination,
                               bool has_table);

/// Saves which partitions a run that has landed wrote to, so that it can be told which runs an
/// overwrite of some has replaced. Without that, their files stay held, with a warning.
Status record_partitions(const Context& context, state::Lease& lease, const Run& run,
                         const Definition& definition, Destination& destination, bool had_table);

}  // namespace weir::pipeline
