#include "mirror/sync/observe.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <set>

#include "base/digest.h"
#include "base/parallel.h"
#include "base/wording.h"
#include "databricks/errors.h"
#include "mirror/store/records.h"

namespace weir::mirror {
namespace {

using Rows = metadata::Survey::Rows;
using SchemaNames = std::vector<std::string>;

metadata::ViewSet wanted_views(const MirrorSettings& settings) {
  return (settings.include_tags ? metadata::tag_views : 0) |
         (settings.include_volumes ? metadata::volume_views : 0) |
         (settings.include_functions ? metadata::function_views : 0) |
         (settings.include_grants ? metadata::grant_views : 0) | metadata::policy_views;
}

std::string not_offered(std::string_view what, const std::string& catalog) {
  return fmt("The catalog {} does not offer its {} to this identity, so they are not mirrored.",
             catalog, what);
}

void warn_of_refused_tags(const Upstream& upstream, const std::string& catalog) {
  upstream.messages.warn(
      fmt("Some tags in the catalog {} may not be read, and stay as they were. Check the secret's "
          "grants, or set includeTags to false.",
          catalog));
}

class CatalogObserver {
 public:
  CatalogObserver(const Upstream& upstream, const MetastoreObservation& metastore,
                  const Mirror& mirror, const KnownCatalog& known)
      : upstream_(upstream),
        settings_(upstream.settings),
        metastore_(metastore),
        mirror_(mirror),
        known_(known) {}

  Result<Observation> observe(const CatalogObject& catalog, const Approach& approach) {
    found_.name = catalog.name.catalog;
    found_.approach = approach;
    found_.catalog = catalog;
    for (auto& schema : WEIR_TRY(metadata::list_schemas(upstream_.workspace, found_.name))) {
      all_schemas_.push_back(schema.name.schema);
      if (!upstream_.selection.has_schema(found_.name, schema.name.schema)) continue;
      names_.push_back(schema.name.schema);
      found_.schemas.push_back(std::move(schema));
    }
    // Databricks would expand ${…} in the catalog's name, even between backticks.
    // A foreign catalog's information_schema is that of the remote system, with other columns.
    if (upstream_.warehouse != nullptr &&
        std::ranges::contains(all_schemas_, "information_schema") && !found_.name.contains("${") &&
        catalog.type != "FOREIGN_CATALOG")
      WEIR_TRY(try_views());
    if (!found_.views) WEIR_TRY(list_over_rest());
    if (metastore_.models) WEIR_TRY(add_models(*metastore_.models));
    return std::move(found_);
  }

 private:
  /// Does without the optional views that fail, and without any where the basic ones do.
  Status try_views() {
    Status surveyed = survey_without(found_.approach.is_full() ? 0 : known_.progress.missing_views);
    if (!surveyed && databricks::is_not_offered(surveyed.error())) {
      open_views(0);
      surveyed = found_.views->missing_views().and_then(
          [&](metadata::ViewSet missing) { return survey_without(missing); });
    }
    if (surveyed) return {};
    const Error& error = surveyed.error();
    if (error.kind != ErrorKind::denied && error.kind != ErrorKind::not_found) return surveyed;
    if (error.kind == ErrorKind::denied) {
      upstream_.messages.warn(
          fmt("The catalog {} was read over REST alone, which takes far more requests: {}",
              found_.name, upstream_.workspace.with_grant(error).describe()));
    }
    found_.views.reset();
    return {};
  }

  metadata::ViewSet open_views(metadata::ViewSet missing) {
    const metadata::ViewSet views = metadata::views_to_read(wanted_views(settings_), missing);
    found_.views.emplace(upstream_.workspace, *upstream_.warehouse, found_.name, all_schemas_,
                         views);
    return views;
  }

  /// Takes one statement where nothing has changed. Leaves no trace where it fails.
  Status survey_without(metadata::ViewSet missing) {
    const metadata::ViewSet views = open_views(missing);
    const Approach& approach = found_.approach;
    const metadata::Survey listing{settings_.reconcile == Reconcile::never ? Rows::altered_objects
                                                                           : Rows::object_digests};
    metadata::Survey first = listing;
    if (!approach.is_full())
      first = {approach.reconciles ? Rows::schema_digests : Rows::altered_objects,
               approach.since_ms};
    first.with_folders = true;
    metadata::Inventory inventory = WEIR_TRY(found_.views->survey(names_, first));
    auto folders = std::move(inventory.folders);

    std::set<std::string> listed(names_.begin(), names_.end());
    if (!approach.is_full()) {
      // Digests that were made from other views cannot tell what is unchanged.
      if (missing == known_.progress.missing_views)
        listed = schemas_to_list(found_, known_, inventory.digests, metastore_.drops);
      listed.merge(WEIR_TRY(schemas_behind(inventory.stamps)));
      inventory = WEIR_TRY(found_.views->survey({listed.begin(), listed.end()}, listing));
    }
    found_.listed_schemas = std::move(listed);
    found_.stamps = std::move(inventory.stamps);
    found_.digests = std::move(inventory.digests);
    found_.missing_views = missing;
    accept_views(views);
    for (CatalogObject* folder : all_folders()) {
      metadata::TagsAndGrants& own = folders[folder->name.schema];
      folder->tags = std::move(own.tags);
      if (found_.has_grants) folder->grants = std::move(own.grants);
    }
    return {};
  }

