#include "destinations/objectstore/place.h"

#include <algorithm>

#include "base/best_effort.h"
#include "base/digest.h"
#include "base/ids.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "iceberg/catalog/path_catalog.h"
#include "iceberg/table/table_files.h"
#include "pipeline/definition_store.h"
#include "pipeline/run_store.h"
#include "storage/location.h"
#include "storage/stores.h"

namespace weir::destinations {

Result<StoreCredentials> credentials_of(const pipeline::Context& context,
                                        const ObjectStoreTarget& target) {
  StoreCredentials credentials = WEIR_TRY(context.secrets().for_store(target.credentials_secret));
  if (!target.endpoint.empty()) credentials.fields["endpoint"] = target.endpoint;
  return credentials;
}

Result<std::shared_ptr<storage::ObjectStore>> open_store(const pipeline::Context& context,
                                                         const ObjectStoreTarget& target) {
  const std::string location = target.location(context.settings);
  if (storage::local_path(location)) return storage::make_local_store(context.settings.store);
  return storage::open_store(location, WEIR_TRY(credentials_of(context, target)));
}

Result<OwnedPrefix> OwnedPrefix::of(const pipeline::Context& context, const std::string& pipeline,
                                    std::string location) {
  OwnedPrefix owned;
  owned.root_ = std::move(location);
  for (const pipeline::Definition& other :
       WEIR_TRY(pipeline::DefinitionStore(context.database).all())) {
    const auto files = other.target->table(context.settings, other).files;
    if (other.name != pipeline && files && storage::is_under(files->location, owned.root_))
      owned.nested_prefixes_.push_back(files->location);
  }
  for (const pipeline::Intent& intent :
       WEIR_TRY(pipeline::RunStore(context.database).intents(pipeline))) {
    std::string id = WEIR_TRY(JsonReader::parse(intent.detail))["writeId"].text_or("");
    if (!id.empty()) owned.open_write_ids_.push_back(std::move(id));
  }
  return owned;
}

bool OwnedPrefix::contains(const std::string& location) const {
  return storage::is_under(location, root_) && !location.ends_with(trashed_ending) &&
         std::ranges::none_of(nested_prefixes_, [&](const std::string& nested) {
           return storage::is_under(location, nested);
         });
}

Result<std::vector<storage::ObjectInfo>> OwnedPrefix::files(storage::ObjectStore& store) const {
  std::vector<storage::ObjectInfo> objects = WEIR_TRY(store.list(root_));
  std::erase_if(objects, [&](const storage::ObjectInfo& object) {
    const auto is_its = [&](const std::string& id) {
      return file_name(object.location).contains(id);
    };
    return !contains(object.location) || std::ranges::any_of(open_write_ids_, is_its);
  });
  return objects;
}

Status check_same_store(const pipeline::Context& context, const pipeline::Definition& definition) {
  const std::string here = ObjectStoreTarget::of(definition)->location(context.settings);
  if (!storage::is_under(here, context.settings.store)) return {};
  const auto last = WEIR_TRY(pipeline::RunStore(context.database).last_landed(definition.name));
  if (!last) return {};
  const std::string there = storage::normalize(last->written.table.location);
  if (there == here || !there.ends_with(here.substr(context.settings.store.size()))) return {};
  const auto then = pipeline::DefinitionStore(context.database)
                        .get_version(definition.name, last->definition_version);
  const ObjectStoreTarget* earlier = then ? ObjectStoreTarget::of(*then) : nullptr;
  if (earlier == nullptr || catalog_mode(*then) == pipeline::CatalogMode::managed ||
      earlier->location(context.settings) != here)
    return {};
  return fail(ErrorKind::denied,
              fmt("the table of pipeline {} is at {}, and this process looks for it at {}",
                  definition.name, there, here),
              "Give every process of this install the same WEIR_STORE. To start afresh in this "
              "store, reset the pipeline.");
}

std::unexpected<Error> foreign_files(const std::string& location,
                                     const std::vector<storage::ObjectInfo>& files) {
  return fail(ErrorKind::denied,
              fmt("{} holds {} that this pipeline did not write, such as {}", location,
                  count_of(std::ssize(files), "file"),
                  files.empty() ? "" : files.front().location.substr(location.size() + 1)),
              "Weir does not mix its table with them. Give the pipeline another prefixKey or name, "
              "or move them away.");
}

Result<bool> has_catalog_commits(storage::ObjectStore& store, const std::string& location) {
  const iceberg::PathCatalog path(nullptr, location);
  return std::ranges::any_of(WEIR_TRY(store.locations(location + "/metadata")),
                             [&](const std::string& file) {
                               return file.ends_with(".metadata.json") && !path.version_of(file);
                             });
}

std::string owner_mark(const pipeline::Context& context, const std::string& pipeline) {
  return sha256(context.install_id + unicode_lower(pipeline)).substr(0, 12);
}

std::string new_rewrite_id(const pipeline::Context& context, const std::string& pipeline) {
  return fmt("{}-{}", owner_mark(context, pipeline), random_uuid());
}

Status remove_written_files(storage::ObjectStore& store, const std::string& folder,
                            const std::string& write_id) {
  if (write_id.empty()) return fail(ErrorKind::internal, "a write has no id to find its files by");
  if (storage::is_kept_by_catalog(folder)) return {};
  std::vector<std::string> written;
  for (const storage::ObjectInfo& object : WEIR_TRY(store.list(folder))) {
    if (file_name(object.location).contains(write_id)) written.push_back(object.location);
  }
  WEIR_TRY(iceberg::remove_all(store, written));
  best_effort("removing unfinished uploads",
              store.tidy(folder, write_id));  // Takes a permission that writing does not.
  return {};
}

}  // namespace weir::destinations
