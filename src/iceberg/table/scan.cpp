#include "iceberg/table/scan.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"

namespace weir::iceberg {
namespace {

Status check_readable(const DataFile& file) {
  const bool is_vector =
      file.is_deletion_vector() && file.content_size && file.referenced_data_file;
  if (!file.key_metadata && equal_ignoring_case(file.format, is_vector ? "puffin" : "parquet"))
    return {};
  const std::string what =
      fmt("{} files", file.key_metadata ? "encrypted" : ascii_upper(file.format));

  return fail(ErrorKind::unsupported,
              fmt("the table has {}, which Weir cannot read: {}", what, file.path),
              "Rewrite its data files as plain Parquet with the engine that wrote them.");
}

struct Delete {
  std::shared_ptr<const DataFile> file;
  int64_t sequence_number = 0;
};

bool applies(const Delete& candidate, const ManifestEntry& data) {
  const DataFile& file = *candidate.file;
  // A position delete can name rows of its own commit, and an equality delete only older ones.
  if (file.content == FileContent::equality_deletes)
    return *data.sequence_number < candidate.sequence_number;
  return *data.sequence_number <= candidate.sequence_number &&
         file.referenced_data_file.value_or(data.file.path) == data.file.path;
}

Result<std::vector<ManifestEntry>> live_entries(storage::ObjectStore& store,
                                                const TableMetadata& table,
                                                const Snapshot& snapshot) {
  const std::vector<ManifestFile> manifests = WEIR_TRY(read_manifest_list(store, snapshot));
  std::vector<std::vector<ManifestEntry>> by_manifest(manifests.size());
  WEIR_TRY(parallel_for(manifests.size(), [&](size_t i) -> Status {
    if (manifests[i].may_have_live_files())
      by_manifest[i] = WEIR_TRY(read_manifest(store, table, manifests[i]));
    return {};
  }));
  std::vector<ManifestEntry> entries;
  for (auto& group : by_manifest) {
    for (ManifestEntry& entry : group) {
      if (entry.is_live()) entries.push_back(std::move(entry));
    }
  }
  std::ranges::stable_sort(entries, {}, &ManifestEntry::sequence_number);
  return entries;
}

}  // namespace

Result<std::vector<ManifestFile>> read_manifest_list(storage::ObjectStore& store,
                                                     const Snapshot& snapshot) {
  if (snapshot.manifest_list.empty()) {
    return fail(ErrorKind::unsupported,
                fmt("snapshot {} has no manifest list, which Weir needs", snapshot.id.value));
  }
  const std::string bytes = WEIR_TRY(store.read(snapshot.manifest_list));
  auto manifests = decode_manifest_list(bytes);
  // A file cut off after its header is still valid Avro, and the next commit would lose every row.
  if (manifests && manifests->empty() && snapshot.figure("total-data-files") > 0) {
    manifests = fail(ErrorKind::invalid, "it names no manifests, though its snapshot has files");
  }
  return within("cannot read " + snapshot.manifest_list, std::move(manifests));
}

Result<std::vector<ManifestEntry>> read_manifest(storage::ObjectStore& store,
                                                 const TableMetadata& table,
                                                 const ManifestFile& manifest) {
  const BoundSpec spec = WEIR_TRY(table.bound_spec(manifest.spec_id));
  const std::string path = table.resolve(manifest.path);
  const std::string bytes = WEIR_TRY(store.read(path));
  auto entries = WEIR_TRY(within("cannot read " + path, decode_manifest(bytes, manifest, spec)));
  if (table.moved_from.empty()) return entries;
  for (ManifestEntry& entry : entries) {
    entry.file.path = table.resolve(entry.file.path);
    if (auto& data_file = entry.file.referenced_data_file) data_file = table.resolve(*data_file);
  }
  return entries;
}

Result<std::vector<ScanTask>> plan_scan(storage::ObjectStore& store, const TableMetadata& table,
                                        const Snapshot* snapshot) {
  std::vector<ScanTask> tasks;
  if (snapshot == nullptr) return tasks;
  std::vector<ManifestEntry> entries = WEIR_TRY(live_entries(store, table, *snapshot));

  const auto scope_of = [](const DataFile& file) {
    return std::pair(file.spec_id, key_of(file.partition));
  };
  std::map<std::pair<int32_t, std::string>, std::vector<Delete>> by_partition;
  std::vector<Delete> global;
  std::map<std::string, std::shared_ptr<const DataFile>> vectors;  // By data file.
  for (const ManifestEntry& entry : entries) {
    WEIR_TRY(check_readable(entry.file));
    if (entry.file.content == FileContent::data) continue;
    if (entry.file.is_deletion_vector()) {
      if (vectors.emplace(*entry.file.referenced_data_file, std::make_shared<DataFile>(entry.file))
              .second)
        continue;
      return fail(ErrorKind::invalid,
                  "the table has two deletion vectors for " + *entry.file.referenced_data_file);
    }
    const bool is_global = entry.file.content == FileContent::equality_deletes &&
                           table.find_spec(entry.file.spec_id)->is_unpartitioned();
    (is_global ? global : by_partition[scope_of(entry.file)])
        .push_back({std::make_shared<DataFile>(entry.file), *entry.sequence_number});
  }
  for (ManifestEntry& entry : entries) {
    if (entry.file.content != FileContent::data) continue;
    ScanTask& task = tasks.emplace_back();
    for (const auto* candidates : {&global, &by_partition[scope_of(entry.file)]}) {
      for (const Delete& candidate : *candidates) {
        if (applies(candidate, entry)) task.deletes.push_back(candidate.file);
      }
    }
    // A vector holds all that position deletes did.
    if (const auto vector = vectors.find(entry.file.path); vector != vectors.end()) {
      std::erase_if(task.deletes, [](const auto& file) {
        return file->content == FileContent::position_deletes;
      });
      task.deletes.push_back(vector->second);
    }
    task.sequence_number = *entry.sequence_number;
    task.file = std::move(entry.file);
  }
  return tasks;
}

Result<std::vector<DataFile>> files_added_by(storage::ObjectStore& store,
                                             const TableMetadata& table, const Snapshot& snapshot) {
  std::vector<DataFile> files;
  for (const ManifestFile& manifest : WEIR_TRY(read_manifest_list(store, snapshot))) {
    if (manifest.added_by != snapshot.id || manifest.holds_deletes) continue;
    for (ManifestEntry& entry : WEIR_TRY(read_manifest(store, table, manifest))) {
      if (entry.status == EntryStatus::added && entry.snapshot == snapshot.id)
        files.push_back(std::move(entry.file));
    }
  }
  return files;
}

}  // namespace weir::iceberg
