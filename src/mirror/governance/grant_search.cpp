#include "mirror/governance/grant_search.h"

#include <algorithm>
#include <map>

#include "base/unicode.h"
#include "base/wording.h"

namespace weir::mirror {
namespace {

class GrantSearch {
 public:
  GrantSearch(const Mirror& mirror, const GrantQuery& query, const Directory& directory)
      : mirror_(mirror), query_(query), membership_(directory) {}

  Result<FoundGrants> run() {
    for (const ObjectKind kind : {ObjectKind::catalog, ObjectKind::schema}) {
      WEIR_TRY(mirror_.each_object(kind, [&](const MirroredObject& each) -> Status {
        folders_[full_name(each.object.name)] = each.object;
        return {};
      }));
    }
    std::vector<CatalogObject> named;
    if (query_.object) named = WEIR_TRY(find_named(*query_.object));
    if (query_.object && (query_.tag_key.empty() || !query_.object->table.empty())) {
      for (const CatalogObject& object : named) add(object);
    } else {
      WEIR_TRY(add_all());
    }
    explain_gaps();
    return std::move(found_);
  }

 private:
  Result<std::vector<CatalogObject>> find_named(const TableName& name) const {
    std::vector<CatalogObject> named = WEIR_TRY(mirror_.objects_named(name));
    if (!query_.column.empty()) {
      std::erase_if(named, [&](const CatalogObject& each) {
        return each.kind != ObjectKind::table ||
               std::ranges::none_of(each.columns, [&](const auto& c) { return is_asked(c); });
      });
    }
    if (!named.empty()) return named;
    const std::string asked = full_name(name) + (query_.column.empty() ? "" : "." + query_.column);
    return fail(ErrorKind::not_found, fmt("the mirror has no {}", in_quotes(asked)),
                "Look for its name with `weir find`. If it is new, sync the mirror.");
  }

  Status add_all() {
    for (const auto& [name, folder] : folders_) add(folder);
    const bool is_on_a_folder =
        std::ranges::any_of(folders_, [&](const auto& each) { return has_tag(each.second.tags); });
    const auto use = [&](const MirroredObject& each) -> Status {
      if (each.visible) add(each.object);
      // The only way to end the scan.
      return found_.has_more ? fail(ErrorKind::cancelled, "the page is full") : Status();
    };
    for (const ObjectKind kind : schema_member_kinds) {
      const Status scanned = mirror_.each_object(kind, use, is_on_a_folder ? "" : query_.tag_key);
      if (found_.has_more) return {};
      WEIR_TRY(Status(scanned));
    }
    return {};
  }

  bool is_asked(const CatalogColumn& column) const {
    return unicode_lower(column.name) == unicode_lower(query_.column);
  }

  bool has_tag(const TextMap& tags) const {
    const auto tag = tags.find(query_.tag_key);
    return tag != tags.end() && query_.tag_value.value_or(tag->second) == tag->second;
  }

  bool is_in_scope(const TableName& name) const {
    const TableName scope = query_.object.value_or(TableName());
    return (scope.catalog.empty() || scope.catalog == name.catalog) &&
           (scope.schema.empty() || scope.schema == name.schema);
  }

  /// The columns to answer for, with null for the object as a whole.
  std::vector<const CatalogColumn*> parts_asked(ObjectChain chain) const {
    const CatalogObject& object = *chain.back();
    const bool is_table = object.kind == ObjectKind::table;
    if (query_.unmasked_only && !is_table) return {};
    const bool is_whole =
        query_.tag_key.empty() ||
        std::ranges::any_of(chain, [&](const auto* link) { return has_tag(link->tags); });
    const auto is_masked = [](const CatalogColumn& column) { return column.mask.has_value(); };
    if (is_whole && query_.column.empty() &&
        !(query_.unmasked_only && std::ranges::any_of(object.columns, is_masked)))
      return {nullptr};
    std::vector<const CatalogColumn*> parts;
    for (const CatalogColumn& column : object.columns) {
      if (is_table && (is_whole || has_tag(column.tags)) &&
          (query_.column.empty() || is_asked(column)) && !(query_.unmasked_only && column.mask))
        parts.push_back(&column);
    }
    return parts;
  }

