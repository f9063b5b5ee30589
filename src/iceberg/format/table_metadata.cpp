#include "iceberg/format/table_metadata.h"

#include <algorithm>
#include <ranges>

#include "base/clock.h"
#include "base/text.h"
#include "storage/location.h"

namespace weir::iceberg {
namespace {

template <class Item, class Id>
const Item* with_id(const std::vector<Item>& items, Id id) {
  const auto found = std::ranges::find(items | std::views::reverse, id, &Item::id);
  return found == items.rend() ? nullptr : &*found;
}

}  // namespace

std::optional<int64_t> Snapshot::figure(const std::string& key) const {
  const auto found = summary.find(key);
  return found == summary.end() ? std::nullopt : parse_integer(found->second);
}

std::string TableMetadata::resolve(const std::string& path) const {
  if (moved_from.empty() || !storage::is_under(path, moved_from)) return path;
  return location + storage::normalize(path).substr(moved_from.size());
}

const Schema* TableMetadata::find_schema(int32_t id) const { return with_id(schemas, id); }
const PartitionSpec* TableMetadata::find_spec(int32_t id) const { return with_id(specs, id); }
const Snapshot* TableMetadata::find_snapshot(SnapshotId id) const { return with_id(snapshots, id); }

std::optional<SnapshotId> TableMetadata::head() const {
  const auto main = refs.find(main_branch);
  return main == refs.end() ? std::nullopt : std::optional(main->second.snapshot);
}

const Snapshot* TableMetadata::current_snapshot() const {
  return head() ? find_snapshot(*head()) : nullptr;
}

std::vector<const Snapshot*> TableMetadata::ancestry() const {
  std::map<SnapshotId, const Snapshot*> unvisited;
  for (const Snapshot& snapshot : snapshots) unvisited[snapshot.id] = &snapshot;
  std::vector<const Snapshot*> line;
  for (auto id = head(); id && unvisited.contains(*id); id = line.back()->parent) {
    line.push_back(unvisited.extract(*id).mapped());
  }
  return line;
}

Result<BoundSpec> TableMetadata::bound_spec(int32_t id) const {
  const PartitionSpec* found = find_spec(id);
  if (found == nullptr)
    return fail(ErrorKind::invalid, fmt("the table has no partition spec {}", id));
  std::vector<const Schema*> newest_first = {&schema()};
  for (const Schema& older : schemas | std::views::reverse) newest_first.push_back(&older);
  return bind_spec(*found, newest_first);
}

std::string TableMetadata::property(const std::string& key, const std::string& fallback) const {
  const auto found = properties.find(key);
  return found == properties.end() ? fallback : found->second;
}

bool TableMetadata::flag_property(const std::string& key, bool fallback) const {
  return properties.contains(key) ? equal_ignoring_case(property(key), "true") : fallback;
}

int64_t TableMetadata::number_property(const std::string& key, int64_t fallback) const {
  return parse_integer(property(key)).value_or(fallback);
}

std::string TableMetadata::data_folder() const {
  return std::string(without_trailing(
      property("write.data.path", fmt("{}/data", without_trailing(location, '/'))), '/'));
}

std::string TableMetadata::metadata_folder() const {
  return std::string(without_trailing(
      property("write.metadata.path", fmt("{}/metadata", without_trailing(location, '/'))), '/'));
}

TableMetadata initial_metadata(const NewTable& table) {
  TableMetadata metadata{
      .format_version = table.format_version,
      .uuid = random_uuid(),
      .location = table.location,
      .last_updated_ms = now_ms(),
      .last_column_id = table.schema.highest_field_id(),
      .current_schema_id = table.schema.id,
      .schemas = {table.schema},
      .default_spec_id = table.spec.id,
      .specs = {table.spec},
      .properties = table.properties,
      .extra = R"({"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}]})"};
  for (const PartitionField& field : table.spec.fields) {
    metadata.last_partition_id = std::max(metadata.last_partition_id, field.field_id);
  }
  return metadata;
}

}  // namespace weir::iceberg