  void accept_views(metadata::ViewSet views) {
    const auto has = [&](metadata::ViewSet some, std::string_view what) {
      if ((wanted_views(settings_) & ~views & some) != 0)
        upstream_.messages.note(not_offered(what, found_.name));
      return (views & some) != 0;
    };
    found_.listed_kinds = {ObjectKind::table};
    if (has(metadata::volume_views, "volumes")) found_.listed_kinds.insert(ObjectKind::volume);
    if (has(metadata::function_views, "functions"))
      found_.listed_kinds.insert(ObjectKind::function);
    found_.has_grants = has(metadata::grant_views, "grants");
    found_.has_tags = settings_.include_tags;
    if ((views & (metadata::policy_views | metadata::documented_policy_views)) == 0) {
      upstream_.messages.note(
          fmt("The catalog {} does not list its row filters and column masks, so a change to one "
              "is seen with the table's next change, or at the next full sync.",
              found_.name));
    }
  }

  /// Those with an altered object that an earlier run has not already mirrored.
  Result<std::set<std::string>> schemas_behind(const metadata::Stamps& altered) const {
    std::set<std::string> loaded;
    std::set<std::string> behind;
    std::map<metadata::ObjectKey, KnownObject> mirrored;
    for (const auto& [key, stamp] : altered) {
      if (loaded.insert(key.schema).second) {
        mirrored.clear();
        for (auto& each : WEIR_TRY(SyncState(mirror_).objects_in(found_.name, key.schema)))
          mirrored.emplace(metadata::ObjectKey::of(each.kind, each.name), std::move(each));
      }
      const auto known = mirrored.find(key);
      if (upstream_.selection.has_object(key.kind, {found_.name, key.schema, key.name},
                                         stamp.type) &&
          needs_fetch(known == mirrored.end() ? nullptr : &known->second, stamp, 0))
        behind.insert(key.schema);
    }
    return behind;
  }

  std::vector<CatalogObject*> all_folders() {
    std::vector<CatalogObject*> folders = {&found_.catalog.value()};
    for (CatalogObject& schema : found_.schemas) folders.push_back(&schema);
    return folders;
  }

  /// REST has nothing that is sure to move with an object, so every one is fetched.
  Status list_over_rest() {
    found_.approach = {upstream_.warehouse != nullptr ? "it has no information_schema to read"
                                                      : "the secret names no warehouse",
                       true};
    WEIR_TRY(describe_folders_over_rest());
    found_.listed_schemas.insert_range(names_);
    for (const ObjectKind kind : {ObjectKind::table, ObjectKind::volume, ObjectKind::function}) {
      if (!upstream_.selection.has_kind(kind)) continue;
      auto stamps = list_kind(kind);
      if (stamps) {
        found_.listed_kinds.insert(kind);
        found_.stamps.merge(*stamps);
      } else if (kind != ObjectKind::table && databricks::is_not_offered(stamps.error())) {
        upstream_.messages.note(not_offered(fmt("{}s", to_string(kind)), found_.name));
      } else {
        return fail(stamps.error());
      }
    }
    return {};
  }

  Result<metadata::Stamps> list_kind(ObjectKind kind) const {
    metadata::Stamps stamps;
    std::mutex mutex;
    const auto add = [&](const std::vector<CatalogObject>& page) -> Status {
      const std::scoped_lock lock(mutex);
      for (const CatalogObject& each : page)
        stamps[metadata::ObjectKey::of(kind, each.name)] = {each.type};
      return {};
    };
    const auto list = [&](size_t i) {
      return within(fmt("the schema {}", names_[i]),
                    list_objects(upstream_.workspace, kind, {found_.name, names_[i]},
                                 metadata::Detail::names, add));
    };
    WEIR_TRY(parallel_for(names_.size(), list, upstream_.threads()));
    return stamps;
  }

