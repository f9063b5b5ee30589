#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "state/migrations.h"
#include "state/version_table.h"
#include "taps/tap.h"

namespace weir::taps {

/// Of this store's tables, and of the history's.
state::Migrations tap_migrations();

/// The `scriptPath` that stands for a script that was sent ahead of its definition.
std::string staged_script_path(const std::string& script);
constexpr std::string_view staged_script_prefix = "stored:";

/// Every saved version of every tap. Names are matched ignoring case.
class TapStore {
 public:
  using Revise = std::function<Result<Tap>(const std::optional<Tap>& current)>;

  explicit TapStore(state::Database& database)
      : database_(database), versions_(database, "tap_versions") {}

  Result<std::optional<Tap>> find(const std::string& name);
  /// Fails with `not_found`.
  Result<Tap> get(const std::string& name);
  Result<Tap> get_version(const std::string& name, int64_t version);
  /// Sorted by name.
  Result<std::vector<Tap>> all();
  /// Newest first.
  Result<std::vector<state::VersionInfo>> versions(const std::string& name) {
    return versions_.history(name);
  }

  /// Saves what `next` makes of the current version, with no other save in between, unless that
  /// changes nothing. Returns the version that is then current.
  Result<Tap> revise(const std::string& name, const std::string& author, const std::string& note,
                     const Revise& next);

  /// Holds a script for a definition to refer to. Each tap has room for one.
  Status stage_script(const std::string& name, const std::string& script);
  Result<std::optional<std::string>> staged_script(const std::string& name);

  Status remove(const std::string& name);

 private:
  state::Database& database_;
  state::VersionTable versions_;
};

}  // namespace weir::taps
