#pragma once

#include <vector>

#include "iceberg/format/manifest.h"

namespace weir::iceberg {

/// The standard figures of a snapshot that adds and removes these files. A total is left out where
/// `parent` lacks it.
TextMap summarize(const Snapshot* parent, const std::vector<DataFile>& added,
                  const std::vector<DataFile>& removed);

}  // namespace weir::iceberg
