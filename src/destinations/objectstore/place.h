#pragma once

#include <memory>
#include <string>
#include <vector>

#include "destinations/objectstore/target.h"
#include "model/credentials.h"
#include "pipeline/context.h"
#include "pipeline/definition.h"
#include "storage/object_store.h"

namespace weir::destinations {

/// How the pipeline's bucket is reached: with its secret, or else the cloud's default credentials.
Result<StoreCredentials> credentials_of(const pipeline::Context& context,
                                        const ObjectStoreTarget& target);

/// The store that holds the pipeline's prefix. The built-in folder's changes nothing outside
/// it, whatever paths a copied state holds. Makes no network call.
Result<std::shared_ptr<storage::ObjectStore>> open_store(const pipeline::Context& context,
                                                         const ObjectStoreTarget& target);

/// Ends the name of a file in the trash, so that nothing takes it for a table's.
constexpr std::string_view trashed_ending = ".trashed";

/// Tells a pipeline's own part of the store from that of pipelines whose prefixes lie inside its.
class OwnedPrefix {
 public:
  static Result<OwnedPrefix> of(const pipeline::Context& context, const std::string& pipeline,
                                std::string location);

  bool contains(const std::string& location) const;

  /// The files in it, but for those of the pipeline's runs whose outcome is still open.
  Result<std::vector<storage::ObjectInfo>> files(storage::ObjectStore& store) const;

 private:
  std::string root_;
  std::vector<std::string> nested_prefixes_;
  std::vector<std::string> open_write_ids_;
};

/// The error for creating a table among `files`, which are someone else's.
std::unexpected<Error> foreign_files(const std::string& location,
                                     const std::vector<storage::ObjectInfo>& files);

/// Whether a catalog has committed at `location`: it names its metadata files NNNNN-UUID, and
/// leaves the path's own versions behind.
Result<bool> has_catalog_commits(storage::ObjectStore& store, const std::string& location);

/// Stands in a file's name for the install and the pipeline that wrote it.
std::string owner_mark(const pipeline::Context& context, const std::string& pipeline);

/// The id for a write that no run's intent covers. If that is killed, its files can still be told
/// for the pipeline's own.
std::string new_rewrite_id(const pipeline::Context& context, const std::string& pipeline);

/// In the name of a file that a load wrote only to give older rows a new type.
constexpr std::string_view carried_mark = "-carried";

/// Removes what one write left in `folder`, whose files all have `write_id` in their names.
Status remove_written_files(storage::ObjectStore& store, const std::string& folder,
                            const std::string& write_id);

/// Fails where the pipeline's rows went to the same prefix of another built-in store, since this
/// process would start a second table beside theirs.
Status check_same_store(const pipeline::Context& context, const pipeline::Definition& definition);

}  // namespace weir::destinations
