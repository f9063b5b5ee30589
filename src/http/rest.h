#pragma once

#include "http/message.h"
#include "service/service.h"

namespace weir::http {

/// Answers a request under /api/v1 from the table of operations. The request must outlive the
/// answer.
Result<Answer> answer_rest(service::Service& service, service::Identity identity,
                           const Request& request);

}  // namespace weir::http
