#pragma once

#include <string>

#include "base/json_reader.h"
#include "doctor/doctor.h"
#include "model/table_name.h"

namespace weir::doctor {

/// The report with a placeholder for the secret's name and each of its fields, the table's catalog
/// and schema, and whatever looks like a URL, an address, an id or a token. Pure.
Report redacted(Report report, const std::string& secret, const TextMap& fields,
                const TableName& table);

}  // namespace weir::doctor
