#include "iceberg/table/snapshot_builder.h"

#include <algorithm>
#include <ranges>

#include <map>
#include "base/clock.h"
#include "base/text.h"
#include "iceberg/format/replaced_fields.h"
#include "iceberg/table/evolution.h"
#include "iceberg/table/scan.h"
#include "iceberg/table/snapshot_summary.h"

namespace weir::iceberg {
namespace {

constexpr size_t entries_per_manifest = 5000;

/// Manifests with fewer entries than this are merged once there are enough of them.
constexpr int64_t small_manifest_entries = 1000;

/// The live entries of a manifest that is being rewritten. They state their own sequence numbers,
/// or deletes that applied to them would no longer.
Result<std::vector<ManifestEntry>> as_existing(storage::ObjectStore& store,
                                               const TableMetadata& table,
                                               const ManifestFile& manifest) {
  std::vector<ManifestEntry> entries = WEIR_TRY(read_manifest(store, table, manifest));
  std::erase_if(entries, std::not_fn(&ManifestEntry::is_live));
  for (ManifestEntry& entry : entries) entry.status = EntryStatus::existing;
  return entries;
}

/// Each manifest that has no ids yet takes enough for all of its live rows.
void give_row_ids(int64_t first, std::vector<ManifestFile>& manifests, Snapshot& snapshot) {
  snapshot.first_row_id = first;
  for (ManifestFile& manifest : manifests) {
    if (manifest.holds_deletes || manifest.first_row_id) continue;
    manifest.first_row_id = first + snapshot.added_rows;
    snapshot.added_rows += manifest.rows[0] + manifest.rows[1];
  }
}

}  // namespace

SnapshotBuilder::SnapshotBuilder(storage::ObjectStore& store, const TableMetadata& base,
                                 SnapshotPlan plan)
    : store_(store),
      plan_(std::move(plan)),
      uuid_(base.uuid),
      format_version_(base.format_version),
      base_schema_id_(base.current_schema_id),
      base_last_column_id_(base.last_column_id) {}

Result<bool> SnapshotBuilder::needs_schema(const TableMetadata& current) const {
  if (current.uuid != uuid_)
    return fail(ErrorKind::conflict, "another table has taken this one's place");
  if (current.format_version != format_version_)
    return fail(ErrorKind::conflict, "another writer upgraded the table at the same time");
  if (plan_.schema.id == base_schema_id_) {
    const ReplacedFields replaced(current);
    for (const Field& field : plan_.schema.fields) {
      const Field* now =
          replaced.empty() ? nullptr : replaced.counterpart(current.schema(), field.id);
      if (now != nullptr && now->id != field.id)
        return fail(ErrorKind::conflict, fmt("column {} was retyped at the same time", now->name));
    }
    return false;
  }
  // A rival that made the very same change has left the files' ids their meaning.
  if (current.schema().fields == plan_.schema.fields) return false;
  // The new columns' ids, which are in the files, may since have been given to others.
  const Schema* same_id = current.find_schema(plan_.schema.id);
  if (current.current_schema_id != base_schema_id_ ||
      current.last_column_id != base_last_column_id_ ||
      (same_id != nullptr && same_id->fields != plan_.schema.fields)) {
    return fail(ErrorKind::conflict, "another writer changed the table's columns at the same time");
  }
  return true;
}

Result<TableChange> SnapshotBuilder::build(const TableMetadata& current) {
  superseded_.append_range(std::exchange(this_attempt_, {}));
  TableChange change{.requirements = {AssertTableUuid{current.uuid}, AssertHead{current.head()}}};
  std::optional<TableMetadata> evolved;
  if (WEIR_TRY(needs_schema(current))) {
    change.append(change_schema(current, plan_.schema));
    evolved = WEIR_TRY(apply_change(current, "", change));
  }
  const TableMetadata& table = evolved ? *evolved : current;

  if (!added_manifests_) {
    // A manifest holds data files or delete files, never both, and all are of one spec.
    std::map<std::pair<bool, int32_t>, std::vector<ManifestEntry>> groups;
    for (const DataFile& file : plan_.added)
      groups[{file.content != FileContent::data, file.spec_id}].push_back(
          {.snapshot = plan_.id, .file = file});
    std::vector<ManifestFile> written;
    for (auto& entries : groups | std::views::values)
      written.append_range(WEIR_TRY(write_manifests(table, std::move(entries))));
    added_manifests_ = std::move(written);
    this_attempt_.clear();
  }
  std::vector<DataFile> removed;
  std::vector<ManifestFile> manifests = WEIR_TRY(carry_over(table, removed));
  WEIR_TRY(merge_small_manifests(table, manifests));
  // Last, so that readers meet rows in the order loaded.
  manifests.append_range(*added_manifests_);

  Snapshot snapshot{.id = plan_.id,
                    .parent = current.head(),
                    .sequence_number = current.last_sequence_number + 1,
                    .timestamp_ms = std::max(now_ms(), current.last_updated_ms + 1),
                    .manifest_list = fmt("{}/snap-{}-{}-{}.avro", table.metadata_folder(),
                                         plan_.id.value, ++attempts_, plan_.write_id),
                    .summary = summarize(current.current_snapshot(), plan_.added, removed),
                    .schema_id = table.current_schema_id};
  const bool only_adds = removed.empty() && !snapshot.summary.contains("added-delete-files");
  snapshot.summary["operation"] =
      only_adds && plan_.operation == "overwrite" ? "append" : plan_.operation;
  snapshot.summary.insert(plan_.summary.begin(), plan_.summary.end());
  if (table.format_version >= 3) give_row_ids(table.next_row_id, manifests, snapshot);
  this_attempt_.push_back(snapshot.manifest_list);
  WEIR_TRY(store_.put(snapshot.manifest_list, encode_manifest_list(manifests, snapshot)));

  change.updates.emplace_back(AddSnapshot{std::move(snapshot)});
  change.updates.emplace_back(move_head(current, plan_.id));
  return change;
}

Result<std::vector<ManifestFile>> SnapshotBuilder::carry_over(const TableMetadata& table,
                                                              std::vector<DataFile>& removed) {
  std::vector<ManifestFile> manifests;
  if (table.current_snapshot() == nullptr) return manifests;
  for (ManifestFile& manifest : WEIR_TRY(read_manifest_list(store_, *table.current_snapshot()))) {
    if (!manifest.may_have_live_files()) continue;
    // A list of version 2 needs the counts and summaries that one of version 1 could leave out.
    const bool is_complete =
        manifest.has_counts &&
        (!manifest.partitions.empty() || table.find_spec(manifest.spec_id) == nullptr ||
         table.find_spec(manifest.spec_id)->fields.empty());
    std::vector<ManifestEntry> entries;
    if (plan_.removes || plan_.forgets_removed || !is_complete)
      entries = WEIR_TRY(as_existing(store_, table, manifest));
    const size_t removed_before = removed.size();
    for (ManifestEntry& entry : entries) {
      if (!plan_.removes || !plan_.removes(entry.file)) continue;
      entry.status = EntryStatus::deleted;
      entry.snapshot = plan_.id;
      removed.push_back(entry.file);
    }
    if (plan_.forgets_removed) std::erase_if(entries, std::not_fn(&ManifestEntry::is_live));
    if (is_complete && removed.size() == removed_before && !plan_.forgets_removed) {
      manifests.push_back(std::move(manifest));
    } else {
      manifests.append_range(WEIR_TRY(write_manifests(table, std::move(entries))));
    }
  }
  return manifests;
}

Status SnapshotBuilder::merge_small_manifests(const TableMetadata& table,
                                              std::vector<ManifestFile>& manifests) {
  const auto is_small = [&](const ManifestFile& manifest) {
    return !manifest.holds_deletes && manifest.spec_id == table.default_spec_id &&
           manifest.added_by != plan_.id &&
           manifest.files[0] + manifest.files[1] < small_manifest_entries;
  };
  if (!table.flag_property("commit.manifest-merge.enabled", true) ||
      std::ranges::count_if(manifests, is_small) <
          std::max<int64_t>(2, table.number_property("commit.manifest.min-count-to-merge", 100))) {
    return {};
  }
  std::vector<ManifestEntry> entries;
  for (const ManifestFile& manifest : manifests | std::views::filter(is_small)) {
    std::ranges::move(WEIR_TRY(as_existing(store_, table, manifest)), std::back_inserter(entries));
  }
  std::erase_if(manifests, is_small);
  manifests.append_range(WEIR_TRY(write_manifests(table, std::move(entries))));
  return {};
}

Result<std::vector<ManifestFile>> SnapshotBuilder::write_manifests(
    const TableMetadata& table, std::vector<ManifestEntry> entries) {
  std::vector<ManifestFile> manifests;
  if (entries.empty()) return manifests;
  const BoundSpec spec = WEIR_TRY(table.bound_spec(entries.front().file.spec_id));
  if (std::ranges::contains(spec.value_types, TypeId::other, &Type::id)) {
    return fail(ErrorKind::unsupported,
                "the table has a partition transform that Weir does not know");
  }
  for (auto chunk : entries | std::views::chunk(entries_per_manifest)) {
    const std::vector<ManifestEntry> some(std::make_move_iterator(chunk.begin()),
                                          std::make_move_iterator(chunk.end()));
    auto [bytes, manifest] =
        encode_manifest(some, table.schema(), spec, plan_.id, table.format_version);
    manifest.path =
        fmt("{}/{}-m{}.avro", table.metadata_folder(), plan_.write_id, manifests_written_++);
    this_attempt_.push_back(manifest.path);
    WEIR_TRY(store_.put(manifest.path, bytes));
    manifests.push_back(std::move(manifest));
  }
  return manifests;
}

}  // namespace weir::iceberg
