#pragma once

#include <string>
#include <vector>

#include "destinations/objectstore/table_site.h"
#include "formats/columnar/columnar_files.h"
#include "model/rows.h"

namespace weir::destinations {

struct LocalFile {
  std::string path;
  std::string folder;  // Beneath the prefix, with a trailing slash if there is one.
  int64_t rows = 0;
  bool is_carried = false;  // Its rows were there before the load.
};

formats::Columnar format_of(const TableSite& site);

/// Writes the rows to scratch as Parquet or ORC, in files that each hold one partition.
Result<std::vector<LocalFile>> write_locally(const TableSite& site, RowSource& rows,
                                             Scratch& scratch);

}  // namespace weir::destinations
