#pragma once

#include <string>

#include "iceberg/format/partition_spec.h"

// The Avro schemas of format version 2, with the field ids that readers match by.
namespace weir::iceberg {

std::string manifest_entry_schema(const BoundSpec& spec, int format_version);
std::string manifest_file_schema(int format_version);

/// The bytes that Avro and Parquet give a decimal of this precision.
int decimal_width(int precision);

}  // namespace weir::iceberg
