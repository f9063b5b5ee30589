#pragma once

#include <vector>

#include "api/operation.h"

// The parts of the table of operations, one for each source file.
namespace weir::api {

std::vector<Operation> load_operations();
std::vector<Operation> query_operations();
std::vector<Operation> pipeline_operations();
std::vector<Operation> run_operations();
std::vector<Operation> table_operations();
std::vector<Operation> secret_operations();
std::vector<Operation> doctor_operations();
std::vector<Operation> audit_operations();

/// The positional name of an existing pipeline.
Parameter pipeline_parameter();

}  // namespace weir::api
