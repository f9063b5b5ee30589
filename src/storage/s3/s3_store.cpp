#include "storage/s3/s3_store.h"

#include <aws/s3/model/CopyObjectRequest.h>
#include <aws/s3/model/DeleteObjectRequest.h>
#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/ListMultipartUploadsRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>

#include <mutex>
#include <set>
#include <sstream>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "base/wording.h"
#include "storage/location.h"
#include "storage/s3/s3_client.h"

namespace weir::storage {
namespace {

/// The buckets that this process has seen refuse to replace an object.
class TrustedBuckets {
 public:
  bool contains(const std::string& bucket) {
    const std::scoped_lock lock(mutex_);
    return buckets_.contains(bucket);
  }
  void add(const std::string& bucket) {
    const std::scoped_lock lock(mutex_);
    buckets_.insert(bucket);
  }

 private:
  std::mutex mutex_;
  std::set<std::string> buckets_;
};

class S3Store final : public ObjectStore {
 public:
  S3Store(Client client, std::string endpoint)
      : client_(std::move(client)), endpoint_(std::move(endpoint)) {}

  Result<std::string> read(const std::string& location) override {
    return WEIR_TRY(get(location, "")).bytes;
  }

  Result<std::string> read_range(const std::string& location, int64_t offset,
                                 int64_t size) override {
    return WEIR_TRY(get_range(location, offset, size)).bytes;
  }

  Result<std::string> read_version(const ObjectInfo& object, int64_t offset,
                                   int64_t size) override {
    Content content = WEIR_TRY(get_range(object.location, offset, size));
    // Every answer names its version, also from a store that would ignore If-Match.
    if (size > 0 && content.version != object.version) return was_replaced(object.location);
    return std::move(content.bytes);
  }

  Result<std::optional<ObjectInfo>> inspect(const std::string& location) override {
    const auto request = WEIR_TRY(request_for<s3::HeadObjectRequest>(location));
    const auto head = answer("inspect", location, client_->HeadObject(request));
    if (head) {
      return ObjectInfo{normalize(location), head->GetContentLength(),
                        head->GetLastModified().Millis(), version_in(head->GetETag())};
    }
    if (head.error().kind == ErrorKind::not_found) return std::nullopt;
    return fail(head.error());
  }

  Result<std::vector<ObjectInfo>> list(const std::string& folder) override {
    const auto [scheme, bucket, key] = WEIR_TRY(object_at(folder));
    s3::ListObjectsV2Request request;
    request.WithBucket(bucket).SetPrefix(key.empty() ? "" : key + "/");
    std::vector<ObjectInfo> objects;
    for (bool more = true; more;) {
      const auto page = WEIR_TRY(answer("list", folder, client_->ListObjectsV2(request)));
      for (const s3::Object& object : page.GetContents()) {
        if (object.GetKey().ends_with('/')) continue;  // A console's marker for a folder.
        objects.push_back({fmt("s3://{}/{}", bucket, object.GetKey()), object.GetSize(),
                           object.GetLastModified().Millis(), version_in(object.GetETag())});
      }
      more = page.GetIsTruncated();
      if (more && page.GetNextContinuationToken().empty()) {
        return fail(ErrorKind::unsupported,
                    fmt("cannot list all of {}: the store gave no token for the next page", folder),
                    "Use a store, or a version of it, that has ListObjectsV2.");
      }
      request.SetContinuationToken(page.GetNextContinuationToken());
    }
    std::ranges::sort(objects, {}, &ObjectInfo::location);
    return objects;
  }

  Result<std::unique_ptr<ObjectWriter>> create(const std::string& location) override {
    return make_s3_writer(client_, location);
  }

  Status put(const std::string& location, std::string_view bytes) override {
    return put_object(client_, location, bytes);
  }

  Result<bool> put_if_absent(const std::string& location, std::string_view bytes) override {
    return put_object_if_absent(client_, location, bytes);
  }

  Status check_put_if_absent(const std::string& existing) override {
    static TrustedBuckets trusted;
    const std::string bucket = fmt("{}/{}", endpoint_, WEIR_TRY(object_at(existing)).bucket);
    if (endpoint_.empty() || trusted.contains(bucket)) return {};
    const Result<bool> replaced = put_if_absent(existing, WEIR_TRY(read(existing)));
    // Whatever became of the request, the object has the bytes that it had.
    if (!replaced && replaced.error().kind != ErrorKind::unsupported)
      return fail(ErrorKind::unavailable, replaced.error().message, replaced.error().fix);
    if (replaced.value_or(true)) {
      return fail(
          ErrorKind::unsupported,
          fmt("the store that holds {} does not honour If-None-Match, so one commit could "
              "silently replace another",
              parent_folder(parent_folder(existing))),
          "Commit through a catalog, with catalogMode rest, or use a store or a version of it "
          "that has conditional writes.");
    }
    trusted.add(bucket);
    return {};
  }

