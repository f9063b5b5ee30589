#include "access/key_rotation.h"
#include "api/access/operations.h"
#include "api/access/state_copies.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "queue/upload_store.h"
#include "storage/location.h"

namespace weir::api {
namespace {

struct WrittenBackup {
  std::string file;
  int64_t bytes = 0;
  WEIR_RECORD("", file, bytes);

  std::string text() const {
    return fmt("Wrote {} to {}. Keep the master key too, somewhere else.\n", byte_size(bytes),
               printable(file));
  }
};

struct CopiedState {
  int64_t rows = 0;
  std::vector<std::string> warnings;
  WEIR_RECORD("", rows, warnings);
};

std::string restored_text(const CopiedState& state) {
  return fmt("Restored {} of state.\n", count_of(state.rows, "row"));
}

std::string copied_text(const CopiedState& state) {
  return fmt(
      "Copied {} of state. Now set WEIR_DATABASE_URL to that URL, and keep the master key and the "
      "store.\n",
      count_of(state.rows, "row"));
}

struct RotatedMasterKey {
  int64_t secrets = 0;
  std::string previous_key_file;
  WEIR_RECORD("", secrets, unless_empty(previous_key_file));

  std::string text() const {
    return fmt("Encrypted {} with the new key.{}\n", count_of(secrets, "secret"),
               previous_key_file.empty() ? ""
                                         : fmt(" Earlier backups need the old one, which is in {}.",
                                               printable(previous_key_file)));
  }
};

Result<WrittenBackup> back_up(const Call& call) {
  const std::string file = call.input["file"].text();
  WEIR_TRY(back_up_state(call.context, file));
  return WrittenBackup{absolute_path(file), WEIR_TRY(WEIR_TRY(File::open(file)).size())};
}

Result<CopiedState> restore_backup(const Call& call) {
  if (!call.input["yes"].boolean_or(false)) {
    return fail(ErrorKind::usage,
                "this replaces all definitions, runs, secrets and mirrors with the backup's",
                "Stop the servers, then add --yes to go ahead.");
  }
  const Restored restored = WEIR_TRY(restore_state(call.context, call.input["file"].text(),
                                                   call.input["withKeys"].boolean_or(false)));
  std::vector<std::string> warnings;
  if (!access::check_master_key(call.context.database, call.context.settings)) {
    warnings.emplace_back(
        "the backup's secrets need the master key that it was made with. After a rotation, append "
        "master.key.previous to master.key, and rotate again.");
  }
  if (!restored.withdrawn_keys.empty()) {
    warnings.push_back(
        fmt("this state cannot tell which API keys were revoked after the backup, so these do not "
            "work yet: {}. Give each a new value with `weir key rotate LABEL`. If none was revoked "
            "or rotated, restore again with --with-keys.",
            listed(restored.withdrawn_keys)));
  }
  return CopiedState{restored.rows, warnings};
}

Result<CopiedState> copy_to_postgres(const Call& call) {
  CopiedState copied{WEIR_TRY(copy_state(call.context, call.input["to"].text()))};
  const auto waiting = WEIR_TRY(queue::UploadStore(call.context.database).count_waiting());
  if (waiting > 0 && storage::local_path(call.context.settings.store)) {
    copied.warnings.push_back(
        fmt("the queue has {}, whose files are on this machine. Let a server here load "
            "them before one starts elsewhere.",
            count_of(waiting, "upload")));
  }
  return copied;
}

Result<RotatedMasterKey> rotate_master(const Call& call) {
  const access::Rotation rotation =
      WEIR_TRY(access::rotate_master_key(call.context.database, call.context.settings));
  return RotatedMasterKey{rotation.secrets, rotation.previous_file};
}

}  // namespace

/// These reach the machine's files, so they have no route and no tool.
std::vector<Operation> state_operations() {
  using enum ParameterKind;
  return {
      {.command = "state backup",
       .summary = "Write the state to one file, while Weir goes on running",
       .details = "It holds definitions, runs, encrypted secrets, keys, mirrors and the audit log. "
                  "It holds neither\nthe tables nor the master key.",
       .parameters = {{"file", text, "FILE", "A new file", true}},
       .handler = back_up,
       .audit = "state/backup"},
      {.command = "state restore",
       .summary = "Replace the state with a backup's",
       .details = "Tables are not touched. Each Iceberg pipeline's next run learns from its table "
                  "what was loaded\nsince the backup.",
       .parameters = {{"file", text, "FILE", "From `weir state backup`", true},
                      {"yes", flag, "-y,--yes", "Go ahead"},
                      {"withKeys", flag, "--with-keys",
                       "Also bring back its API keys, even any that were revoked since"}},
       .effect = Effect::saves,
       .handler = {restore_backup, restored_text},
       .audit = "state/restore"},
      {.command = "state copy",
       .summary = "Copy the state to an empty PostgreSQL database",
       .details = "Stop the servers first, since what they do afterwards is not copied. Then set "
                  "WEIR_DATABASE_URL.",
       .parameters = {{"to", text, "--to URL", "postgresql://USER:PASSWORD@HOST/DATABASE", true}},
       .handler = {copy_to_postgres, copied_text},
       .audit = "state/copy"},
      {.command = "state rotate-key",
       .summary = "Encrypt the secrets with a new master key",
       .details = "A key file gets a new key. With WEIR_MASTER_KEY, first set it to NEW,OLD "
                  "everywhere, and\nafterwards to NEW.",
       .effect = Effect::writes,
       .handler = rotate_master,
       .audit = "state/rotate-key"}};
}

}  // namespace weir::api
