#include "destinations/kinds.h"

#include "destinations/databricks/kind.h"
#include "destinations/objectstore/iceberg/kind.h"
#include "destinations/objectstore/plain/kind.h"

namespace weir::destinations {

void register_kinds() {
  pipeline::set_destination_kinds({
      iceberg_kind(),
      plain_files_kind(),
      databricks_kind(),
  });
}

}  // namespace weir::destinations
