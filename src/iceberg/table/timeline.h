#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/row_changes.h"

// Decides the versions of one key in a history. Pure.
namespace weir::iceberg {

struct Period {
  int64_t from = 0;
  std::optional<int64_t> to;  // Nothing while the version is current.

  bool operator==(const Period&) const = default;
};

/// A version that the table has.
struct StoredVersion {
  Int128 order = 0;
  RowKey content;
  Period period;
};

/// A row of the load.
struct Arrival {
  RowEvent event = RowEvent::upsert;
  Int128 order = 0;
  RowKey content;
};

struct Version {
  Period period;
  /// Its values are those of `arrival` where that is an upsert. Otherwise they are those of
  /// `stored`, with the sequence of `arrival` if there is one.
  std::optional<size_t> arrival;
  std::optional<size_t> stored;
  std::optional<size_t> replaces;  // The stored version that it takes the place of.
};

/// All the versions that the key is to have, oldest first. `stored` is sorted by period. Without
/// `run_time`, an order is also a time. With it, a new version starts then, or as much earlier as
/// it takes to start before the next one. Of two upserts with one order, an arrival wins.
std::vector<Version> plan_versions(std::span<const StoredVersion> stored,
                                   std::span<const Arrival> arrivals,
                                   std::optional<int64_t> run_time);

}  // namespace weir::iceberg
