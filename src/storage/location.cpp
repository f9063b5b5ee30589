#include "storage/location.h"

#include "base/text.h"

namespace weir::storage {

std::string normalize(std::string_view location) {
  location = without_trailing(location, '/');
  if (location.starts_with("s3a://") || location.starts_with("s3n://")) {
    return fmt("s3{}", location.substr(3));
  }
  if (location.starts_with('/')) return fmt("file://{}", location);
  if (location.starts_with("file:/") && !location.starts_with("file://")) {
    return fmt("file://{}", location.substr(5));
  }
  return std::string(location);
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

std::optional<BucketAndKey> s3_object(std::string_view location) {
  const std::string normal = normalize(location);
  if (!normal.starts_with("s3://")) return std::nullopt;
  const size_t slash = normal.find('/', 5);
  if (slash == std::string::npos) return BucketAndKey{.bucket = normal.substr(5)};
  return BucketAndKey{.bucket = normal.substr(5, slash - 5), .key = normal.substr(slash + 1)};
}

}  // namespace weir::storage
