#include "access/secrets.h"

#include "access/secret_fields.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"

namespace weir::access {
namespace {

Status check(const std::string& name, const TextMap& fields) {
  if (name.empty() || name.size() > 128 || percent_encode(name, "-_.") != name) {
    return fail(ErrorKind::invalid, "that is not a valid name for a secret",
                "Use up to 128 letters, digits, hyphens, underscores and dots.");
  }
  for (const auto& [field, value] : fields) {
    if (field.empty() || percent_encode(field, "-_.") != field) {
      return fail(ErrorKind::invalid, "a field's name may hold only letters, digits and - _ .");
    }
    if (!is_utf8(value)) {
      return fail(ErrorKind::invalid, fmt("the value of {} is not UTF-8 text", field),
                  "Encode binary values in base64.");
    }
  }
  return {};
}

}  // namespace

state::Migrations secret_migrations() {
  return {"secrets", {R"sql(
    CREATE TABLE secrets (
      name TEXT PRIMARY KEY,
      sealed_fields TEXT NOT NULL,
      updated_at BIGINT NOT NULL
    ))sql"}};
}

Result<TextMap> Secrets::set(const std::string& name, const TextMap& fields) {
  WEIR_TRY(check(name, fields));
  TextMap merged;
  WEIR_TRY(database_.transaction([&]() -> Status {
    WEIR_TRY(database_.serialize_on("secrets"));
    // Opening any secret proves the key, so that one install never mixes two.
    const std::vector<std::string> existing = WEIR_TRY(names());
    const bool known = std::ranges::contains(existing, name);
    TextMap saved;
    if (!existing.empty()) saved = WEIR_TRY(get(known ? name : existing.front()));
    merged = merge_fields(known ? saved : TextMap{}, fields);
    const MasterKey key = WEIR_TRY(master_key(existing.empty()));
    WEIR_TRY(database_.execute(
        R"sql(
          INSERT INTO secrets (name, sealed_fields, updated_at) VALUES ($1, $2, $3)
          ON CONFLICT (name) DO UPDATE
            SET sealed_fields = excluded.sealed_fields, updated_at = excluded.updated_at)sql",
        {name, key.seal(to_text(merged), name), now_ms()}));
    return {};
  }));
  return merged;
}

Result<TextMap> Secrets::get(const std::string& name) {
  const auto row =
      WEIR_TRY(database_.query_first("SELECT sealed_fields FROM secrets WHERE name = $1", {name}));
  if (!row) return unknown(name);
  const MasterKey key = WEIR_TRY(master_key(/*may_create=*/false));
  const std::string plain =
      WEIR_TRY(within(fmt("secret {}", in_quotes(name)), key.open(row->text(0), name)));
  return WEIR_TRY(JsonReader::parse(plain)).text_map();
}

Result<WorkspaceAccess> Secrets::workspace(const std::string& name) {
  return workspace_access(name, WEIR_TRY(get(name)));
}

Result<StoreCredentials> Secrets::for_store(const std::string& name) {
  return StoreCredentials{.secret = name,
                          .fields = name.empty() ? TextMap() : by_usual_names(WEIR_TRY(get(name))),
                          .retry_seconds = settings_.retry_seconds};
}

Status Secrets::remove(const std::string& name) {
  if (WEIR_TRY(database_.execute("DELETE FROM secrets WHERE name = $1", {name})) == 0) {
    return unknown(name);
  }
  return {};
}

Result<std::vector<std::string>> Secrets::names() {
  std::vector<std::string> names;
  for (const state::Row& row : WEIR_TRY(database_.query("SELECT name FROM secrets"))) {
    names.push_back(row.text(0));
  }
  std::ranges::sort(names);  // The two databases collate differently.
  return names;
}

Result<MasterKey> Secrets::master_key(bool may_create) const {
  if (settings_.master_key.empty()) {
    return MasterKey::from_file(settings_.home + "/master.key", may_create);
  }
  return within("WEIR_MASTER_KEY", MasterKey::from_base64(settings_.master_key));
}

std::unexpected<Error> Secrets::unknown(const std::string& name) {
  return fail(ErrorKind::not_found, fmt("there is no secret named {}", in_quotes(name)),
              fmt("Create it with `weir secret set {} FIELD=VALUE…`, or see `weir secret list`.",
                  shell_word(name)));
}

}  // namespace weir::access
