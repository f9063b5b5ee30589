#include "pipeline/run_store.h"

namespace weir::pipeline {

state::Migrations run_migrations() {
  return {
      "runs",
      {R"sql(
    CREATE TABLE runs (
      position {serial_key},
      id TEXT NOT NULL UNIQUE,
      pipeline TEXT NOT NULL,
      folded_pipeline TEXT NOT NULL,
      definition_version BIGINT NOT NULL,
      status TEXT NOT NULL,
      mode TEXT NOT NULL,
      source TEXT NOT NULL,
      fingerprint TEXT NOT NULL,
      idempotency_key TEXT,
      started_at BIGINT NOT NULL,
      finished_at BIGINT NOT NULL,
      record_count BIGINT NOT NULL,
      table_name TEXT NOT NULL,
      location TEXT NOT NULL,
      metadata_location TEXT NOT NULL,
      snapshot_id TEXT NOT NULL,
      error TEXT NOT NULL,
      fix TEXT NOT NULL,
      unreported INTEGER NOT NULL,
      read_count BIGINT NOT NULL,
      rejected_count BIGINT NOT NULL,
      added_count BIGINT NOT NULL,
      reject_file TEXT NOT NULL,
      quality TEXT NOT NULL,
      announced_status TEXT NOT NULL DEFAULT 'processing'
    );
    CREATE INDEX runs_unannounced ON runs (position) WHERE status <> announced_status;
    CREATE INDEX runs_by_pipeline ON runs (folded_pipeline, position);
    CREATE INDEX runs_by_fingerprint ON runs (folded_pipeline, fingerprint);
    CREATE INDEX runs_by_key ON runs (folded_pipeline, idempotency_key) WHERE idempotency_key IS NOT NULL;
    CREATE INDEX runs_processing ON runs (folded_pipeline) WHERE status = 'processing';
    CREATE TABLE run_events (
      run_id TEXT NOT NULL REFERENCES runs (id),
      position BIGINT NOT NULL,
      recorded_at BIGINT NOT NULL,
      level TEXT NOT NULL,
      description TEXT NOT NULL,
      PRIMARY KEY (run_id, position)
    );
    CREATE TABLE run_intents (
      run_id TEXT PRIMARY KEY REFERENCES runs (id),
      definition TEXT NOT NULL,
      detail TEXT NOT NULL
    ))sql",
       // No foreign keys: after a restore, these rows wait for runs that the table has yet to show.
       R"sql(
    ALTER TABLE runs ADD COLUMN skipped_files BIGINT NOT NULL DEFAULT 0;
    CREATE TABLE run_places (
      run_id TEXT PRIMARY KEY,
      place TEXT NOT NULL,
      replaces TEXT NOT NULL,
      follows BIGINT,
      partitions TEXT
    );
    CREATE TABLE run_files (
      folded_pipeline TEXT NOT NULL,
      content TEXT NOT NULL,
      run_id TEXT NOT NULL,
      name TEXT NOT NULL,
      sheet TEXT,
      records TEXT,
      file_count BIGINT NOT NULL,
      PRIMARY KEY (folded_pipeline, content, run_id)
    );
    CREATE INDEX run_files_by_run ON run_files (run_id))sql",
       R"sql(
    ALTER TABLE runs ADD COLUMN inserted_count BIGINT;
    ALTER TABLE runs ADD COLUMN updated_count BIGINT;
    ALTER TABLE runs ADD COLUMN deleted_count BIGINT;
    ALTER TABLE runs ADD COLUMN undoes TEXT NOT NULL DEFAULT '';
    ALTER TABLE runs ADD COLUMN statement_id TEXT NOT NULL DEFAULT '';
    CREATE INDEX runs_by_undone ON runs (undoes) WHERE undoes <> '';
    CREATE TABLE run_marks (
      run_id TEXT PRIMARY KEY,
      folded_pipeline TEXT NOT NULL,
      is_time INTEGER NOT NULL,
      highest BIGINT NOT NULL
    );
    CREATE INDEX run_marks_by_pipeline ON run_marks (folded_pipeline, highest))sql",
       // A file's location joins the key, since a tap loads the same bytes from two places.
       R"sql(
    CREATE TABLE located_files (
      folded_pipeline TEXT NOT NULL,
      content TEXT NOT NULL,
      run_id TEXT NOT NULL,
      name TEXT NOT NULL,
      sheet TEXT,
      records TEXT,
      file_count BIGINT NOT NULL,
      location TEXT NOT NULL,
      version TEXT,
      is_named INTEGER NOT NULL,
      replaces INTEGER NOT NULL,
      PRIMARY KEY (folded_pipeline, content, run_id, location)
    );
    INSERT INTO located_files SELECT folded_pipeline, content, run_id, name, sheet, records,
      file_count, '', NULL, 0, 0 FROM run_files;
    DROP TABLE run_files;
    ALTER TABLE located_files RENAME TO run_files;
    CREATE INDEX run_files_by_run ON run_files (run_id);
    CREATE INDEX run_files_by_location ON run_files (folded_pipeline, location))sql"}};
}

}  // namespace weir::pipeline
