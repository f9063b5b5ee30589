#include "mirror/store/sync_state.h"

#include "base/clock.h"
#include "base/ids.h"
#include "base/json.h"
#include "search/index.h"

namespace weir::mirror {

Status SyncState::run(const std::string& sql, state::Parameters parameters) const {
  parameters.insert(parameters.begin(), secret_);
  return database_.execute(sql, parameters).transform([](int64_t) {});
}

Status SyncState::save_settings(const std::string& json_text) const {
  return run(R"sql(
    INSERT INTO mirrors (mirror, incarnation, settings) VALUES ($1, $2, $3)
    ON CONFLICT (mirror) DO UPDATE SET settings = excluded.settings)sql",
             {to_hex(random_bytes(4)), json_text});
}

Status SyncState::save_identity(const std::string& source, const std::string& identity) const {
  return run("UPDATE mirrors SET source = $2, identity_hash = $3 WHERE mirror = $1",
             {source, identity});
}

Status SyncState::save_directory(const Directory& directory) const {
  const Json groups = json_array(directory.members, [](const auto& group) {
    return Json{{"name", group.first}, {"members", group.second}};
  });
  return run("UPDATE mirrors SET directory = $2 WHERE mirror = $1 AND directory <> $2",
             {to_text({{"viewer", directory.viewer},
                       {"viewerGroups", directory.viewer_groups},
                       {"metastoreOwner", directory.metastore_owner},
                       {"groups", groups}})});
}

Result<LastRun> SyncState::last_run() const {
  const auto row = WEIR_TRY(
      database_.query_first("SELECT runs, basis FROM mirrors WHERE mirror = $1", {secret_}));
  if (!row) return LastRun{};
  std::vector<std::string> parts = split(row->text(1), ' ');
  parts.resize(2);
  return LastRun{row->integer(0), {parts[0], parts[1]}};
}

Status SyncState::begin_run(const LastRun& last, const SettingsHash& settings) const {
  const bool new_content = last.settings.content != settings.content;
  if (new_content) {
    WEIR_TRY(run(
        "UPDATE mirror_catalogs SET watermark = NULL, full_since_run = NULL WHERE mirror = $1"));
  }
  if (new_content || last.settings.selection != settings.selection) {
    WEIR_TRY(run("UPDATE mirror_schemas SET digest = NULL WHERE mirror = $1"));
    WEIR_TRY(run("UPDATE mirrors SET lineage_watermark = NULL WHERE mirror = $1"));
    for (const char* table : {"mirror_lineage", "mirror_reads", "mirror_consumers"})
      WEIR_TRY(run(fmt("DELETE FROM {} WHERE mirror = $1", table)));
  }
  return run(R"sql(
    UPDATE mirrors SET runs = $2, basis = $3, attempted_at = $4, outcome = 'unfinished', message = ''
    WHERE mirror = $1)sql",
             {last.number + 1, settings.content + " " + settings.selection, now_ms()});
}

Status SyncState::record_success(SyncOutcome outcome, const std::string& warnings) const {
  return run(
      "UPDATE mirrors SET succeeded_at = attempted_at, outcome = $2, message = $3 WHERE mirror = "
      "$1",
      {to_string(outcome), warnings});
}

Status SyncState::record_failure(const std::string& message) const {
  return run(
      "UPDATE mirrors SET attempted_at = $2, outcome = 'error', message = $3 WHERE mirror = $1",
      {now_ms(), message});
}

Result<std::map<std::string, CatalogProgress>> SyncState::catalogs() const {
  constexpr const char* sql = R"sql(
    SELECT name, watermark, reconciled_at, full_at, full_since_run, missing_views
    FROM mirror_catalogs WHERE mirror = $1)sql";
  std::map<std::string, CatalogProgress> found;
  for (const state::Row& row : WEIR_TRY(database_.query(sql, {secret_})))
    found[row.text(0)] = {row.maybe_integer(1), row.integer(2), row.integer(3),
                          row.maybe_integer(4), row.integer(5)};
  return found;
}

Status SyncState::save_progress(const std::string& catalog, const CatalogProgress& progress) const {
  return run(R"sql(
    UPDATE mirror_catalogs SET watermark = $3, reconciled_at = $4, full_at = $5, full_since_run = $6,
      missing_views = $7
    WHERE mirror = $1 AND name = $2)sql",
             {catalog, progress.watermark_ms, progress.reconciled_ms, progress.full_ms,
              progress.full_since_run, progress.missing_views});
}

Result<SavedDigests> SyncState::digests(const std::string& catalog) const {
  constexpr const char* sql =
      "SELECT name, digest FROM mirror_schemas WHERE mirror = $1 AND catalog_name = $2";
  SavedDigests found;
  for (const state::Row& row : WEIR_TRY(database_.query(sql, {secret_, catalog})))
    found[row.text(0)] = row.maybe_integer(1);
  return found;
}

Status SyncState::save_digest(const std::string& catalog, const std::string& schema,
                              std::optional<int64_t> digest) const {
  return run(
      "UPDATE mirror_schemas SET digest = $4 WHERE mirror = $1 AND catalog_name = $2 AND name = $3",
      {catalog, schema, digest});
}

