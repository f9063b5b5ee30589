#pragma once

#include <aws/s3/S3Client.h>

#include <memory>

#include "base/result.h"
#include "storage/s3_store.h"

// The AWS SDK's set-up and errors, for s3_store.cpp alone.
namespace weir::storage {

std::shared_ptr<Aws::S3::S3Client> make_s3_client(const S3Options& options);

std::unexpected<Error> s3_failure(std::string_view action, const std::string& location,
                                  const Aws::S3::S3Error& error);

/// Whether the request that failed with `error` may have taken effect, or may yet.
bool may_have_applied(const Aws::S3::S3Error& error);

}  // namespace weir::storage
