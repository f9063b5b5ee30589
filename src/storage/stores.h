#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json_reader.h"
#include "model/credentials.h"
#include "storage/object_store.h"

// All that other code knows of the kinds of store. None of these makes a network call of its own.
namespace weir::storage {

/// The store for `location`, which also reaches whatever else of its kind the credentials do. Fails
/// where no store has the scheme, or where the secret lacks a field.
Result<std::shared_ptr<ObjectStore>> open_store(std::string_view location,
                                                const StoreCredentials& credentials);

/// Files on this machine. With a `root`, it refuses to change anything outside that folder. Needs a
/// file system with hard links, for `put_if_absent`.
std::shared_ptr<ObjectStore> make_local_store(std::string root = {});

/// Asks an Iceberg catalog for the properties that it gives with a table.
using Vend = std::function<Result<TextMap>()>;

/// The store for `location` with the credentials that `vend` gives, which is asked again before
/// they expire. Null where it gives none for that store, or refuses to.
Result<std::shared_ptr<ObjectStore>> open_vended_store(std::string_view location,
                                                       StoreCredentials credentials, Vend vend);

/// The values of a definition's `provider` that name a cloud's store.
std::vector<std::string> providers();

/// The location of a bucket. Requires one of `providers`.
std::string bucket_location(std::string_view provider, std::string_view bucket);

/// Fails unless `bucket` is written as the provider's locations have it. Any other provider takes a
/// plain name.
Status check_bucket(std::string_view provider, std::string_view bucket);

/// Fails unless `location` is a folder on this machine, or names a bucket as its store requires.
Status check_location(std::string_view location);

/// Whether the location is in a bucket that a catalog has made for one table. Its objects cannot be
/// listed or removed, and the catalog clears away those that the table does not use.
bool is_kept_by_catalog(std::string_view location);

/// Whether a table at `location` is within reach of a pipeline that writes to `home`: inside the
/// same bucket, or in one of the same store that a catalog keeps.
bool is_in_reach(std::string_view location, std::string_view home);

/// The vendor's command that lists what a bucket keeps of removed files. Requires a cloud's
/// location.
std::string versions_command(std::string_view location);

/// "s3://, abfss:// or gs://", for help and messages.
std::string cloud_schemes();

/// The fields that the stores read in a secret.
std::vector<SecretField> secret_fields();

}  // namespace weir::storage
