#include "mirror/store/diff.h"

#include <algorithm>
#include <array>

#include "base/json.h"
#include "mirror/store/records.h"

namespace weir::mirror {
namespace {

using CatalogColumns = std::vector<CatalogColumn>;

template <class T>
std::map<std::string_view, const T*> by_name(const std::vector<T>& items) {
  std::map<std::string_view, const T*> named;
  for (const T& item : items) named[item.name] = &item;
  return named;
}

TextMap without_volatile(TextMap properties) {
  std::erase_if(properties, [](const auto& entry) { return is_volatile_property(entry.first); });
  return properties;
}

class Differ {
 public:
  std::vector<Difference> take() { return std::move(found_); }

  template <class T>
  void value(const std::string& path, const T& before, const T& after, bool breaking = false) {
    if (before != after) add(path, encode(before), encode(after), breaking);
  }

  void entries(const std::string& path, const TextMap& before, const TextMap& after) {
    for (const auto& [key, text] : before) {
      const auto now = after.find(key);
      if (now == after.end()) add(fmt("{}.{}", path, key), text, nullptr);
      if (now != after.end()) value(fmt("{}.{}", path, key), text, now->second);
    }
    for (const auto& [key, text] : after) {
      if (!before.contains(key)) add(fmt("{}.{}", path, key), nullptr, text);
    }
  }

  void columns(const std::string& path, const CatalogColumns& before, const CatalogColumns& after) {
    if (before == after) return;
    const auto old_columns = by_name(before);
    const auto new_columns = by_name(after);
    std::vector<std::string> old_order;
    std::vector<std::string> new_order;
    for (const CatalogColumn& old : before) {
      if (const auto now = new_columns.find(old.name); now != new_columns.end()) {
        old_order.push_back(old.name);
        column(fmt("{}.{}", path, old.name), old, *now->second);
      } else {
        add(fmt("{}.{}", path, old.name), json_of(column_record(old)), nullptr, true);
      }
    }
    for (const CatalogColumn& now : after) {
      if (old_columns.contains(now.name)) {
        new_order.push_back(now.name);
      } else {
        add(fmt("{}.{}", path, now.name), nullptr, json_of(column_record(now)));
      }
    }
    value(path, old_order, new_order);
  }

  void keys(const std::vector<CatalogKey>& before, const std::vector<CatalogKey>& after) {
    std::map<std::string, std::pair<Json, Json>> sides;
    for (const CatalogKey& key : before) sides[key.name].first = json_of(key_record(key));
    for (const CatalogKey& key : after) sides[key.name].second = json_of(key_record(key));
    for (const auto& [name, side] : sides) value("constraints." + name, side.first, side.second);
  }

  void grants(const DirectGrants& before, const DirectGrants& after) {
    std::map<std::string, std::pair<Json, Json>> sides;
    for (const auto& [principal, held] : before) sides[principal].first = held;
    for (const auto& [principal, held] : after) sides[principal].second = held;
    for (const auto& [name, side] : sides) value("grants." + name, side.first, side.second);
  }

  void policy(const std::string& path, const std::optional<PolicyFunction>& before,
              const std::optional<PolicyFunction>& after) {
    if (before != after) add(path, json_of(policy_record(before)), json_of(policy_record(after)));
  }

 private:
  template <class T>
  static Json encode(const T& given) {
    return Json(given);
  }

  template <class T>
  static Json encode(const std::optional<T>& given) {
    return given ? Json(*given) : Json();
  }

  void column(const std::string& path, const CatalogColumn& before, const CatalogColumn& after) {
    value(path + ".type", before.type, after.type, true);
    value(path + ".nullable", before.nullable, after.nullable);
    value(path + ".comment", before.comment, after.comment);
    value(path + ".partitionIndex", before.partition_index, after.partition_index);
    policy(path + ".mask", before.mask, after.mask);
    entries(path + ".tags", before.tags, after.tags);
    columns(path + ".fields", before.fields, after.fields);
  }

  void add(const std::string& path, const Json& before, const Json& after, bool breaking = false) {
    found_.push_back({path, before, after, breaking});
  }

  std::vector<Difference> found_;
};

}  // namespace

bool is_volatile_property(std::string_view key) {
  // Weir's own stamps start with the marker of whichever install wrote them.
  constexpr auto stamps = std::to_array({".lastRunId", ".lastRunAt", ".lastSource"});
  constexpr auto counters = std::to_array({"delta.lastCommitTimestamp", "delta.lastUpdateVersion",
                                           "transient_lastDdlTime", "spark.sql.statistics.",
                                           "numFiles", "numRows", "totalSize", "rawDataSize"});
  return std::ranges::any_of(stamps, [&](const char* end) { return key.ends_with(end); }) ||
         std::ranges::any_of(counters, [&](const char* start) { return key.starts_with(start); });
}

TextMap without_run_stamps(TextMap tags) {
  constexpr auto stamps =
      std::to_array({"_last_run_id", "_last_run_at", "_last_source", "_dq_last_warning"});
  std::erase_if(tags, [&](const auto& tag) {
    return std::ranges::any_of(stamps, [&](const char* end) { return tag.first.ends_with(end); });
  });
  return tags;
}

std::vector<Difference> diff_objects(const CatalogObject& before, const CatalogObject& after) {
  Differ differ;
  const bool is_table = after.kind == ObjectKind::table;
  differ.value(is_table ? "tableId" : "id", before.id, after.id);
  differ.value(is_table ? "tableType" : "type", before.type, after.type);
  differ.value("format", before.format, after.format);
  differ.value("comment", before.comment, after.comment);
  differ.value("owner", before.owner, after.owner);
  differ.value("location", before.location, after.location);
  differ.value(is_table ? "viewDefinition" : "definition", before.definition, after.definition);
  differ.value("returns", before.returns, after.returns, true);
  differ.entries("properties", without_volatile(before.properties),
                 without_volatile(after.properties));
  differ.entries("tags", without_run_stamps(before.tags), without_run_stamps(after.tags));
  differ.columns(is_table ? "columns" : "parameters", before.columns, after.columns);
  differ.keys(before.keys, after.keys);
  differ.policy("rowFilter", before.row_filter, after.row_filter);
  if (before.grants && after.grants) differ.grants(*before.grants, *after.grants);
  return differ.take();
}

}  // namespace weir::mirror
