#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancellation.h"
#include "base/result.h"

namespace weir::storage {

struct ObjectInfo {
  std::string location;  // Normalized.
  int64_t size = 0;
  int64_t modified_ms = 0;
  /// Differs whenever the content does. It is the same from `list` and from `inspect`.
  std::string version;
};

/// A new object being written. Destroying it before `finish` leaves nothing behind.
class ObjectWriter {
 public:
  virtual ~ObjectWriter() = default;
  virtual Status write(std::string_view bytes) = 0;
  /// Returns once the object is durable.
  virtual Status finish() = 0;
};

/// Where tables' files are kept. Safe to share between threads. Reading a missing object fails
/// with `not_found`; a write that returns has been made durable.
class ObjectStore {
 public:
  virtual ~ObjectStore() = default;

  virtual Result<std::string> read(const std::string& location) = 0;

  /// Shorter than `size` where the object ends first. Requires `offset` to be inside it.
  virtual Result<std::string> read_range(const std::string& location, int64_t offset,
                                         int64_t size) = 0;

  /// The same, but it fails with `conflict` where the object is no longer `object.version`.
  virtual Result<std::string> read_version(const ObjectInfo& object, int64_t offset, int64_t size);

  /// These two give nothing where the object does not exist.
  virtual Result<std::optional<ObjectInfo>> inspect(const std::string& location) = 0;
  Result<std::optional<int64_t>> size_of(const std::string& location);

  /// Every object beneath `folder`, at any depth, sorted by location.
  virtual Result<std::vector<ObjectInfo>> list(const std::string& folder) = 0;

  /// The same, where only the locations matter, and not their order. A local folder tells them
  /// sooner.
  virtual Result<std::vector<std::string>> locations(const std::string& folder);

  /// Requires a name that nobody else uses.
  virtual Result<std::unique_ptr<ObjectWriter>> create(const std::string& location) = 0;

  /// Replaces the object in one step.
  virtual Status put(const std::string& location, std::string_view bytes) = 0;

  /// Of several callers exactly one gets true. False can also answer a retry of our own write, and
  /// after `outcome_unknown` the object may exist or yet appear.
  virtual Result<bool> put_if_absent(const std::string& location, std::string_view bytes) = 0;

  /// Fails where `put_if_absent` would replace an object. It may try that on `existing`, which must
  /// never change, with the bytes that it has.
  virtual Status check_put_if_absent(const std::string& /*existing*/) { return {}; }

  /// Gives an object that no longer changes another name, replacing whatever has that name. A crash
  /// may leave both.
  virtual Status move(const std::string& from, const std::string& to,
                      const Cancellation& cancellation);

  /// Succeeds where the object is already gone.
  virtual Status remove(const std::string& location) = 0;

  /// Clears away what killed writers left beneath `folder` that `list` does not show: unfinished
  /// uploads whose key contains `name_part`, and empty folders.
  virtual Status tidy(const std::string& folder, std::string_view name_part) = 0;
};

/// The error of `read_version`.
std::unexpected<Error> was_replaced(const std::string& location);

/// Copies an object that never changes to a new one, a piece at a time.
Status copy_object(ObjectStore& from, const std::string& source, ObjectStore& to,
                   const std::string& target, const Cancellation& cancellation);

/// Writes one version of an object to a new file, and says which. Fails with `conflict` where the
/// object was replaced meanwhile.
Result<ObjectInfo> download(ObjectStore& store, const std::string& location,
                            const std::string& path, const Cancellation& cancellation);

}  // namespace weir::storage
