#pragma once

#include "api/workers/service.h"
#include "http/message.h"

namespace weir::http {

/// Answers a request under /api/v1 from the table of operations. The request must outlive the
/// answer.
Result<Answer> answer_rest(api::Service& service, api::Identity identity, const Request& request);

}  // namespace weir::http
