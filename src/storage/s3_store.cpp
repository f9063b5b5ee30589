#include "storage/s3_store.h"

#include <aws/core/utils/HashingUtils.h>
#include <aws/core/utils/stream/PreallocatedStreamBuf.h>
#include <aws/s3/model/AbortMultipartUploadRequest.h>
#include <aws/s3/model/CompleteMultipartUploadRequest.h>
#include <aws/s3/model/CreateMultipartUploadRequest.h>
#include <aws/s3/model/DeleteObjectRequest.h>
#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/ListMultipartUploadsRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>
#include <aws/s3/model/PutObjectRequest.h>
#include <aws/s3/model/UploadPartRequest.h>

#include <sstream>

#include "base/text.h"
#include "storage/location.h"
#include "storage/s3_client.h"

namespace weir::storage {
namespace {

namespace s3 = Aws::S3::Model;
using Client = std::shared_ptr<Aws::S3::S3Client>;

constexpr size_t part_size = size_t{16} << 20;

Result<BucketAndKey> object_at(const std::string& location) {
  if (auto object = s3_object(location)) return *std::move(object);
  return fail(ErrorKind::invalid, fmt("{} is not in S3", location));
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

/// A request's body, read in place.
class Body final : public Aws::IOStream {
 public:
  explicit Body(std::string_view bytes)
      : Aws::IOStream(&buffer_),
        buffer_(reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.begin())), bytes.size()) {}

 private:
  Aws::Utils::Stream::PreallocatedStreamBuf buffer_;
};

void attach(auto& request, std::string_view bytes) {
  using Aws::Utils::HashingUtils;
  const auto body = std::make_shared<Body>(bytes);
  request.SetContentMD5(HashingUtils::Base64Encode(HashingUtils::CalculateMD5(*body)));
  request.SetContentLength(static_cast<long long>(bytes.size()));
  request.SetContentType("application/octet-stream");
  request.SetBody(body);
}

Status put_object(const Client& client, const std::string& location, std::string_view bytes) {
  auto request = WEIR_TRY(request_for<s3::PutObjectRequest>(location));
  attach(request, bytes);
  WEIR_TRY(answer("write", location, client->PutObject(request)));
  return {};
}

void abort_upload(const Client& client, const std::string& location, const std::string& upload) {
  if (auto request = request_for<s3::AbortMultipartUploadRequest>(location)) {
    client->AbortMultipartUpload(request->WithUploadId(upload));
  }
}

/// One put for a small object, and a multipart upload for a large one.
class S3Writer final : public ObjectWriter {
 public:
  S3Writer(Client client, std::string location)
      : client_(std::move(client)), location_(std::move(location)) {}
  ~S3Writer() override {
    if (!upload_.empty()) abort_upload(client_, location_, upload_);
  }

  Status write(std::string_view bytes) override {
    while (!bytes.empty()) {
      // Some servers want every part but the last to be of one size.
      if (pending_.size() == part_size) WEIR_TRY(upload_part());
      const size_t taken = std::min(bytes.size(), part_size - pending_.size());
      pending_.append(bytes.substr(0, taken));
      bytes.remove_prefix(taken);
    }
    return {};
  }

  Status finish() override {
    if (upload_.empty()) return put_object(client_, location_, pending_);
    WEIR_TRY(upload_part());
    auto request = WEIR_TRY(request_for<s3::CompleteMultipartUploadRequest>(location_));
    request.WithUploadId(upload_).SetMultipartUpload(parts_);
    const auto completed = answer("write", location_, client_->CompleteMultipartUpload(request));
    if (!completed) {
      // A retry finds no upload where the first try completed it and its answer was lost.
      const auto head = WEIR_TRY(request_for<s3::HeadObjectRequest>(location_));
      if (completed.error().kind != ErrorKind::not_found ||
          !client_->HeadObject(head).IsSuccess()) {
        return fail(completed.error());
      }
    }
    upload_.clear();
    return {};
  }

 private:
  Status upload_part() {
    if (upload_.empty()) {
      const auto start = WEIR_TRY(request_for<s3::CreateMultipartUploadRequest>(location_));
      upload_ =
          WEIR_TRY(answer("write", location_, client_->CreateMultipartUpload(start))).GetUploadId();
    }
    const int number = static_cast<int>(parts_.GetParts().size()) + 1;
    auto request = WEIR_TRY(request_for<s3::UploadPartRequest>(location_));
    attach(request.WithUploadId(upload_).WithPartNumber(number), pending_);
    const auto part = WEIR_TRY(answer("write", location_, client_->UploadPart(request)));
    parts_.AddParts(s3::CompletedPart().WithPartNumber(number).WithETag(part.GetETag()));
    pending_.clear();
    return {};
  }

