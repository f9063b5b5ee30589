#include "iceberg/format/partition_spec.h"

#include <algorithm>

#include "base/overloaded.h"
#include "base/text.h"

namespace weir::iceberg {
namespace {

/// A file system allows 255 bytes in a name. The folder is only a courtesy: manifests hold the
/// value.
constexpr size_t longest_folder_name = 200;

std::string form_encoded(std::string_view text) {
  return replace_all(percent_encode(text, "-_.* "), " ", "+");
}

std::string field_name(const Field& source, TransformKind kind) {
  if (kind == TransformKind::identity) return source.name;
  return fmt("{}_{}", source.name, kind == TransformKind::truncate ? "trunc" : to_string(kind));
}

}  // namespace

bool PartitionSpec::is_unpartitioned() const {
  return std::ranges::all_of(fields, [](const PartitionField& field) {
    return field.transform.kind == TransformKind::always_null;
  });
}

std::string BoundSpec::path_of(const Partition& partition) const {
  std::vector<std::string> folders;
  for (size_t i = 0; i < spec.fields.size(); ++i) {
    const PartitionField& field = spec.fields[i];
    std::string folder =
        fmt("{}={}", form_encoded(field.name),
            form_encoded(to_human(field.transform, source_types[i], partition[i])));
    if (folder.size() > longest_folder_name) {
      folder.resize(std::min(folder.find('%', longest_folder_name - 2), longest_folder_name));
    }
    folders.push_back(std::move(folder));
  }
  return join(folders, "/");
}

Result<BoundSpec> bind_spec(const PartitionSpec& spec, const std::vector<const Schema*>& schemas) {
  BoundSpec bound{.spec = spec};
  for (const PartitionField& field : spec.fields) {
    const Field* source = nullptr;
    for (const Schema* schema : schemas)
      source = source != nullptr ? source : schema->find(field.source_id);
    if (source == nullptr) {
      return fail(
          ErrorKind::invalid,
          fmt("the partition field {} comes from a column that the table never had", field.name));
    }
    bound.source_types.push_back(source->type);
    bound.value_types.push_back(result_type(field.transform, source->type));
  }
  return bound;
}

Result<PartitionSpec> make_spec(const Schema& schema,
                                const std::vector<PartitionBy>& partition_by) {
  PartitionSpec spec;
  for (const PartitionBy& partition : partition_by) {
    const Field* source = schema.find(partition.column);
    if (source == nullptr || !is_defined_for(partition.transform, source->type)) {
      return fail(ErrorKind::invalid,
                  fmt("the table cannot be partitioned by {}", to_string(partition)),
                  "Name one of its columns, with a transform that fits the column's type.");
    }
    if (std::ranges::any_of(spec.fields, [&](const PartitionField& field) {
          return field.source_id == source->id && field.transform == partition.transform;
        })) {
      return fail(ErrorKind::invalid,
                  fmt("the table is partitioned by {} twice", to_string(partition)),
                  "Name it once.");
    }
    std::string name = field_name(*source, partition.transform.kind);
    // Only an identity partition may have a column's name.
    while (partition.transform.kind != TransformKind::identity &&
           (schema.find(name) != nullptr ||
            std::ranges::contains(spec.fields, name, &PartitionField::name))) {
      name += '_';
    }
    spec.fields.push_back(
        {.source_id = source->id,
         .field_id = first_partition_field_id + static_cast<int32_t>(spec.fields.size()),
         .name = name,
         .transform = partition.transform});
  }
  return spec;
}

void append_key(const Literal& value, std::string& key) {
  const auto append_raw = [&](const auto& plain) {
    key.append(reinterpret_cast<const char*>(&plain), sizeof plain);
  };
  key += static_cast<char>(is_nan(value) ? 'N' : value.index());
  if (is_nan(value)) return;
  std::visit(Overloaded{[](std::monostate) {},
                        [&](const std::string& text) {
                          append_raw(static_cast<uint32_t>(text.size()));
                          key += text;
                        },
                        append_raw},
             value);
}

std::string key_of(const Partition& partition) {
  std::string key;
  for (const Literal& value : partition) append_key(value, key);
  return key;
}

}  // namespace weir::iceberg
