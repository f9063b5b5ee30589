#pragma once

#include <memory>

#include "net/http.h"

namespace weir::net {

/// Must come before any other use of the AWS SDK. Safe to repeat, and from several threads.
void start_aws_sdk();

/// Signs every request with Signature Version 4, for the service in the field `signingName`. The
/// keys are the fields `accessKey`, `secretKey` and `sessionToken`, or else those of AWS' default
/// chain. Without the field `region`, that comes from the host's name or from `AWS_REGION`.
std::shared_ptr<Http> signed_for_aws(std::shared_ptr<Http> http, TextMap fields);

}  // namespace weir::net
