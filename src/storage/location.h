#pragma once

#include <optional>
#include <string>
#include <string_view>

// A location is a URI whose path is literal: nothing in it is ever percent-decoded.
namespace weir::storage {

/// One spelling for equal locations: `s3a://` and `s3n://` become `s3://`, a path or `file:/`
/// becomes `file:///`, and trailing slashes go.
std::string normalize(std::string_view location);

/// Whether `location` lies beneath `folder`, with no `..` that could lead out again.
bool is_under(std::string_view location, std::string_view folder);

/// Whether the two are equal or one lies beneath the other.
bool overlaps(std::string_view a, std::string_view b);

/// The path of a location on this machine; nothing for any other.
std::optional<std::string> local_path(std::string_view location);

struct BucketAndKey {
  std::string bucket;
  std::string key;
};

/// Nothing unless the location is in S3.
std::optional<BucketAndKey> s3_object(std::string_view location);

}  // namespace weir::storage
