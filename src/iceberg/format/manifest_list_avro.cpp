#include <algorithm>

#include "iceberg/format/avro_reader.h"
#include "iceberg/format/avro_schemas.h"
#include "iceberg/format/avro_writer.h"
#include "iceberg/format/manifest.h"

namespace weir::iceberg {
namespace {

/// The file lists its counts as added, existing, deleted.
constexpr std::array count_order = {EntryStatus::added, EntryStatus::existing,
                                    EntryStatus::deleted};

PartitionSummary read_summary(const avro::Datum& in) {
  const bool* has_null = std::get_if<bool>(&in[509].value);
  const bool* has_nan = std::get_if<bool>(&in[518].value);
  return {.contains_null = has_null == nullptr || *has_null,
          .contains_nan = has_nan != nullptr ? std::optional(*has_nan) : std::nullopt,
          .lower_bound = in[510].maybe_bytes(),
          .upper_bound = in[511].maybe_bytes()};
}

}  // namespace

std::string encode_manifest_list(const std::vector<ManifestFile>& manifests,
                                 const Snapshot& snapshot) {
  const int format_version = snapshot.first_row_id ? 3 : 2;
  TextMap header = {
      {"snapshot-id", std::to_string(snapshot.id.value)},
      {"parent-snapshot-id", snapshot.parent ? std::to_string(snapshot.parent->value) : "null"},
      {"sequence-number", std::to_string(snapshot.sequence_number)},
      {"format-version", std::to_string(format_version)}};
  if (snapshot.first_row_id) header["first-row-id"] = std::to_string(*snapshot.first_row_id);
  avro::Writer out(manifest_file_schema(format_version), header);
  for (const ManifestFile& manifest : manifests) {
    out.bytes(manifest.path);
    out.integer(manifest.length);
    out.integer(manifest.spec_id);
    out.integer(manifest.holds_deletes ? 1 : 0);
    out.integer(std::min(manifest.sequence_number, snapshot.sequence_number));
    out.integer(std::min(manifest.min_sequence_number, snapshot.sequence_number));
    out.integer(manifest.added_by.value);
    for (const EntryStatus status : count_order)
      out.integer(manifest.files[static_cast<size_t>(status)]);
    for (const EntryStatus status : count_order)
      out.integer(manifest.rows[static_cast<size_t>(status)]);
    // Never null: Java and PyIceberg index into it.
    out.maybe(true);
    if (!manifest.partitions.empty()) out.integer(std::ssize(manifest.partitions));
    for (const PartitionSummary& summary : manifest.partitions) {
      out.boolean(summary.contains_null);
      if (out.maybe(summary.contains_nan.has_value())) out.boolean(*summary.contains_nan);
      out.maybe_bytes(summary.lower_bound);
      out.maybe_bytes(summary.upper_bound);
    }
    out.integer(0);
    out.maybe_bytes(manifest.key_metadata);
    if (format_version >= 3) out.maybe_integer(manifest.first_row_id);
    out.end_record();
  }
  return out.finish();
}

Result<std::vector<ManifestFile>> decode_manifest_list(std::string_view bytes) {
  std::vector<ManifestFile> manifests;
  WEIR_TRY(avro::read_records(bytes, [&](const avro::Datum& in) -> Status {
    if (in[500].is_null())
      return fail(ErrorKind::invalid, "it is not an Iceberg manifest list with field ids");
    ManifestFile manifest{.path = in[500].bytes(),
                          .length = in[501].integer(),
                          .spec_id = static_cast<int32_t>(in[502].integer()),
                          .holds_deletes = in[517].integer() == 1,
                          .sequence_number = in[515].integer(),
                          .min_sequence_number = in[516].integer(),
                          .added_by = {in[503].integer()},
                          .has_counts = !in[504].is_null() && !in[505].is_null(),
                          .key_metadata = in[519].maybe_bytes(),
                          .first_row_id = in[520].maybe_integer()};
    for (int32_t i = 0; i < 3; ++i) {
      const auto status = static_cast<size_t>(count_order[static_cast<size_t>(i)]);
      manifest.files[status] = std::clamp<int64_t>(in[504 + i].integer(), 0, INT32_MAX);
      manifest.rows[status] = in[512 + i].integer();
    }
    for (const avro::Datum& summary : in[507].items())
      manifest.partitions.push_back(read_summary(summary));
    manifests.push_back(std::move(manifest));
    return {};
  }));
  return manifests;
}

}  // namespace weir::iceberg
