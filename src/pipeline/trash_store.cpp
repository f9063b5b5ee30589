#include "pipeline/trash_store.h"

#include "base/clock.h"
#include "base/ids.h"
#include "base/unicode.h"
#include "pipeline/definition_json.h"
#include "pipeline/run_store.h"

namespace weir::pipeline {

state::Migrations trash_migrations() {
  return {"trash", {R"sql(
    CREATE TABLE trash (
      id TEXT PRIMARY KEY,
      folded_pipeline TEXT NOT NULL,
      definition TEXT NOT NULL,
      reason TEXT NOT NULL,
      memento TEXT NOT NULL,
      trashed_at BIGINT NOT NULL,
      file_count BIGINT NOT NULL,
      is_open INTEGER NOT NULL
    );
    CREATE TABLE trashed_runs (
      run_id TEXT PRIMARY KEY,
      trash_id TEXT NOT NULL,
      fingerprint TEXT NOT NULL,
      idempotency_key TEXT
    );
    CREATE TABLE trashed_versions (
      trash_id TEXT NOT NULL,
      version BIGINT NOT NULL,
      definition TEXT NOT NULL,
      created_at BIGINT NOT NULL,
      created_by TEXT NOT NULL,
      note TEXT NOT NULL,
      PRIMARY KEY (trash_id, version)
    ))sql"}};
}

Result<TrashEntry> TrashStore::open(const Definition& definition, const std::string& reason,
                                    const std::string& memento) {
  for (TrashEntry& entry : WEIR_TRY(list(definition.name))) {
    if (entry.is_open) return std::move(entry);
  }
  TrashEntry entry{random_uuid(), definition, reason, memento, now_ms(), 0, true};
  WEIR_TRY(save(entry));
  return entry;
}

Status TrashStore::save(const TrashEntry& entry) {
  WEIR_TRY(database_.execute(
      R"sql(
    INSERT INTO trash VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
    ON CONFLICT (id) DO UPDATE SET definition = $3, reason = $4, file_count = $7, is_open = $8)sql",
      {entry.id, unicode_lower(entry.definition.name), serialize(entry.definition), entry.reason,
       entry.memento, entry.trashed_ms, entry.files, entry.is_open}));
  return {};
}

Status TrashStore::take_runs(const TrashEntry& entry, const std::string& spared_snapshot) {
  return database_.transaction([&]() -> Status {
    WEIR_TRY(database_.execute(R"sql(
      INSERT INTO trashed_runs SELECT id, $1, fingerprint, idempotency_key FROM runs
      WHERE folded_pipeline = $2 AND fingerprint <> '' AND status IN ('success', 'warning')
        AND ($3 = '' OR snapshot_id <> $3)
      ON CONFLICT DO NOTHING)sql",
                               {entry.id, unicode_lower(entry.definition.name), spared_snapshot}));
    WEIR_TRY(database_.execute(R"sql(
      UPDATE runs SET idempotency_key = NULL, fingerprint = '', unreported = 0
      WHERE id IN (SELECT run_id FROM trashed_runs WHERE trash_id = $1))sql",
                               {entry.id}));
    return {};
  });
}

Status TrashStore::take_versions(const TrashEntry& entry) {
  WEIR_TRY(database_.execute(R"sql(
    INSERT INTO trashed_versions SELECT $1, version, definition, created_at, created_by, note
    FROM pipeline_versions WHERE folded_name = $2 ON CONFLICT DO NOTHING)sql",
                             {entry.id, unicode_lower(entry.definition.name)}));
  return {};
}

Status TrashStore::give_back(const TrashEntry& entry) {
  return database_.transaction([&]() -> Status {
    WEIR_TRY(database_.execute(R"sql(
      UPDATE runs SET fingerprint = t.fingerprint, idempotency_key = t.idempotency_key
      FROM trashed_runs AS t WHERE t.run_id = runs.id AND t.trash_id = $1)sql",
                               {entry.id}));
    WEIR_TRY(database_.execute(R"sql(
      INSERT INTO pipeline_versions SELECT $2, version, definition, created_at, created_by, note
      FROM trashed_versions WHERE trash_id = $1
        AND NOT EXISTS (SELECT 1 FROM pipeline_versions WHERE folded_name = $2))sql",
                               {entry.id, unicode_lower(entry.definition.name)}));
    return remove(entry);
  });
}

Status TrashStore::remove(const TrashEntry& entry) {
  return database_.transaction([&]() -> Status {
    for (const char* rows :
         {"trashed_runs WHERE trash_id", "trashed_versions WHERE trash_id", "trash WHERE id"})
      WEIR_TRY(database_.execute(fmt("DELETE FROM {} = $1", rows), {entry.id}));
    return RunStore(database_).forget_released_files(entry.definition.name);
  });
}

Result<std::vector<TrashEntry>> TrashStore::list(const std::optional<std::string>& pipeline) {
  std::vector<TrashEntry> entries;
  for (const state::Row& row : WEIR_TRY(database_.query(R"sql(
         SELECT id, definition, reason, memento, trashed_at, file_count, is_open FROM trash
         WHERE $1 = '' OR folded_pipeline = $1 ORDER BY trashed_at DESC)sql",
                                                        {unicode_lower(pipeline.value_or(""))}))) {
    entries.push_back({row.text(0), WEIR_TRY(parse_definition(row.text(1))), row.text(2),
                       row.text(3), row.integer(4), row.integer(5), row.integer(6) != 0});
  }
  return entries;
}

}  // namespace weir::pipeline
