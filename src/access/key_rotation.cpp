#include "access/key_rotation.h"

#include <algorithm>
#include "access/secrets.h"
#include "base/folder.h"
#include "base/text.h"

namespace weir::access {
namespace {

constexpr const char* proof_label = "the master key";  // No secret's name has a space.

std::string key_file(const Settings& settings) { return settings.home + "/master.key"; }

Result<MasterKey> current_key(const Settings& settings) {
  if (settings.master_key.empty()) return MasterKey::from_file(key_file(settings), false);
  return within("WEIR_MASTER_KEY", MasterKey::from_base64(settings.master_key));
}

Status save_proof(state::Database& database, const MasterKey& key) {
  WEIR_TRY(
      database.execute("INSERT INTO master_key_proof VALUES (1, $1) ON CONFLICT (only_row) DO "
                       "UPDATE SET sealed = $1",
                       {key.seal("", proof_label)}));
  return {};
}

Result<int64_t> seal_all_again(state::Database& database, const Settings& settings) {
  int64_t count = 0;
  WEIR_TRY(database.transaction([&]() -> Status {
    WEIR_TRY(database.serialize_on("secrets"));
    Secrets secrets(database, settings);
    for (const std::string& name : WEIR_TRY(secrets.names())) {
      WEIR_TRY(secrets.set(name, {}));
      ++count;
    }
    return save_proof(database, WEIR_TRY(current_key(settings)));
  }));
  return count;
}

}  // namespace

state::Migrations master_key_migrations() {
  return {"master key",
          {"CREATE TABLE master_key_proof (only_row INTEGER PRIMARY KEY, sealed TEXT NOT NULL)"}};
}

Status check_master_key(state::Database& database, const Settings& settings) {
  return database.transaction([&]() -> Status {
    WEIR_TRY(database.serialize_on("secrets"));
    Secrets secrets(database, settings);
    const std::vector<std::string> names = WEIR_TRY(secrets.names());
    const auto proof = WEIR_TRY(database.query_first("SELECT sealed FROM master_key_proof"));
    const auto key = current_key(settings);
    if (!key && !settings.master_key.empty()) return fail(key.error());
    if (!key && names.empty() && !proof) return {};
    const auto opens = [&](const std::string& name) { return secrets.get(name).has_value(); };
    const auto shut = std::ranges::find_if_not(names, opens);
    if (shut != names.end() && std::ranges::any_of(names, opens)) {
      return fail(ErrorKind::invalid, fmt("the secret {} was saved with another master key", *shut),
                  "Set WEIR_MASTER_KEY to NEW,OLD, and run `weir state rotate-key`.");
    }
    const bool fits = key && (names.empty() ? !proof || key->open(proof->text(0), proof_label)
                                            : shut == names.end());
    if (fits) return proof ? Status() : save_proof(database, *key);
    return fail(ErrorKind::invalid,
                fmt("this install's master key is {}", key ? "another one" : "missing here"),
                "Set WEIR_MASTER_KEY to the key that its other servers use, or to the text of "
                "their master.key; a backup from before a rotation needs master.key.previous too. "
                "If the key "
                "is lost, delete the secrets and run `weir state rotate-key`.");
  });
}

Result<Rotation> rotate_master_key(state::Database& database, const Settings& settings) {
  const auto names = WEIR_TRY(Secrets(database, settings).names());
  if (!settings.master_key.empty()) {
    if (WEIR_TRY(current_key(settings)).count() == 1 && !names.empty()) {
      return fail(ErrorKind::usage, "WEIR_MASTER_KEY holds only one key",
                  "Set it to NEW,OLD for every server and for this command, and run it again. Then "
                  "remove OLD.");
    }
    return Rotation{WEIR_TRY(seal_all_again(database, settings))};
  }
  if (!names.empty()) WEIR_TRY(Secrets(database, settings).get(names.front()));
  const std::string path = key_file(settings);
  const File lock = WEIR_TRY(File::open_or_create(path + ".lock"));
  if (!WEIR_TRY(lock.try_lock()))
    return fail(ErrorKind::conflict, "another rotation is under way", "Wait for it to end.");
  const std::string old_keys = read_file(path).value_or("");
  const std::string new_key = random_master_key() + "\n";
  Rotation rotation{.previous_file = old_keys.empty() ? "" : path + ".previous"};
  if (!old_keys.empty()) {
    const std::string older = read_file(rotation.previous_file).value_or("");
    WEIR_TRY(
        write_atomically(rotation.previous_file, fmt("{}\n{}", trim(old_keys), older), true, 0600));
  }
  WEIR_TRY(write_atomically(path, new_key + old_keys, true, 0600));
  rotation.secrets = WEIR_TRY(seal_all_again(database, settings));
  WEIR_TRY(write_atomically(path, new_key, true, 0600));
  return rotation;
}

}  // namespace weir::access
