#include "api/operations.h"
#include "base/json.h"

namespace weir::api {

Reply Reply::of(Json body, std::optional<Error> failure) {
  return {std::make_shared<Json>(std::move(body)), std::move(failure)};
}

Parameter pipeline_parameter() {
  return {"pipeline", ParameterKind::text, "NAME", "The pipeline", true};
}

const std::vector<Operation>& operations() {
  static const std::vector<Operation> table = [] {
    std::vector<Operation> all;
    for (const auto part :
         {load_operations, query_operations, pipeline_operations, run_operations, table_operations,
          secret_operations, doctor_operations, audit_operations}) {
      all.append_range(part());
    }
    return all;
  }();
  return table;
}

}  // namespace weir::api
