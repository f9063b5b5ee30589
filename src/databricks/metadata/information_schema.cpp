#include "databricks/metadata/information_schema.h"

#include <algorithm>
#include <set>

#include "databricks/errors.h"
#include "databricks/metadata/cells.h"
#include "databricks/metadata/listing.h"

namespace weir::databricks::metadata {
namespace {

using Names = InformationSchema::Names;

std::pair<Names, Names> halves(const Names& names) {
  const auto middle = names.begin() + std::ssize(names) / 2;
  return {{names.begin(), middle}, {middle, names.end()}};
}

/// Takes a row's label, key and value, from the column `at` on.
void add_tag_or_grant(const ResultRow& row, size_t at, TextMap& tags, DirectGrants& grants) {
  if (row.at(at) == "tag") {
    tags[text_at(row, at + 1)] = text_at(row, at + 2);
  } else {
    grants[text_at(row, at + 1)].insert(privilege_in_sql(text_at(row, at + 2)));
  }
}

void add_surveyed(const ResultRow& row, Inventory& inventory) {
  const std::string schema = text_at(row, 0);
  const auto kind = parse_object_kind(text_at(row, 1));
  if (!kind && row.at(1) != "digest") {
    TagsAndGrants& folder = inventory.folders[schema];
    add_tag_or_grant(row, 1, folder.tags, folder.grants);
    return;
  }
  if (const auto digest = inventory.digests.find(schema); digest != inventory.digests.end())
    digest->second ^= integer_at(row, 5);
  if (kind && row.at(3)) {
    inventory.stamps.emplace(
        ObjectKey{schema, *kind, text_at(row, 2)},
        Stamp{text_at(row, 3), integer_at(row, 4), parse_integer(text_at(row, 5))});
  }
}

}  // namespace

ViewSet views_to_read(ViewSet wanted, ViewSet missing) {
  if ((wanted & missing & policy_views) != 0) wanted |= documented_policy_views;
  return wanted & ~missing;
}

InformationSchema::InformationSchema(const Workspace& workspace, const Warehouse& warehouse,
                                     std::string catalog, Names all_schemas, ViewSet views)
    : workspace_(&workspace),
      warehouse_(&warehouse),
      catalog_(std::move(catalog)),
      all_schemas_(std::move(all_schemas)),
      views_(views) {}

Result<Inventory> InformationSchema::survey(const Names& schemas, const Survey& survey) const {
  Inventory inventory;
  for (const std::string& schema : schemas) inventory.digests[schema] = 0;  // An empty one's.
  // A catalog without a wanted schema still has tags and grants of its own.
  const Names asked =
      schemas.empty() && survey.with_folders ? Names{"information_schema"} : schemas;
  const auto query = [&](const Scope& scope) { return queries::survey(scope, survey); };
  WEIR_TRY(read(asked, {}, Scope::Kinds::all, query, [&](const ResultRow& row) -> Status {
    add_surveyed(row, inventory);
    return {};
  }));
  if (schemas.empty()) inventory.stamps.clear();
  return inventory;
}

Result<ViewSet> InformationSchema::missing_views() const {
  const auto probe = [&](ViewSet views) {
    // No object has this name, so the statement reads nothing.
    const Scope nothing{catalog_, views, {"information_schema"}, false, {"."}};
    return warehouse_->read(queries::survey(nothing, {.with_folders = true}),
                            [](const ResultRow&) { return Status(); });
  };
  ViewSet offered = views_ & tag_views;
  ViewSet missing = 0;
  WEIR_TRY(probe(offered));
  for (const ViewSet views :
       {volume_views, function_views, grant_views, policy_views, documented_policy_views}) {
    if ((views_to_read(views_, missing) & views) == 0) continue;
    const Status probed = probe(offered | views);
    if (!probed && !is_not_offered(probed.error())) return fail(probed.error());
    (probed ? offered : missing) |= views;
  }
  return missing;
}

Result<std::map<ObjectKey, TagsAndGrants>> InformationSchema::tags_and_grants(
    const Names& schemas, const Names& objects) const {
  std::map<ObjectKey, TagsAndGrants> found;
  const auto add = [&](const ResultRow& row) -> Status {
    const ObjectKind kind = parse_object_kind(text_at(row, 1)).value_or(ObjectKind::table);
    TagsAndGrants& own = found[{text_at(row, 0), kind, text_at(row, 2)}];
    add_tag_or_grant(row, 3, row.at(6) ? own.column_tags[text_at(row, 6)] : own.tags, own.grants);
    return {};
  };
  WEIR_TRY(read(schemas, objects, Scope::Kinds::all, queries::tags_and_grants, add));
  return found;
}

Result<std::map<ObjectKey, TableKeys>> InformationSchema::keys(const Names& schemas,
                                                               const Names& tables) const {
  struct Part {
    std::string column;
    bool is_foreign;
    std::string parent_table;
    std::string parent_column;
  };
  std::map<std::pair<ObjectKey, std::string>, std::map<int64_t, Part>> parts;
  WEIR_TRY(read(schemas, tables, Scope::Kinds::tables, queries::key_columns,
                [&](const ResultRow& row) -> Status {
                  parts[{ObjectKey{text_at(row, 0), ObjectKind::table, text_at(row, 1)},
                         text_at(row, 2)}][integer_at(row, 3)] = {
                      text_at(row, 4), text_at(row, 5) == "true", text_at(row, 6), text_at(row, 7)};
                  return {};
                }));

  std::map<ObjectKey, TableKeys> keys;
  for (const auto& [constraint, in_order] : parts) {
    const auto& [place, name] = constraint;
    TableKeys& of_table = keys[place];
    CatalogKey& key = of_table.keys.emplace_back(name);
    for (const auto& [position, part] : in_order) {
      key.columns.push_back(part.column);
      if (!part.is_foreign) continue;
      if (part.parent_table.empty()) of_table.is_complete = false;
      key.parent_table = TableName{catalog_, place.schema, part.parent_table}.qualified();
      key.parent_columns.push_back(part.parent_column);
    }
  }
  return keys;
}

Status InformationSchema::read(const Names& schemas, const Names& objects, Scope::Kinds kinds,
                               const Query& query, const Use& use) const {
  if (schemas.empty()) return {};
  const Sql sql = query(scope_of(schemas, objects, kinds));
  if (sql.text().empty()) return {};
  const std::set<std::string, std::less<>> asked(schemas.begin(), schemas.end());
  Status whole = warehouse_->read(sql, [&](const ResultRow& row) {
    // "All but" also takes in a schema that was made a moment ago.
    return !row.at(0) || asked.contains(*row.at(0)) ? use(row) : Status();
  });
  if (whole || whole.error().kind != ErrorKind::too_large) return whole;

  if (schemas.size() > 1) {
    const auto [first, second] = halves(schemas);
    WEIR_TRY(read(first, objects, kinds, query, use));
    return read(second, objects, kinds, query, use);
  }
  if (objects.empty() && kinds == Scope::Kinds::others) return whole;
  if (objects.empty() && kinds == Scope::Kinds::all)
    WEIR_TRY(read(schemas, {}, Scope::Kinds::others, query, use));
  if (objects.empty()) kinds = Scope::Kinds::tables;
  const Names names = objects.empty() ? WEIR_TRY(tables_of(schemas.front())) : objects;
  if (names.size() < 2) return whole;
  const auto [first, second] = halves(names);
  WEIR_TRY(read(schemas, first, kinds, query, use));
  return read(schemas, second, kinds, query, use);
}

Scope InformationSchema::scope_of(const Names& schemas, const Names& objects,
                                  Scope::Kinds kinds) const {
  constexpr size_t short_list = 20;
  if (schemas.size() <= std::max(short_list, all_schemas_.size() / 2))
    return {catalog_, views_, schemas, false, objects, kinds};
  std::set<std::string> others(all_schemas_.begin(), all_schemas_.end());
  for (const std::string& schema : schemas) others.erase(schema);
  return {catalog_, views_, {others.begin(), others.end()}, true, objects, kinds};
}

Result<Names> InformationSchema::tables_of(const std::string& schema) const {
  std::set<std::string> names;
  WEIR_TRY(list_objects(*workspace_, ObjectKind::table, {catalog_, schema}, Detail::names,
                        [&](const std::vector<CatalogObject>& page) -> Status {
                          for (const CatalogObject& table : page) names.insert(table.name.table);
                          return {};
                        }));
  return Names(names.begin(), names.end());
}

}  // namespace weir::databricks::metadata
