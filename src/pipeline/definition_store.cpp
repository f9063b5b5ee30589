#include "pipeline/definition_store.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "pipeline/definition_json.h"

namespace weir::pipeline {

state::Migrations definition_migrations() {
  return {"pipelines", {R"sql(
    CREATE TABLE pipeline_versions (
      folded_name TEXT NOT NULL,
      version BIGINT NOT NULL,
      definition TEXT NOT NULL,
      created_at BIGINT NOT NULL,
      created_by TEXT NOT NULL,
      note TEXT NOT NULL,
      PRIMARY KEY (folded_name, version)
    ))sql"}};
}

Result<std::optional<Definition>> DefinitionStore::find(const std::string& name) {
  const auto row =
      WEIR_TRY(database_.query_first("SELECT definition FROM pipeline_versions WHERE folded_name = "
                                     "$1 ORDER BY version DESC LIMIT 1",
                                     {unicode_lower(name)}));
  if (!row) return std::nullopt;
  return WEIR_TRY(parse_definition(row->text(0)));
}

Result<Definition> DefinitionStore::get(const std::string& name) {
  if (auto definition = WEIR_TRY(find(name))) return *std::move(definition);
  std::vector<std::string> names;
  for (const Definition& definition : WEIR_TRY(all())) names.push_back(definition.name);
  std::string fix = did_you_mean(name, names);
  if (fix.empty())
    fix = names.empty() ? "Create one with `weir load FILE`." : "See `weir pipeline list`.";
  return fail(ErrorKind::not_found, fmt("there is no pipeline named {}", in_quotes(name)), fix);
}

Result<Definition> DefinitionStore::get_version(const std::string& name, int64_t version) {
  const auto row = WEIR_TRY(database_.query_first(
      "SELECT definition FROM pipeline_versions WHERE folded_name = $1 AND version = $2",
      {unicode_lower(name), version}));
  if (row) return parse_definition(row->text(0));
  return fail(ErrorKind::not_found,
              fmt("pipeline {} has no version {}", WEIR_TRY(get(name)).name, version),
              fmt("See `weir pipeline versions {}`.", shell_word(name)));
}

Result<std::vector<Definition>> DefinitionStore::all() {
  const auto rows = WEIR_TRY(database_.query(R"sql(
    SELECT definition FROM pipeline_versions v
    WHERE version = (SELECT MAX(version) FROM pipeline_versions WHERE folded_name = v.folded_name))sql"));
  std::vector<Definition> definitions;
  definitions.reserve(rows.size());
  for (const state::Row& row : rows) definitions.push_back(WEIR_TRY(parse_definition(row.text(0))));
  std::ranges::sort(definitions, {}, &Definition::name);
  return definitions;
}

Result<std::vector<VersionInfo>> DefinitionStore::versions(const std::string& name) {
  WEIR_TRY(get(name));
  const auto rows =
      WEIR_TRY(database_.query("SELECT version, created_at, created_by, note FROM "
                               "pipeline_versions WHERE folded_name = $1 ORDER BY version DESC",
                               {unicode_lower(name)}));
  std::vector<VersionInfo> versions;
  versions.reserve(rows.size());
  for (const state::Row& row : rows)
    versions.push_back({row.integer(0), row.integer(1), row.text(2), row.text(3)});
  return versions;
}

Result<int64_t> DefinitionStore::revise(const std::string& name, const std::string& author,
                                        const std::string& note, const Revise& next) {
  int64_t version = 0;
  WEIR_TRY(database_.transaction([&]() -> Status {
    WEIR_TRY(database_.serialize_on("definition " + unicode_lower(name)));
    const std::optional<Definition> current = WEIR_TRY(find(name));
    version = current ? current->version : 0;
    std::optional<Definition> revised = WEIR_TRY(next(current));
    if (!revised) return {};
    revised->version = ++version;
    WEIR_TRY(database_.execute(
        "INSERT INTO pipeline_versions VALUES ($1, $2, $3, $4, $5, $6)",
        {unicode_lower(name), version, serialize(*revised), now_ms(), author, note}));
    return {};
  }));
  return version;
}

Status DefinitionStore::remove(const std::string& name) {
  WEIR_TRY(database_.execute("DELETE FROM pipeline_versions WHERE folded_name = $1",
                             {unicode_lower(name)}));
  return {};
}

}  // namespace weir::pipeline
