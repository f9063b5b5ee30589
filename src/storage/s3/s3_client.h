#pragma once

#include <aws/s3/S3Client.h>

#include <memory>

#include "base/result.h"
#include "base/text.h"
#include "storage/location.h"
#include "storage/store_kind.h"

// The AWS SDK's set-up, errors and writes, for the S3 store's sources alone.
namespace weir::storage {

namespace s3 = Aws::S3::Model;
using Client = std::shared_ptr<Aws::S3::S3Client>;

/// Empty for AWS itself.
std::string endpoint_for(const StoreCredentials& credentials);

Client make_s3_client(const StoreCredentials& credentials);

std::unexpected<Error> s3_failure(std::string_view action, const std::string& location,
                                  const Aws::S3::S3Error& error);

/// Whether the request that failed with `error` may have taken effect, or may yet.
bool may_have_applied(const Aws::S3::S3Error& error);

inline Result<BucketAndKey> object_at(const std::string& location) {
  return object_in("s3", location);
}

template <class Request>
Result<Request> request_for(const std::string& location) {
  const BucketAndKey object = WEIR_TRY(object_at(location));
  Request request;
  request.SetBucket(object.bucket);
  request.SetKey(object.key);
  return request;
}

template <class Outcome>
auto answer(std::string_view action, const std::string& location, Outcome outcome)
    -> Result<std::remove_cvref_t<decltype(outcome.GetResult())>> {
  if (!outcome.IsSuccess()) return s3_failure(action, location, outcome.GetError());
  return outcome.GetResultWithOwnership();
}

Status put_object(const Client& client, const std::string& location, std::string_view bytes);

/// As `ObjectStore::put_if_absent`.
Result<bool> put_object_if_absent(const Client& client, const std::string& location,
                                  std::string_view bytes);

/// One put for a small object, and a multipart upload for a large one.
std::unique_ptr<ObjectWriter> make_s3_writer(Client client, std::string location);

void abort_upload(const Client& client, const std::string& location, const std::string& upload);

}  // namespace weir::storage
