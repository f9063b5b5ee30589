#include "storage/stores.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "base/assert.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/wording.h"
#include "storage/azure/azure_store.h"
#include "storage/gcs/gcs_store.h"
#include "storage/s3/s3_store.h"
#include "storage/store_kind.h"

namespace weir::storage {

std::span<const StoreKind> store_kinds() {
  static const std::array kinds = {
      s3_store_kind(),
      azure_store_kind(),
      gcs_store_kind(),
  };
  return kinds;
}

namespace {

const StoreKind* kind_named(std::string_view provider) {
  const auto kind = std::ranges::find(store_kinds(), provider, &StoreKind::provider);
  return kind == store_kinds().end() ? nullptr : &*kind;
}

/// Holds vended credentials, and asks for new ones when half of their life is over.
class Renewer {
 public:
  using Ask = std::function<std::optional<VendedFields>()>;

  Renewer(Ask ask, VendedFields first) : ask_(std::move(ask)) { take(std::move(first)); }

  TextMap fields() {
    const std::scoped_lock lock(mutex_);
    // Where the catalog gives no new ones, the old ones serve for as long as they last.
    if (now_ms() >= renew_at_ms_) take(ask_().value_or(current_));
    return current_.fields;
  }

 private:
  void take(VendedFields vended) {
    current_ = std::move(vended);
    const int64_t life_ms = current_.expires_ms.value_or(now_ms() + 1'800'000) - now_ms();
    renew_at_ms_ = now_ms() + std::max<int64_t>(life_ms / 2, 200);
  }

  Ask ask_;
  std::mutex mutex_;
  VendedFields current_;
  int64_t renew_at_ms_ = 0;
};

}  // namespace

const StoreKind* kind_of(std::string_view location) {
  const size_t end = location.find("://");
  if (end == std::string_view::npos) return nullptr;
  for (const StoreKind& kind : store_kinds()) {
    if (std::ranges::contains(kind.schemes, location.substr(0, end))) return &kind;
  }
  return nullptr;
}

Result<std::shared_ptr<ObjectStore>> open_store(std::string_view location,
                                                const StoreCredentials& credentials) {
  if (local_path(location)) return make_local_store();
  const StoreKind* kind = kind_of(location);
  if (kind == nullptr) return fail(check_location(location).error());
  return kind->open(credentials);
}

Result<std::shared_ptr<ObjectStore>> open_vended_store(std::string_view location,
                                                       StoreCredentials credentials, Vend vend) {
  const StoreKind* kind = kind_of(location);
  if (kind == nullptr) return nullptr;
  const auto answer = vend();
  // An outage must not change whose credentials the table is written with.
  if (!answer && answer.error().kind == ErrorKind::unavailable) return fail(answer.error());
  const std::string bucket = bucket_and_key(location).value_or(BucketAndKey()).bucket;
  const auto first = kind->read_vended(answer.value_or(TextMap()), bucket);
  if (!first) return nullptr;

  TextMap fields = first->fields;
  // What the catalog says of its endpoint does not hold for one that the user chose.
  if (field_of(credentials.fields, "endpoint").empty()) {
    fields.insert(first->endpoint.begin(), first->endpoint.end());
  } else {
    fields["endpoint"] = credentials.fields["endpoint"];
  }
  credentials.fields = std::move(fields);
  const auto renewer = std::make_shared<Renewer>(
      [kind, bucket, vend = std::move(vend)] {
        return kind->read_vended(vend().value_or(TextMap()), bucket);
      },
      *first);
  credentials.renewed = [renewer] { return renewer->fields(); };
  return kind->open(credentials);
}

std::vector<std::string> providers() {
  std::vector<std::string> names;
  for (const StoreKind& kind : store_kinds()) names.push_back(kind.provider);
  return names;
}

std::string bucket_location(std::string_view provider, std::string_view bucket) {
  const StoreKind* kind = kind_named(provider);
  WEIR_ASSERT(kind != nullptr);
  return fmt("{}://{}", kind->schemes.front(), bucket);
}

Status check_bucket(std::string_view provider, std::string_view bucket) {
  const StoreKind* kind = kind_named(provider);
  return kind != nullptr ? kind->check_bucket(bucket) : check_bucket_name(bucket);
}

Status check_location(std::string_view location) {
  if (local_path(location)) return {};
  const auto object = bucket_and_key(location);
  if (object && !object->bucket.empty()) return kind_of(location)->check_bucket(object->bucket);
  return fail(ErrorKind::invalid, fmt("{} is not a store", in_quotes(location)),
              fmt("Use a folder, or a bucket's location that starts with {}.", cloud_schemes()));
}

bool is_kept_by_catalog(std::string_view location) {
  const auto object = bucket_and_key(location);
  if (!object) return false;
  const std::string& suffix = kind_of(location)->table_bucket_suffix;
  return !suffix.empty() && object->bucket.ends_with(suffix);
}

bool is_in_reach(std::string_view location, std::string_view home) {
  const auto theirs = bucket_and_key(location);
  const auto ours = bucket_and_key(home);
  if (!theirs || !ours || theirs->scheme != ours->scheme) return false;
  return is_kept_by_catalog(location) || (theirs->bucket == ours->bucket && !theirs->key.empty());
}

std::string versions_command(std::string_view location) {
  const StoreKind* kind = kind_of(location);
  WEIR_ASSERT(kind != nullptr);
  return kind->versions_command(*bucket_and_key(location));
}

std::string cloud_schemes() {
  std::vector<std::string> schemes;
  for (const StoreKind& kind : store_kinds()) schemes.push_back(kind.schemes.front() + "://");
  return listed(schemes, "or");
}

std::vector<SecretField> secret_fields() {
  std::vector<SecretField> fields;
  for (const StoreKind& kind : store_kinds()) fields.append_range(kind.secret_fields);
  return fields;
}

}  // namespace weir::storage
