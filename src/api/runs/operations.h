#pragma once

#include <vector>

#include "api/features.h"

namespace weir::api {

Feature queue_feature();

std::vector<Operation> upload_operations();
std::vector<Operation> run_operations();

}  // namespace weir::api