Result<std::vector<KnownObject>> SyncState::known(const std::string& condition,
                                                  const state::Parameters& parameters) const {
  const std::string sql = fmt(R"sql(
    SELECT id, kind, catalog_name, schema_name, name, object_type, presence,
      CASE WHEN verified = 1 THEN digest END, altered_at, seen_at, seen_run
    FROM mirror_objects WHERE mirror = $1 AND {})sql",
                              condition);
  std::vector<KnownObject> objects;
  for (const state::Row& row : WEIR_TRY(database_.query(sql, parameters))) {
    objects.push_back({row.integer(0),
                       parse_object_kind(row.text(1)).value_or(ObjectKind::table),
                       {row.text(2), row.text(3), row.text(4)},
                       row.text(5),
                       parse_presence(row.text(6)),
                       row.maybe_integer(7),
                       row.integer(8),
                       row.integer(9),
                       row.integer(10)});
  }
  return objects;
}

Result<std::vector<KnownObject>> SyncState::objects_in(const std::string& catalog,
                                                       const std::string& schema) const {
  return known(R"sql(catalog_name = $2 AND schema_name = $3 AND kind <> 'model'
    AND presence || '' IN ('live', 'withheld'))sql",
               {secret_, catalog, schema});
}

Result<std::vector<KnownObject>> SyncState::models_in(const std::string& catalog) const {
  return known("presence IN ('live', 'withheld') AND kind = 'model' AND catalog_name || '' = $2",
               {secret_, catalog});
}

Result<std::vector<KnownObject>> SyncState::objects_that_are(Presence presence,
                                                             const std::string& catalog) const {
  return known("catalog_name || '' = $2 AND presence = $3",
               {secret_, catalog, to_string(presence)});
}

Result<int64_t> SyncState::count_tables(const std::string& catalog) const {
  constexpr const char* sql = R"sql(
    SELECT count(*) FROM mirror_objects
    WHERE mirror = $1 AND presence IN ('live', 'withheld') AND kind = 'table'
    AND catalog_name = $2)sql";
  return WEIR_TRY(database_.query(sql, {secret_, catalog})).front().integer(0);
}

Result<bool> SyncState::is_untouched(int64_t row, int64_t run) const {
  constexpr const char* sql = R"sql(
    SELECT 1 FROM mirror_objects
    WHERE id = $1 AND seen_run <> $2 AND presence IN ('live', 'withheld'))sql";
  return WEIR_TRY(database_.query_first(sql, {row, run})).has_value();
}

Status SyncState::verify(const std::string& catalog, const std::string& schema,
                         int64_t run_number) const {
  return run(R"sql(
    UPDATE mirror_objects SET verified = 1
    WHERE mirror = $1 AND catalog_name = $2 AND schema_name = $3 AND seen_run = $4
    AND verified = 0)sql",
             {catalog, schema, run_number});
}

Status SyncState::invalidate(ObjectKind kind, const TableName& name) const {
  return run(R"sql(
    UPDATE mirror_objects SET digest = NULL
    WHERE mirror = $1 AND catalog_name = $2 AND schema_name = $3 AND name = $4 AND kind = $5)sql",
             {name.catalog, name.schema, name.table, to_string(kind)});
}

Status SyncState::expire_changes(int64_t before_ms) const {
  constexpr const char* first_kept = R"sql(
    SELECT COALESCE((SELECT position - 1 FROM mirror_changes WHERE mirror = $1 AND recorded_at >= $2
      ORDER BY position LIMIT 1), last_change), expired_change FROM mirrors WHERE mirror = $1)sql";
  const auto ends = WEIR_TRY(database_.query_first(first_kept, {secret_, before_ms}));
  if (!ends || ends->integer(0) <= ends->integer(1)) return {};
  const int64_t through = ends->integer(0);
  WEIR_TRY(run("DELETE FROM mirror_changes WHERE mirror = $1 AND position <= $2", {through}));
  WEIR_TRY(run("UPDATE mirrors SET expired_change = $2 WHERE mirror = $1", {through}));
  // A sink may still have to learn of a deletion.
  constexpr const char* forgotten = R"sql(
    FROM mirror_objects WHERE mirror = $1 AND presence IN ('deleted', 'hidden') AND last_change <= $2
    AND NOT EXISTS (SELECT 1 FROM mirror_pushed WHERE table_row = mirror_objects.id))sql";
  WEIR_TRY(
      run(fmt("DELETE FROM mirror_documents WHERE id IN (SELECT id {})", forgotten), {through}));
  return run(fmt("DELETE {}", forgotten), {through});
}

Status SyncState::clear() const {
  WEIR_TRY(
      run("DELETE FROM mirror_documents WHERE id IN (SELECT id FROM mirror_objects WHERE mirror = "
          "$1)"));
  for (const char* table :
       {"mirror_lineage", "mirror_reads", "mirror_consumers", "mirror_changes", "mirror_references",
        "mirror_view_sources", "mirror_objects", "mirror_schemas", "mirror_catalogs"}) {
    WEIR_TRY(run(fmt("DELETE FROM {} WHERE mirror = $1", table)));
  }
  // What was sent tells Weir's own edits in the sink from people's.
  WEIR_TRY(run("UPDATE mirror_pushed SET table_row = NULL, version = '' WHERE mirror = $1"));
  WEIR_TRY(run(R"sql(
    UPDATE mirrors SET incarnation = $2, last_change = 0, expired_change = 0, announced_change = 0,
      lineage_watermark = NULL, succeeded_at = NULL, directory = '{}'
    WHERE mirror = $1)sql",
               {to_hex(random_bytes(4))}));
  return search::Index(database_, secret_).clear();
}

Status SyncState::erase() const {
  WEIR_TRY(clear());
  WEIR_TRY(run("DELETE FROM mirror_pushed WHERE mirror = $1"));
  return run("DELETE FROM mirrors WHERE mirror = $1");
}

}  // namespace weir::mirror
