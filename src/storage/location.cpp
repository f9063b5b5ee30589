#include "storage/location.h"

#include "base/text.h"
#include "storage/store_kind.h"

namespace weir::storage {

std::string normalize(std::string_view location) {
  location = without_trailing(location, '/');
  if (location.starts_with('/')) return fmt("file://{}", location);
  if (location.starts_with("file:/") && !location.starts_with("file://")) {
    return fmt("file://{}", location.substr(5));
  }
  const StoreKind* kind = kind_of(location);
  if (kind == nullptr) return std::string(location);
  return kind->schemes.front() + std::string(location.substr(location.find("://")));
}

bool is_under(std::string_view location, std::string_view folder) {
  const std::string inner = normalize(location) + "/";
  const std::string outer = normalize(folder) + "/";
  return inner.size() > outer.size() && inner.starts_with(outer) &&
         inner.find("/../", outer.size() - 1) == std::string::npos;
}

bool overlaps(std::string_view a, std::string_view b) {
  return normalize(a) == normalize(b) || is_under(a, b) || is_under(b, a);
}

std::optional<std::string> local_path(std::string_view location) {
  const std::string normal = normalize(location);
  if (!normal.starts_with("file:///")) return std::nullopt;
  return normal.substr(7);
}

std::optional<BucketAndKey> bucket_and_key(std::string_view location) {
  const std::string normal = normalize(location);
  if (kind_of(normal) == nullptr) return std::nullopt;
  const size_t start = normal.find("://") + 3;
  const size_t slash = normal.find('/', start);
  return BucketAndKey{.scheme = normal.substr(0, start - 3),
                      .bucket = normal.substr(start, slash - start),
                      .key = slash == std::string::npos ? "" : normal.substr(slash + 1)};
}

}  // namespace weir::storage
