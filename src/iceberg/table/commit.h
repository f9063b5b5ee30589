#pragma once

#include <functional>
#include <optional>

#include "base/cancellation.h"
#include "iceberg/catalog/catalog.h"

namespace weir::iceberg {

struct CommitSteps {
  /// The change to try on top of `base`. Called before each attempt, so it is also the place to
  /// save an intent; an error ends the commit.
  std::function<Result<TableChange>(const Table& base)> prepare;
  /// Whether `table` shows that an attempt has been applied.
  std::function<bool(const TableMetadata& table)> has_landed;
};

/// Commits, starting again from the table's new state whenever another writer was faster.
///
/// Fails with `outcome_unknown` where an attempt may have landed, or may yet. After any other
/// error none has, and none will.
Result<Table> commit_with_retries(Catalog& catalog, Table base, const CommitSteps& steps,
                                  const Cancellation& cancellation);

/// What became of an attempt to commit `snapshot` on top of `parent`.
enum class Fate {
  landed,
  lost,         // Another snapshot took its place, so it can never land.
  pending,      // Absent, but it could still land.
  untraceable,  // The history that would tell has been expired.
};

Fate fate_of(const TableMetadata& table, SnapshotId snapshot, std::optional<SnapshotId> parent);

}  // namespace weir::iceberg