  void add(const CatalogObject& object) {
    if (found_.has_more || !is_in_scope(object.name)) return;
    std::vector<const CatalogObject*> chain;
    if (object.kind > ObjectKind::catalog) chain.push_back(&folder({object.name.catalog}));
    if (object.kind > ObjectKind::schema)
      chain.push_back(&folder({object.name.catalog, object.name.schema}));
    chain.push_back(&object);
    const std::vector<const CatalogColumn*> parts = parts_asked(chain);
    if (parts.empty()) return;
    note_gaps(chain);
    const std::vector<EffectiveGrant> grants =
        effective_grants(chain, membership_, query_.principal);
    for (const CatalogColumn* column : parts) {
      const bool only_reads = column != nullptr || query_.unmasked_only;
      const std::string wanted =
          query_.privilege.empty() && only_reads ? "SELECT" : query_.privilege;
      for (const EffectiveGrant& grant : grants) {
        if (wanted.empty() || grant.privilege == wanted) keep(grant, object, column);
      }
    }
  }

  /// One that a sync has just added may not have been read yet, and is then taken as empty.
  const CatalogObject& folder(const TableName& name) {
    const ObjectKind kind = name.schema.empty() ? ObjectKind::catalog : ObjectKind::schema;
    return folders_.try_emplace(full_name(name), CatalogObject{.name = name, .kind = kind})
        .first->second;
  }

  void keep(EffectiveGrant grant, const CatalogObject& object, const CatalogColumn* column) {
    if (seen_++ < query_.offset) return;
    found_.has_more = std::ssize(found_.grants) == query_.limit;
    if (found_.has_more) return;
    if (column != nullptr) grant.column = column->name;
    if (column != nullptr && column->mask) grant.mask = column->mask->function;
    if (object.row_filter && grant.privilege == "SELECT")
      grant.row_filter = object.row_filter->function;
    found_.grants.push_back(std::move(grant));
  }

  void note_gaps(ObjectChain chain) {
    for (const CatalogObject* link : chain) {
      if (!link->grants) unread_.insert(link->name.catalog);
      if (!link->owner.empty() && membership_.hides_members(link->owner))
        groups_.insert(link->owner);
      for (const auto& [holder, held] : link->grants.value_or(DirectGrants())) {
        if (membership_.hides_members(holder)) groups_.insert(holder);
      }
    }
  }

  void explain_gaps() {
    std::vector<std::string> foreign;
    for (const auto& [name, each] : folders_) {
      if (each.kind != ObjectKind::catalog || query_.object.value_or(each.name).catalog != name)
        continue;
      if (!each.grants) unread_.insert(name);
      if (each.grants && !membership_.sees_all_grants(each)) foreign.push_back(name);
    }
    std::vector<std::string>& reasons = found_.partial_because;
    if (!unread_.empty()) {
      reasons.push_back(fmt(
          "Grants in {} were not read. Check includeGrants and the last sync's notes, and sync.",
          listed({unread_.begin(), unread_.end()})));
    }
    if (!foreign.empty()) {
      reasons.push_back(fmt(
          "The secret's identity does not own {}, so Databricks may show it only its own grants "
          "there. Sync as the owner or as a metastore admin.",
          listed(foreign)));
    }
    const bool is_about_viewer =
        !query_.principal.empty() && equal_ignoring_case(query_.principal, membership_.viewer());
    if (!groups_.empty() && !is_about_viewer) {
      reasons.push_back(
          fmt("The members of {} are not known. Only a workspace admin is shown them, and only for "
              "groups in the workspace.",
              listed({groups_.begin(), groups_.end()})));
    }
  }

  const Mirror& mirror_;
  const GrantQuery& query_;
  Membership membership_;
  std::map<std::string, CatalogObject> folders_;
  std::set<std::string> unread_;  // Catalogs in which something has no grants mirrored.
  std::set<std::string> groups_;  // Those that hold something, and whose members are not known.
  int64_t seen_ = 0;
  FoundGrants found_;
};

}  // namespace

Result<FoundGrants> find_grants(const Mirror& mirror, const GrantQuery& query) {
  const Directory directory = WEIR_TRY(mirror.directory());
  return GrantSearch(mirror, query, directory).run();
}

Result<std::set<std::string>> catalogs_with_partial_grants(const Mirror& mirror) {
  const Directory directory = WEIR_TRY(mirror.directory());
  const Membership membership(directory);
  std::set<std::string> partial;
  WEIR_TRY(mirror.each_object(ObjectKind::catalog, [&](const MirroredObject& each) -> Status {
    if (!membership.sees_all_grants(each.object)) partial.insert(each.object.name.catalog);
    return {};
  }));
  return partial;
}

}  // namespace weir::mirror
