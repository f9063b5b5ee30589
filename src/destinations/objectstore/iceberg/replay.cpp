#include "destinations/objectstore/iceberg/replay.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "base/wording.h"
#include "destinations/objectstore/iceberg/run_stamp.h"
#include "pipeline/changes/row_editor.h"
#include "pipeline/run_store.h"

namespace weir::destinations {
namespace {

using iceberg::Snapshot;

bool is_operation(const Snapshot& snapshot, const char* name) {
  return snapshot.summary.contains("operation") && snapshot.summary.at("operation") == name;
}

bool only_adds(const Snapshot& snapshot) { return is_operation(snapshot, "append"); }

std::unexpected<Error> has_expired(const pipeline::Run& run) {
  return cannot_undo(
      run, "the snapshots from its time have expired",
      fmt("Remove its rows with `weir table delete {} --where`.", shell_word(run.pipeline)));
}

/// Fails unless the commit `later` would have been just the same without `own`, which is the run's.
Status check_independent(const TableSite& site, const OpenTable& table, const pipeline::Run& run,
                         const Snapshot& own, const Snapshot& later) {
  const auto stamped = stamped_run(site, table, later);
  if (!stamped) {
    if (only_adds(later) && only_adds(own)) return {};
    return cannot_undo(
        run, fmt("that could lose what another writer did in snapshot {}", later.id.value),
        fmt("Remove this run's rows with `weir table delete {} --where`.",
            shell_word(run.pipeline)));
  }
  const pipeline::Run other =
      pipeline::RunStore(site.context.database).get(stamped->id).value_or(*stamped);
  // A merge that inserted every row met none of the run's.
  const bool took_all =
      other.written.changes && other.written.changes->inserted ==
                                   other.counts.read + other.counts.added - other.counts.rejected;
  const bool appended = other.mode == spelling(pipeline::WriteMode::append);
  if (only_adds(later) && (appended || (only_adds(own) && took_all))) return {};
  return undo_later_first(run, other.id);
}

Result<std::vector<iceberg::ScanTask>> files_before(const OpenTable& table,
                                                    const pipeline::Run& run,
                                                    const Snapshot& snapshot) {
  const iceberg::TableMetadata& metadata = table.table.metadata;
  if (!snapshot.parent) return {};
  if (const Snapshot* parent = metadata.find_snapshot(*snapshot.parent))
    return iceberg::plan_scan(*table.store, metadata, parent);
  if (!only_adds(snapshot)) return has_expired(run);
  auto tasks = WEIR_TRY(iceberg::plan_scan(*table.store, metadata, &snapshot));
  std::erase_if(tasks, [&](const iceberg::ScanTask& task) {
    return task.sequence_number == snapshot.sequence_number;
  });
  return tasks;
}

}  // namespace

Result<std::vector<iceberg::ScanTask>> replay_without(const TableSite& site, const OpenTable& table,
                                                      const pipeline::Run& run) {
  const iceberg::TableMetadata& metadata = table.table.metadata;
  const Snapshot* own =
      metadata.find_snapshot({parse_integer(run.written.table.snapshot_id).value_or(0)});
  if (own == nullptr) return has_expired(run);
  // Going back, each undo on the way adds a run that the replay has to start before.
  std::set<std::string> left_out = {run.id};
  std::vector<const Snapshot*> replayed;
  const Snapshot* start = nullptr;
  for (const Snapshot* snapshot : metadata.ancestry()) {
    const auto stamped = stamped_run(site, table, *snapshot);
    if (const std::string undone = undone_run(site, *snapshot); !undone.empty()) {
      left_out.insert(undone);
    } else if (left_out.erase(snapshot == own ? run.id : stamped.value_or(pipeline::Run{}).id) ==
                   0 &&
               !is_operation(*snapshot, "replace")) {
      if (left_out.contains(run.id) || !only_adds(*snapshot))
        WEIR_TRY(check_independent(site, table, run, *own, *snapshot));
      replayed.push_back(snapshot);
    }
    if (!left_out.empty()) continue;
    start = snapshot;
    break;
  }
  if (start == nullptr) return has_expired(run);
  std::vector<iceberg::ScanTask> tasks = WEIR_TRY(files_before(table, run, *start));
  for (const Snapshot* snapshot : replayed | std::views::reverse) {
    WEIR_TRY(site.context.cancellation.check());
    for (iceberg::DataFile& file :
         WEIR_TRY(iceberg::files_added_by(*table.store, metadata, *snapshot)))
      tasks.push_back({std::move(file), {}, snapshot->sequence_number});
  }
  return tasks;
}

}  // namespace weir::destinations
