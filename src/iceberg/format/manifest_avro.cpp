#include <algorithm>

#include "base/json.h"
#include "base/overloaded.h"
#include "iceberg/format/avro_reader.h"
#include "iceberg/format/avro_schemas.h"
#include "iceberg/format/avro_writer.h"
#include "iceberg/format/manifest.h"
#include "iceberg/format/schema_json.h"

namespace weir::iceberg {
namespace {

void write_value(avro::Writer& out, const Literal& value, const Type& type) {
  if (!out.maybe(!is_null(value))) return;
  if (const auto* number = std::get_if<int64_t>(&value)) {
    out.integer(*number);
    return;
  }
  std::string bytes = to_bytes(value, type);
  if (type.id == TypeId::decimal) {
    const auto width = static_cast<size_t>(decimal_width(type.size));
    bytes.insert(0, width - std::min(width, bytes.size()),
                 std::get<Int128>(value) < 0 ? '\xFF' : '\0');
  }
  type.id == TypeId::string || type.id == TypeId::binary ? out.bytes(bytes) : out.raw(bytes);
}

void write_file(avro::Writer& out, const DataFile& file, const BoundSpec& spec,
                int format_version) {
  out.integer(static_cast<int>(file.content));
  out.bytes(file.path);
  out.bytes(file.format);
  for (size_t i = 0; i < file.partition.size(); ++i)
    write_value(out, file.partition[i], spec.value_types[i]);
  out.integer(file.record_count);
  out.integer(file.size);
  for (const auto* counts :
       {&file.column_sizes, &file.value_counts, &file.null_counts, &file.nan_counts}) {
    out.maybe_array(*counts, [&](const auto& entry) {
      out.integer(entry.first);
      out.integer(entry.second);
    });
  }
  for (const auto* bounds : {&file.lower_bounds, &file.upper_bounds}) {
    out.maybe_array(*bounds, [&](const auto& entry) {
      out.integer(entry.first);
      out.bytes(entry.second);
    });
  }
  out.maybe_bytes(file.key_metadata);
  out.maybe_array(file.split_offsets, [&](int64_t offset) { out.integer(offset); });
  out.maybe_array(file.equality_ids, [&](int64_t id) { out.integer(id); });
  out.maybe_integer(file.sort_order_id);
  out.maybe_bytes(file.referenced_data_file);
  if (format_version < 3) return;
  out.maybe_integer(file.first_row_id);
  out.maybe_integer(file.content_offset);
  out.maybe_integer(file.content_size);
}

PartitionSummary summarize(const std::vector<ManifestEntry>& entries, size_t field,
                           const Type& type) {
  PartitionSummary summary{.contains_nan = false};
  const Literal* lowest = nullptr;
  const Literal* highest = nullptr;
  for (const ManifestEntry& entry : entries) {
    const Literal& value = entry.file.partition[field];
    if (is_null(value)) {
      summary.contains_null = true;
    } else if (is_nan(value)) {
      summary.contains_nan = true;
    } else {
      if (lowest == nullptr || sorts_before(value, *lowest)) lowest = &value;
      if (highest == nullptr || sorts_before(*highest, value)) highest = &value;
    }
  }
  if (lowest != nullptr) {
    summary.lower_bound = to_bytes(*lowest, type);
    summary.upper_bound = to_bytes(*highest, type);
  }
  return summary;
}

/// Fails unless the value is null or of the kind that `type` holds.
Result<Literal> read_value(const avro::Datum& datum, const Type& type) {
  Literal value =
      std::visit(Overloaded{[&](std::string_view bytes) { return from_bytes(bytes, type); },
                            [](const std::vector<avro::Datum>&) { return Literal(); },
                            [](auto plain) { return Literal(plain); }},
                 datum.value);
  const size_t expected =
      from_bytes(std::string(type.id == TypeId::boolean ? 1 : 8, '\0'), type).index();
  if (datum.is_null() || type.id == TypeId::other || value.index() == expected) return value;
  return fail(ErrorKind::invalid, "a partition value in it is not of its field's type");
}

Result<DataFile> read_file(const avro::Datum& in, const BoundSpec& spec) {
  const int64_t content = in[134].integer();
  if (in[100].is_null() || content < 0 || content > 2) {
    return fail(ErrorKind::invalid, "it is not an Iceberg manifest with field ids");
  }
  DataFile file{.content = static_cast<FileContent>(content),
                .path = in[100].bytes(),
                .format = in[101].bytes(),
                .spec_id = spec.spec.id,
                .record_count = in[103].integer(),
                .size = in[104].integer(),
                .key_metadata = in[131].maybe_bytes(),
                .sort_order_id = in[140].maybe_integer(),
                .referenced_data_file = in[143].maybe_bytes(),
                .first_row_id = in[142].maybe_integer(),
                .content_offset = in[144].maybe_integer(),
                .content_size = in[145].maybe_integer()};
  for (size_t i = 0; i < spec.spec.fields.size(); ++i) {
    file.partition.push_back(
        WEIR_TRY(read_value(in[102][spec.spec.fields[i].field_id], spec.value_types[i])));
  }
  const auto read_map = [&](int32_t id, int32_t key_id, auto& map, auto read) {
    for (const avro::Datum& pair : in[id].items()) {
      map[static_cast<int32_t>(pair[key_id].integer())] = (pair[key_id + 1].*read)();
    }
  };
  read_map(108, 117, file.column_sizes, &avro::Datum::integer);
  read_map(109, 119, file.value_counts, &avro::Datum::integer);
  read_map(110, 121, file.null_counts, &avro::Datum::integer);
  read_map(137, 138, file.nan_counts, &avro::Datum::integer);
  read_map(125, 126, file.lower_bounds, &avro::Datum::bytes);
  read_map(128, 129, file.upper_bounds, &avro::Datum::bytes);
  for (const avro::Datum& offset : in[132].items()) file.split_offsets.push_back(offset.integer());
  for (const avro::Datum& id : in[135].items()) file.equality_ids.push_back(id.integer());
  return file;
}

}  // namespace

std::pair<Literal, Literal> bounds_of(const DataFile& file, const Field& column) {
  const auto bound = [&](const std::map<int32_t, std::string>& bounds) {
    const auto found = bounds.find(column.id);
    return found == bounds.end() ? Literal() : from_bytes(found->second, column.type);
  };
  return {bound(file.lower_bounds), bound(file.upper_bounds)};
}

EncodedManifest encode_manifest(const std::vector<ManifestEntry>& entries, const Schema& schema,
                                const BoundSpec& spec, SnapshotId added_by, int format_version) {
  ManifestFile manifest{
      .spec_id = spec.spec.id,
      .holds_deletes = !entries.empty() && entries[0].file.content != FileContent::data,
      .added_by = added_by};
  avro::Writer out(manifest_entry_schema(spec, format_version),
                   {{"schema", to_text(to_json(schema))},
                    {"schema-id", std::to_string(schema.id)},
                    {"partition-spec", to_text(fields_to_json(spec.spec))},
                    {"partition-spec-id", std::to_string(spec.spec.id)},
                    {"format-version", std::to_string(format_version)},
                    {"content", manifest.holds_deletes ? "deletes" : "data"}});
  for (const ManifestEntry& entry : entries) {
    out.integer(static_cast<int>(entry.status));
    out.maybe_integer(entry.snapshot.value);
    out.maybe_integer(entry.sequence_number);
    out.maybe_integer(entry.file_sequence_number);
    write_file(out, entry.file, spec, format_version);
    out.end_record();

    manifest.files[static_cast<size_t>(entry.status)] += 1;
    manifest.rows[static_cast<size_t>(entry.status)] += entry.file.record_count;
    if (entry.is_live() && entry.sequence_number) {
      manifest.min_sequence_number = std::min(manifest.min_sequence_number, *entry.sequence_number);
    }
  }
  for (size_t i = 0; i < spec.value_types.size(); ++i) {
    manifest.partitions.push_back(summarize(entries, i, spec.value_types[i]));
  }
  std::string bytes = out.finish();
  manifest.length = std::ssize(bytes);
  return {std::move(bytes), std::move(manifest)};
}

Result<std::vector<ManifestEntry>> decode_manifest(std::string_view bytes,
                                                   const ManifestFile& manifest,
                                                   const BoundSpec& spec) {
  std::vector<ManifestEntry> entries;
  WEIR_TRY(avro::read_records(bytes, [&](const avro::Datum& in) -> Status {
    const int64_t status = in[0].maybe_integer().value_or(-1);
    if (status < 0 || status > 2)
      return fail(ErrorKind::invalid, "it is not an Iceberg manifest with field ids");
    entries.push_back(
        {.status = static_cast<EntryStatus>(status),
         .snapshot = {in[1].maybe_integer().value_or(manifest.added_by.value)},
         .sequence_number = in[3].maybe_integer().value_or(manifest.sequence_number),
         .file_sequence_number = in[4].maybe_integer().value_or(manifest.sequence_number),
         .file = WEIR_TRY(read_file(in[2], spec))});
    return {};
  }));
  std::optional<int64_t> next_row_id = manifest.first_row_id;
  for (ManifestEntry& entry : entries) {
    if (!next_row_id || !entry.is_live() || entry.file.first_row_id) continue;
    entry.file.first_row_id = next_row_id;
    next_row_id = static_cast<int64_t>(static_cast<uint64_t>(*next_row_id) +
                                       static_cast<uint64_t>(entry.file.record_count));
  }
  // A file cut off between two blocks is still valid Avro.
  const auto& [existing, added, deleted] = manifest.files;
  if (manifest.has_counts && std::ssize(entries) < existing + added) {
    return fail(ErrorKind::invalid, "it has fewer entries than its manifest list says");
  }
  return entries;
}

}  // namespace weir::iceberg
