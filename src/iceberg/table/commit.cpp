#include "iceberg/table/commit.h"

#include <algorithm>

#include "base/best_effort.h"
#include "base/text.h"

namespace weir::iceberg {
namespace {

constexpr int most_attempts = 40;

std::unexpected<Error> unknown(const Error& cause) {
  return fail(ErrorKind::outcome_unknown,
              "the commit may or may not have been applied: " + cause.message, cause.fix);
}

/// Presence proves success, but absence proves nothing while the request may be under way.
Result<Table> look_for_commit(Catalog& catalog, const CommitSteps& steps, const Error& cause) {
  for (const int64_t wait_ms : {0, 250, 750}) {
    WEIR_TRY(Cancellation::never().sleep(wait_ms));
    auto table = catalog.load();
    if (!table) break;
    if (*table && steps.has_landed((*table)->metadata)) return **std::move(table);
  }
  return unknown(cause);
}

}  // namespace

Result<Table> commit_with_retries(Catalog& catalog, Table base, const CommitSteps& steps,
                                  const Cancellation& cancellation) {
  for (int attempt = 1;; ++attempt) {
    if (base.metadata.format_version < 2) {
      return fail(
          ErrorKind::unsupported,
          fmt("the table has Iceberg format version {}, and Weir writes only versions 2 and 3",
              base.metadata.format_version));
    }
    WEIR_TRY(cancellation.check());
    const TableChange change = WEIR_TRY(steps.prepare(base));
    if (change.updates.empty()) return base;
    CommitOutcome outcome = catalog.commit(base, change);
    if (auto* committed = std::get_if<Committed>(&outcome)) return std::move(committed->table);
    if (const auto* open = std::get_if<Unknown>(&outcome))
      return look_for_commit(catalog, steps, open->reason);
    const Error& reason = std::get<Rejected>(outcome).reason;
    if (reason.kind != ErrorKind::conflict) return fail(reason);

    // The rival may be this very attempt, sent twice by a proxy or by the store's client.
    best_effort("wait before another commit",
                cancellation.sleep(random_positive() % (int64_t{10} << std::min(attempt, 6))));
    auto current = catalog.load();
    if (!current) return unknown(current.error());
    if (!*current) return fail(ErrorKind::not_found, "the table was removed during the commit");
    if (steps.has_landed((*current)->metadata)) return **std::move(current);
    if (attempt == most_attempts) {
      return fail(ErrorKind::unavailable, fmt("{}, {} times in a row", reason.message, attempt),
                  "Try again when fewer writers are at work on the table.");
    }
    base = **std::move(current);
  }
}

Fate fate_of(const TableMetadata& table, SnapshotId snapshot, std::optional<SnapshotId> parent) {
  const auto shows_it = [&](const Snapshot& other) {
    return other.id == snapshot || other.parent == snapshot;
  };
  if (std::ranges::any_of(table.snapshots, shows_it)) return Fate::landed;
  if (table.head() == parent) return Fate::pending;
  // Only a rival on the main branch took its place. One with no parent could be the first after an
  // overwrite, unless it has the first number.
  const bool replaced = std::ranges::any_of(table.ancestry(), [&](const Snapshot* other) {
    return other->parent == parent && (parent || other->sequence_number <= 1);
  });
  return replaced ? Fate::lost : Fate::untraceable;
}

}  // namespace weir::iceberg
