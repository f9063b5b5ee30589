#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "taps/api/api_block.h"

namespace weir::taps {

/// Tells which of a list's records are new. Pure.
///
/// A run asks for the records from `since` on: the highest value so far, less the look-back. Some
/// of those have been loaded, so the state holds a digest of each loaded record from there on:
/// `{"value": highest, "since": value, "seen": [[value, digests], …]}`. With only a `value`, every
/// record from that value on is new.
class Window {
 public:
  /// `resource` must outlive this. `state` is null before the first run.
  Window(const Resource& resource, const Json& state);

  /// Null for the beginning.
  const Json& since() const { return since_; }

  /// Whether the record is new. Without a cursor, only a repeat within this run is not.
  Result<bool> admit(const Json& record);

  /// For the next run. Null where there is nothing to remember.
  Result<Json> state();

 private:
  Result<std::string> identity_of(const Json& record, const Json& value);
  Status forget_old();

  const Resource& resource_;
  Json since_;
  Json next_since_;
  Json highest_;
  std::map<std::string, std::string> seen_;       // The digests, joined, by their records' value.
  std::unordered_set<uint64_t> known_;            // The same, and those of this run.
  std::unordered_map<uint64_t, int64_t> copies_;  // Of records without a key, in this run.
  size_t forget_at_ = 1024;
};

/// Orders two values of a cursor: as numbers, as times, or else as texts.
int compare_positions(const std::string& a, const std::string& b);

/// A number less `amount`, or a time less that many seconds, written as `value` is.
Result<Json> stepped_back(const Json& value, int64_t amount);

}  // namespace weir::taps
