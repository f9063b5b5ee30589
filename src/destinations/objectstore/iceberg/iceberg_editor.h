#pragma once

#include <memory>

#include "destinations/objectstore/table_site.h"
#include "pipeline/changes/row_editor.h"

namespace weir::destinations {

/// `site` must outlive it.
std::unique_ptr<pipeline::RowEditor> make_iceberg_editor(TableSite& site);

}  // namespace weir::destinations
