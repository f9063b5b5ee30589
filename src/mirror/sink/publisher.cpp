#include "mirror/sink/publisher.h"

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/text.h"
#include "mirror/export/openmetadata.h"

namespace weir::mirror {
namespace {

TextMap reference_to(const Json& entity, const char* type) {
  return {{"id", entity.value("id", "")}, {"type", type}};
}

/// As the table spells it; empty where it has no such column any more.
std::string column_named(const CatalogObject& table, const std::string& name) {
  const auto found = std::ranges::find_if(table.columns, [&](const CatalogColumn& column) {
    return equal_ignoring_case(column.name, name);
  });
  return found == table.columns.end() ? "" : openmetadata::qualified_name({found->name});
}

}  // namespace

std::string Publisher::name_of(const std::string& name) const {
  std::vector<std::string> parts = split(name, '.');
  parts.insert(parts.begin(), service_);
  return openmetadata::qualified_name(parts);
}

Status Publisher::define(const char* collection, const std::vector<std::string>& name) {
  const std::string qualified = openmetadata::qualified_name(name);
  if (defined_.contains(qualified)) return {};
  if (WEIR_TRY(server_.find(collection, qualified)).is_null()) {
    Json request = {{"name", openmetadata::entity_name(name.back())},
                    {"description", "From Unity Catalog"}};
    if (name.size() > 1) request["classification"] = openmetadata::qualified_name({name.front()});
    WEIR_TRY(server_.put(collection, request));
  }
  defined_.insert(qualified);
  return {};
}

Status Publisher::define_tags(const TextMap& tags) {
  for (const auto& [key, value] : tags) {
    const auto [classification, tag] = openmetadata::classification_and_tag(key, value);
    WEIR_TRY(define("classifications", {classification}));
    WEIR_TRY(define("tags", {classification, tag}));
  }
  return {};
}

Status Publisher::add_owner(Json& request, const std::string& owner) {
  if (owner.empty()) return {};
  if (!owners_.contains(owner)) {
    // OpenMetadata names a user by the first part of their address.
    const bool is_user = owner.contains('@');
    const Json found =
        WEIR_TRY(server_.find(is_user ? "users" : "teams",
                              openmetadata::qualified_name({owner.substr(0, owner.find('@'))})));
    // Of its kinds of team, only a group may own anything.
    const bool is_same =
        !found.is_null() && (is_user ? equal_ignoring_case(found.value("email", ""), owner)
                                     : found.value("teamType", "Group") == "Group");
    owners_[owner] = is_same ? reference_to(found, is_user ? "user" : "team") : TextMap();
  }
  if (!owners_[owner].empty()) request["owners"].push_back(owners_[owner]);
  return {};
}

Status Publisher::publish(const std::string& name, const Json& request, const Marks& ours,
                          const std::string& earlier_name) const {
  constexpr std::array<const char*, 3> collections = {"databases", "databaseSchemas", "tables"};
  const auto depth = static_cast<size_t>(std::ranges::count(name, '.'));
  const char* collection = collections.at(depth);
  const std::string query =
      fmt("?include=all&fields=owners,tags,extension{}", depth == 2 ? ",columns" : "");
  Json existing = WEIR_TRY(server_.find(collection, name_of(name), query));
  if (!earlier_name.empty() && (existing.is_null() || existing.value("deleted", false))) {
    Json earlier = WEIR_TRY(server_.find(collection, name_of(earlier_name), query));
    if (!earlier.is_null()) existing = std::move(earlier);
  }

  const Json wanted = keeping_edits(request, existing, ours);
  const Json saved = WEIR_TRY(server_.put(collection, wanted));
  const Json patch = patch_towards(wanted, saved);
  return patch.empty() ? Status() : server_.patch(collection, saved.value("id", ""), patch);
}

Status Publisher::publish_lineage(const CatalogObject& source, const CatalogObject& target,
                                  const std::vector<CatalogEdge>& columns) const {
  const std::string from = name_of(source.name.qualified());
  const std::string to = name_of(target.name.qualified());
  const Json from_entity = WEIR_TRY(server_.find("tables", from));
  const Json to_entity = WEIR_TRY(server_.find("tables", to));
  if (from_entity.is_null() || to_entity.is_null()) return {};  // Someone deleted it there.

  std::map<std::string, std::set<std::string>> inputs;
  for (const CatalogEdge& edge : columns) {
    const std::string input = column_named(source, edge.source_column);
    const std::string output = column_named(target, edge.target_column);
    if (!input.empty() && !output.empty())
      inputs[fmt("{}.{}", to, output)].insert(fmt("{}.{}", from, input));
  }
  Json details = {{"source", "QueryLineage"}};
  for (const auto& [output, sources] : inputs)
    details["columnsLineage"].push_back({{"fromColumns", sources}, {"toColumn", output}});
  const Json edge = {{"fromEntity", reference_to(from_entity, "table")},
                     {"toEntity", reference_to(to_entity, "table")},
                     {"lineageDetails", details}};
  WEIR_TRY(server_.put("lineage", {{"edge", edge}}));
  return {};
}

}  // namespace weir::mirror
