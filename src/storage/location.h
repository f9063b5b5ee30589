#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

// A location is a URI whose path is literal: nothing in it is ever percent-decoded.
namespace weir::storage {

/// One spelling for equal locations: a store's other schemes become its usual one, a path or
/// `file:/` becomes `file:///`, and trailing slashes go.
std::string normalize(std::string_view location);

/// Whether `location` lies beneath `folder`, with no `..` that could lead out again.
bool is_under(std::string_view location, std::string_view folder);

/// Whether the two are equal or one lies beneath the other.
bool overlaps(std::string_view a, std::string_view b);

/// The path of a location on this machine; nothing for any other.
std::optional<std::string> local_path(std::string_view location);

struct BucketAndKey {
  std::string scheme;
  std::string bucket;  // All that lies between the scheme and the path.
  std::string key;

  /// The bucket's own location, which is also its OpenLineage namespace.
  std::string root() const { return scheme + "://" + bucket; }
  /// The location of the bucket with that plain name, in the same account.
  std::string root_of(const std::string& name) const {
    return scheme + "://" + name + bucket.substr(std::min(bucket.find('@'), bucket.size()));
  }
};

/// Nothing unless the location is in a cloud's store.
std::optional<BucketAndKey> bucket_and_key(std::string_view location);

}  // namespace weir::storage