  /// The answers for the catalog tell whether the server has tags and grants at all.
  Status describe_folders_over_rest() {
    CatalogObject& catalog = found_.catalog.value();
    if (settings_.include_tags) {
      const auto tags = metadata::read_tags(upstream_.workspace, catalog.kind, catalog.name);
      if (!tags && tags.error().kind != ErrorKind::denied) return fail(tags.error());
      if (!tags) warn_of_refused_tags(upstream_, found_.name);
      found_.has_tags = !tags || tags->has_value();
      if (found_.has_tags) WEIR_TRY(set_tags(catalog, tags.value_or(std::nullopt)));
      if (!found_.has_tags) {
        upstream_.messages.note(
            "Tags are not mirrored where there is neither a warehouse to read them through nor a "
            "tag API.");
      }
    }
    found_.has_grants = settings_.include_grants;
    WEIR_TRY(add_grants(catalog));
    if (found_.has_grants && !catalog.grants)
      upstream_.messages.note(not_offered("grants", found_.name));
    found_.has_grants = catalog.grants.has_value();
    const auto describe = [&](size_t i) -> Status {
      CatalogObject& schema = found_.schemas[i];
      if (found_.has_tags) WEIR_TRY(set_tags(schema, WEIR_TRY(read_rest_tags(upstream_, schema))));
      return add_grants(schema);
    };
    return parallel_for(found_.schemas.size(), describe, upstream_.threads());
  }

  Status set_tags(CatalogObject& folder, std::optional<TextMap> read) const {
    if (read) {
      folder.tags = *std::move(read);
    } else if (const auto saved = WEIR_TRY(mirror_.object(folder.kind, folder.name))) {
      folder.tags = saved->object.tags;
    }
    return {};
  }

  Status add_grants(CatalogObject& object) const {
    if (found_.has_grants)
      object.grants =
          WEIR_TRY(metadata::read_grants(upstream_.workspace, object.kind, object.name));
    return {};
  }

  /// No system table lists models, so their digests are made here.
  Status add_models(const std::vector<CatalogObject>& all) {
    std::vector<CatalogObject> models;
    for (const CatalogObject& model : all) {
      if (model.name.catalog != found_.name) continue;
      // To Unity Catalog a model is a special function, and it may be listed as one.
      found_.stamps.erase(metadata::ObjectKey::of(ObjectKind::function, model.name));
      if (std::ranges::contains(names_, model.name.schema)) models.push_back(model);
    }
    WEIR_TRY(parallel_for(
        models.size(), [&](size_t i) { return add_grants(models[i]); }, upstream_.threads()));
    found_.listed_kinds.insert(ObjectKind::model);
    for (CatalogObject& model : models) {
      const auto key = metadata::ObjectKey::of(ObjectKind::model, model.name);
      found_.stamps[key].digest = std::stoll(sha256(to_document(model)).substr(0, 15), nullptr, 16);
      found_.models[key] = std::move(model);
    }
    return {};
  }

  const Upstream& upstream_;
  const MirrorSettings& settings_;
  const MetastoreObservation& metastore_;
  const Mirror& mirror_;
  const KnownCatalog& known_;
  Observation found_;
  SchemaNames all_schemas_;
  SchemaNames names_;  // Of the selected schemas.
};

}  // namespace

std::optional<std::vector<CatalogObject>> observe_models(const Upstream& upstream) {
  std::vector<CatalogObject> models;
  const Status listed = list_objects(upstream.workspace, ObjectKind::model, {},
                                     metadata::Detail::everything, [&](const auto& page) -> Status {
                                       models.append_range(page);
                                       return {};
                                     });
  if (listed) return models;
  if (databricks::is_not_offered(listed.error())) {
    upstream.messages.note(
        "The workspace does not offer its registered models to this identity, so they are not "
        "mirrored.");
  } else {
    upstream.messages.warn("Registered models stay as they were until a later sync: " +
                           listed.error().describe());
  }
  return std::nullopt;
}

Result<Observation> observe_catalog(const Upstream& upstream, const MetastoreObservation& metastore,
                                    const Mirror& mirror, const CatalogObject& catalog,
                                    const KnownCatalog& known, const Approach& approach) {
  return CatalogObserver(upstream, metastore, mirror, known).observe(catalog, approach);
}

Result<std::optional<TextMap>> read_rest_tags(const Upstream& upstream, const CatalogObject& object,
                                              const std::string& column) {
  auto tags = metadata::read_tags(upstream.workspace, object.kind, object.name, column);
  if (tags || tags.error().kind != ErrorKind::denied) return tags;
  warn_of_refused_tags(upstream, object.name.catalog);
  return std::nullopt;
}

}  // namespace weir::mirror
