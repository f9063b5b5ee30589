#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "net/http.h"

namespace weir::net {

/// How long to wait before sending `request` again, or nothing where it must not or need not be.
/// `attempt` counts from 0. A request that is not repeatable is resent only after a 429 or a
/// failure to connect, which both prove that it had no effect.
std::optional<int64_t> retry_delay_ms(const Request& request, const Result<Response>& outcome,
                                      int attempt);

/// Retries by `retry_delay_ms` for up to `budget_ms`, then returns the last outcome.
std::shared_ptr<Http> with_retries(std::shared_ptr<Http> http, int64_t budget_ms);

}  // namespace weir::net
