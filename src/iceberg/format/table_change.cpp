#include "iceberg/format/table_change.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/clock.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "iceberg/format/metadata_json.h"

namespace weir::iceberg {
namespace {

bool holds(const Requirement& requirement, const TableMetadata& table) {
  return std::visit(
      Overloaded{
          [&](const AssertTableUuid& wanted) { return wanted.uuid == table.uuid; },
          [&](const AssertHead& wanted) { return wanted.snapshot == table.head(); },
          [&](const AssertCurrentSchema& wanted) { return wanted.id == table.current_schema_id; },
          [&](const AssertLastColumnId& wanted) { return wanted.id == table.last_column_id; }},
      requirement);
}

struct Applier {
  TableMetadata& table;
  std::optional<SnapshotId> added;

  void operator()(const UseNewSchema& update) {
    table.schemas.push_back(update.schema);
    table.current_schema_id = update.schema.id;
    table.last_column_id = std::max(table.last_column_id, update.schema.highest_field_id());
  }

  void operator()(const UseSchema& update) { table.current_schema_id = update.id; }

  void operator()(const AddSnapshot& update) {
    table.snapshots.push_back(update.snapshot);
    table.last_sequence_number = update.snapshot.sequence_number;
    table.last_updated_ms = std::max(table.last_updated_ms, update.snapshot.timestamp_ms);
    if (const auto& first = update.snapshot.first_row_id)
      table.next_row_id = *first + update.snapshot.added_rows;
    added = update.snapshot.id;
  }

  void operator()(const SetHead& update) {
    table.refs[main_branch] = {.snapshot = update.snapshot, .extra = update.retention};
    const int64_t since =
        added == update.snapshot ? table.snapshots.back().timestamp_ms : table.last_updated_ms;
    table.snapshot_log.push_back({since, update.snapshot});
  }

  void operator()(const RemoveSnapshots& update) {
    const std::set<SnapshotId> gone(update.snapshots.begin(), update.snapshots.end());
    std::erase_if(table.snapshots,
                  [&](const Snapshot& snapshot) { return gone.contains(snapshot.id); });
    // The log must have no gaps, or a time in one would be answered with the wrong snapshot.
    auto& log = table.snapshot_log;
    const auto last_gone = std::ranges::find_if(
        log | std::views::reverse,
        [&](const SnapshotLogEntry& entry) { return gone.contains(entry.snapshot); });
    log.erase(log.begin(), last_gone.base());
    prune_statistics(table);
  }

  void operator()(const UpgradeFormat& update) {
    table.format_version = std::max(table.format_version, update.version);
  }

  void operator()(const SetProperties& update) {
    for (const auto& [key, value] : update.properties) table.properties[key] = value;
  }
};

}  // namespace

void TableChange::append(const TableChange& other) {
  requirements.append_range(other.requirements);
  updates.append_range(other.updates);
}

SetHead move_head(const TableMetadata& base, SnapshotId snapshot) {
  return {snapshot, base.head() ? base.refs.at(main_branch).extra : ""};
}

Result<TableMetadata> apply_change(TableMetadata base, const std::string& base_location,
                                   const TableChange& change) {
  for (const Requirement& requirement : change.requirements) {
    if (!holds(requirement, base))
      return fail(ErrorKind::conflict, "another writer changed the table");
  }
  if (!base_location.empty()) base.metadata_log.push_back({base.last_updated_ms, base_location});
  // Never backwards, whatever this machine's clock says: Java refuses such a table.
  base.last_updated_ms = std::max(base.last_updated_ms, now_ms());
  Applier applier{.table = base};
  for (const Update& update : change.updates) std::visit(applier, update);
  for (const auto& [name, ref] : base.refs) {
    if (base.find_snapshot(ref.snapshot) != nullptr) continue;
    return fail(ErrorKind::invalid,
                fmt("the change would leave the {} {} without its snapshot", ref.type, name));
  }

  const int64_t kept =
      std::max<int64_t>(1, base.number_property("write.metadata.previous-versions-max", 100));
  if (std::ssize(base.metadata_log) > kept) {
    base.metadata_log.erase(base.metadata_log.begin(), base.metadata_log.end() - kept);
  }
  return base;
}

}  // namespace weir::iceberg