  Status move(const std::string& from, const std::string& to,
              const Cancellation& cancellation) override {
    constexpr int64_t largest_copy = 5'000'000'000;  // Of one request.
    WEIR_TRY(cancellation.check());
    if (WEIR_TRY(size_of(from)) > largest_copy) return ObjectStore::move(from, to, cancellation);
    const BucketAndKey source = WEIR_TRY(object_at(from));
    auto request = WEIR_TRY(request_for<s3::CopyObjectRequest>(to));
    request.SetCopySource(source.bucket + "/" + source.key);  // The SDK encodes it.
    WEIR_TRY(answer("copy", from, client_->CopyObject(request)));
    return remove(from);
  }

  Status remove(const std::string& location) override {
    const auto request = WEIR_TRY(request_for<s3::DeleteObjectRequest>(location));
    const auto removed = answer("remove", location, client_->DeleteObject(request));
    if (!removed && removed.error().kind != ErrorKind::not_found) return fail(removed.error());
    return {};
  }

  Status tidy(const std::string& folder, std::string_view name_part) override {
    if (name_part.empty()) return {};
    const auto [scheme, bucket, key] = WEIR_TRY(object_at(folder));
    s3::ListMultipartUploadsRequest request;
    request.WithBucket(bucket).SetPrefix(key + "/");
    for (bool more = true; more;) {
      const auto page =
          WEIR_TRY(answer("list uploads in", folder, client_->ListMultipartUploads(request)));
      for (const s3::MultipartUpload& upload : page.GetUploads()) {
        if (!upload.GetKey().contains(name_part)) continue;
        abort_upload(client_, fmt("s3://{}/{}", bucket, upload.GetKey()), upload.GetUploadId());
      }
      more = page.GetIsTruncated() && !page.GetNextKeyMarker().empty();
      request.WithKeyMarker(page.GetNextKeyMarker())
          .SetUploadIdMarker(page.GetNextUploadIdMarker());
    }
    return {};
  }

 private:
  struct Content {
    std::string bytes;
    std::string version;
    bool is_part = false;
  };

  /// Some servers leave the quotes out of an ETag in their listings.
  static std::string version_in(const std::string& etag) { return replace_all(etag, "\"", ""); }

  Result<Content> get_range(const std::string& location, int64_t offset, int64_t size) {
    if (size == 0) return Content();
    Content content = WEIR_TRY(get(location, fmt("bytes={}-{}", offset, offset + size - 1)));
    // HTTP lets a server answer with the whole object.
    if (!content.is_part) {
      content.bytes = content.bytes.substr(
          std::min(static_cast<size_t>(offset), content.bytes.size()), static_cast<size_t>(size));
    }
    return content;
  }

  Result<Content> get(const std::string& location, const std::string& range) {
    auto request = WEIR_TRY(request_for<s3::GetObjectRequest>(location));
    if (!range.empty()) request.SetRange(range);
    const auto object = WEIR_TRY(answer("read", location, client_->GetObject(request)));
    std::ostringstream bytes;
    bytes << object.GetBody().rdbuf();
    return Content{std::move(bytes).str(), version_in(object.GetETag()),
                   !object.GetContentRange().empty()};
  }

  Client client_;
  std::string endpoint_;
};

Result<std::shared_ptr<ObjectStore>> open_s3(const StoreCredentials& credentials) {
  if (!credentials.secret.empty())
    WEIR_TRY(require_fields(credentials, {"accessKey", "secretKey"}));
  return std::make_shared<S3Store>(make_s3_client(credentials), endpoint_for(credentials));
}

std::optional<VendedFields> read_vended_keys(TextMap properties, const std::string& /*bucket*/) {
  if (properties["s3.access-key-id"].empty()) return std::nullopt;
  const auto either = [&](const char* key, const char* other) {
    return properties[key].empty() ? properties[other] : properties[key];
  };
  const bool is_virtual = equal_ignoring_case(properties["s3.path-style-access"], "false");
  return VendedFields{
      {{"accessKey", properties["s3.access-key-id"]},
       {"secretKey", properties["s3.secret-access-key"]},
       {"sessionToken", properties["s3.session-token"]},
       {"region", either("client.region", "s3.region")}},
      {{"endpoint", properties["s3.endpoint"]}, {"addressingStyle", is_virtual ? "virtual" : ""}},
      parse_integer(either("s3.session-token-expires-at-ms", "expires-at-ms"))};
}

}  // namespace

StoreKind s3_store_kind() {
  return {.provider = "s3",
          .schemes = {"s3", "s3a", "s3n"},
          .secret_fields = {{"accessKey", "accessKeyId AWS_ACCESS_KEY AWS_ACCESS_KEY_ID"},
                            {"secretKey", "secretAccessKey AWS_SECRET_KEY AWS_SECRET_ACCESS_KEY"},
                            {"sessionToken", "AWS_SESSION_TOKEN", "", "accessKey"},
                            {"region", "AWS_REGION"},
                            {"endpoint", "endpointUrl AWS_ENDPOINT_URL"},
                            {"addressingStyle"}},
          .table_bucket_suffix = "--table-s3",
          .check_bucket = check_bucket_name,
          .read_vended = read_vended_keys,
          .open = open_s3,
          .versions_command = [](const BucketAndKey& prefix) {
            return fmt("aws s3api list-object-versions --bucket {} --prefix {}", prefix.bucket,
                       shell_word(prefix.key));
          }};
}

}  // namespace weir::storage
