#pragma once

#include <string>
#include <vector>

#include "access/master_key.h"
#include "base/json_reader.h"
#include "model/credentials.h"
#include "model/settings.h"
#include "state/database.h"
#include "state/migrations.h"

namespace weir::access {

state::Migrations secret_migrations();

/// Named sets of fields, encrypted in the state database. Nothing is cached, so a change applies
/// from the next call in every process.
class Secrets {
 public:
  Secrets(state::Database& database, const Settings& settings)
      : database_(database), settings_(settings) {}

  /// Creates the secret, or changes it as `merge_fields` does. Returns all its fields.
  Result<TextMap> set(const std::string& name, const TextMap& fields);

  /// These two fail with `not_found` for an unknown name.
  Result<TextMap> get(const std::string& name);
  Status remove(const std::string& name);

  /// Fails as `get` does, or where the secret lacks what a workspace needs.
  Result<WorkspaceAccess> workspace(const std::string& name);

  /// What `storage::open_store` takes. An empty name stands for the cloud's default credentials.
  Result<StoreCredentials> for_store(const std::string& name);

  Result<std::vector<std::string>> names();

 private:
  Result<MasterKey> master_key(bool may_create) const;
  static std::unexpected<Error> unknown(const std::string& name);

  state::Database& database_;
  const Settings& settings_;
};

}  // namespace weir::access
