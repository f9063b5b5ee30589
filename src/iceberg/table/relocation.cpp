#include "iceberg/table/relocation.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>
#include <arrow/record_batch.h>

#include <map>
#include <set>

#include "base/text.h"
#include "iceberg/table/data_writer.h"
#include "iceberg/table/parquet_file.h"
#include "iceberg/table/task_reader.h"
#include "model/arrow.h"
#include "storage/location.h"

namespace weir::iceberg {
namespace {

Status check_complete(storage::ObjectStore& store, const TableMetadata& table) {
  const std::vector<std::string> listed = WEIR_TRY(store.locations(table.location));
  const std::set<std::string> present(listed.begin(), listed.end());
  for (const ScanTask& task : WEIR_TRY(plan_scan(store, table, table.current_snapshot()))) {
    const std::string& path = task.file.path;
    if (!storage::is_under(path, table.location) || present.contains(storage::normalize(path)))
      continue;
    return fail(
        ErrorKind::not_found,
        fmt("the table was moved or copied from {}, but {} is missing", table.moved_from, path),
        "Copy the table's whole folder.");
  }
  return {};
}

class Relocator {
 public:
  /// `target` is for position deletes, and names everything else too.
  Relocator(const TableMetadata& moved, WriteTarget& target) : moved_(moved), target_(target) {}

  Result<Relocation> relocate() && {
    TableMetadata table = moved_;
    table.moved_from.clear();
    for (Snapshot& snapshot : table.snapshots) {
      WEIR_TRY(target_.cancellation.check());
      std::vector<ManifestFile> manifests = WEIR_TRY(read_manifest_list(target_.store, snapshot));
      for (ManifestFile& manifest : manifests) manifest = WEIR_TRY(rewritten(manifest));
      superseded_.push_back(std::exchange(
          snapshot.manifest_list,
          fmt("{}/snap-{}-{}.avro", table.metadata_folder(), snapshot.id.value, target_.write_id)));
      WEIR_TRY(
          target_.store.put(snapshot.manifest_list, encode_manifest_list(manifests, snapshot)));
    }
    std::erase_if(superseded_, [&](const std::string& file) {
      return !storage::is_under(file, table.location);
    });
    return Relocation{std::move(table), std::move(superseded_)};
  }

 private:
  Result<ManifestFile> rewritten(const ManifestFile& old) {
    if (const auto done = manifests_.find(old.path); done != manifests_.end()) return done->second;
    std::vector<ManifestEntry> entries = WEIR_TRY(read_manifest(target_.store, moved_, old));
    for (ManifestEntry& entry : entries) {
      // A vector's entry names its data file, and reading has changed that path.
      if (entry.file.content == FileContent::position_deletes && !entry.file.is_deletion_vector() &&
          (entry.is_live() || deletes_.contains(entry.file.path)))
        entry.file = WEIR_TRY(rewritten(entry.file));
    }
    auto [bytes, manifest] =
        encode_manifest(entries, moved_.schema(), WEIR_TRY(moved_.bound_spec(old.spec_id)),
                        old.added_by, moved_.format_version);
    manifest.path =
        fmt("{}/{}-m{}.avro", moved_.metadata_folder(), target_.write_id, manifests_.size());
    manifest.holds_deletes = old.holds_deletes;
    manifest.first_row_id = old.first_row_id;
    manifest.sequence_number = old.sequence_number;
    manifest.min_sequence_number = old.min_sequence_number;
    WEIR_TRY(target_.store.put(manifest.path, bytes));
    superseded_.push_back(moved_.resolve(old.path));
    return manifests_[old.path] = manifest;
  }

  Result<DataFile> rewritten(const DataFile& deletes) {
    if (const auto done = deletes_.find(deletes.path); done != deletes_.end()) return done->second;
    target_.spec = WEIR_TRY(moved_.bound_spec(deletes.spec_id));
    PartitionWriter writer(target_, deletes.partition);
    const auto with_new_paths = [&](const Batch& batch) -> Status {
      arrow::StringBuilder paths;
      const auto old = std::static_pointer_cast<arrow::StringArray>(batch->column(0));
      for (int64_t row = 0; row < old->length(); ++row)
        WEIR_TRY(checked(paths.Append(moved_.resolve(old->GetString(row)))));
      return writer.write(
          arrow::RecordBatch::Make(batch->schema(), batch->num_rows(),
                                   {WEIR_TRY(checked(paths.Finish())), batch->column(1)}));
    };
    WEIR_TRY(WEIR_TRY(ParquetFile::open(target_.store, moved_, deletes))
                 .read(target_.schema, with_new_paths));
    std::vector<DataFile> written = WEIR_TRY(writer.finish());
    if (written.empty()) return deletes;
    written[0].content = FileContent::position_deletes;
    written[0].referenced_data_file = deletes.referenced_data_file;
    superseded_.push_back(deletes.path);
    return deletes_[deletes.path] = written[0];
  }

  const TableMetadata& moved_;
  WriteTarget& target_;
  std::map<std::string, ManifestFile> manifests_;  // By their old paths.
  std::map<std::string, DataFile> deletes_;
  std::vector<std::string> superseded_;
};

}  // namespace

Result<Relocation> relocate(storage::ObjectStore& store, const TableMetadata& moved,
                            const std::string& write_id, Scratch& scratch,
                            const Cancellation& cancellation) {
  WEIR_TRY(check_complete(store, moved));
  WriteTarget target{.store = store,
                     .scratch = scratch,
                     .cancellation = cancellation,
                     .schema = position_delete_schema(),
                     .folder = moved.data_folder(),
                     .write_id = write_id,
                     .file_size = INT64_MAX};
  return Relocator(moved, target).relocate();
}

}  // namespace weir::iceberg