  Client client_;
  std::string location_;
  std::string pending_;
  std::string upload_;
  s3::CompletedMultipartUpload parts_;
};

class S3Store final : public ObjectStore {
 public:
  explicit S3Store(Client client) : client_(std::move(client)) {}

  Result<std::string> read(const std::string& location) override { return get(location, ""); }

  Result<std::string> read_range(const std::string& location, int64_t offset,
                                 int64_t size) override {
    if (size == 0) return "";
    return get(location, fmt("bytes={}-{}", offset, offset + size - 1));
  }

  Result<std::optional<int64_t>> size_of(const std::string& location) override {
    const auto request = WEIR_TRY(request_for<s3::HeadObjectRequest>(location));
    const auto head = answer("inspect", location, client_->HeadObject(request));
    if (head) return head->GetContentLength();
    if (head.error().kind == ErrorKind::not_found) return std::nullopt;
    return fail(head.error());
  }

  Result<std::vector<ObjectInfo>> list(const std::string& folder) override {
    const auto [bucket, key] = WEIR_TRY(object_at(folder));
    s3::ListObjectsV2Request request;
    request.WithBucket(bucket).SetPrefix(key.empty() ? "" : key + "/");
    std::vector<ObjectInfo> objects;
    for (bool more = true; more;) {
      const auto page = WEIR_TRY(answer("list", folder, client_->ListObjectsV2(request)));
      for (const s3::Object& object : page.GetContents()) {
        if (object.GetKey().ends_with('/')) continue;  // A console's marker for a folder.
        objects.push_back({fmt("s3://{}/{}", bucket, object.GetKey()), object.GetSize(),
                           object.GetLastModified().Millis()});
      }
      request.SetContinuationToken(page.GetNextContinuationToken());
      more = page.GetIsTruncated();
    }
    std::ranges::sort(objects, {}, &ObjectInfo::location);
    return objects;
  }

  Result<std::unique_ptr<ObjectWriter>> create(const std::string& location) override {
    return std::make_unique<S3Writer>(client_, location);
  }

  Status put(const std::string& location, std::string_view bytes) override {
    return put_object(client_, location, bytes);
  }

  Result<bool> put_if_absent(const std::string& location, std::string_view bytes) override {
    auto request = WEIR_TRY(request_for<s3::PutObjectRequest>(location));
    attach(request.WithIfNoneMatch("*"), bytes);
    const auto outcome = client_->PutObject(request);
    if (outcome.IsSuccess()) return true;
    const auto& error = outcome.GetError();
    if (error.GetResponseCode() == Aws::Http::HttpResponseCode::PRECONDITION_FAILED) return false;
    Error failure = s3_failure("write", location, error).error();
    if (may_have_applied(error)) failure.kind = ErrorKind::outcome_unknown;
    return fail(failure);
  }

  Status remove(const std::string& location) override {
    const auto request = WEIR_TRY(request_for<s3::DeleteObjectRequest>(location));
    const auto removed = answer("remove", location, client_->DeleteObject(request));
    if (!removed && removed.error().kind != ErrorKind::not_found) return fail(removed.error());
    return {};
  }

  Status tidy(const std::string& folder, std::string_view name_part) override {
    if (name_part.empty()) return {};
    const auto [bucket, key] = WEIR_TRY(object_at(folder));
    s3::ListMultipartUploadsRequest request;
    const auto page = WEIR_TRY(
        answer("list uploads in", folder,
               client_->ListMultipartUploads(request.WithBucket(bucket).WithPrefix(key + "/"))));
    for (const s3::MultipartUpload& upload : page.GetUploads()) {
      if (!upload.GetKey().contains(name_part)) continue;
      abort_upload(client_, fmt("s3://{}/{}", bucket, upload.GetKey()), upload.GetUploadId());
    }
    return {};
  }

 private:
  Result<std::string> get(const std::string& location, const std::string& range) {
    auto request = WEIR_TRY(request_for<s3::GetObjectRequest>(location));
    if (!range.empty()) request.SetRange(range);
    const auto object = WEIR_TRY(answer("read", location, client_->GetObject(request)));
    std::ostringstream bytes;
    bytes << object.GetBody().rdbuf();
    return std::move(bytes).str();
  }

  Client client_;
};

}  // namespace

std::shared_ptr<ObjectStore> make_s3_store(const S3Options& options) {
  return std::make_shared<S3Store>(make_s3_client(options));
}

}  // namespace weir::storage
