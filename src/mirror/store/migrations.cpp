#include "mirror/store/migrations.h"

namespace weir::mirror {

// In every table, `mirror` is the name of the mirror's secret.
state::Migrations mirror_migrations() {
  return {"mirror",
          {R"sql(
    CREATE TABLE mirrors (
      mirror TEXT PRIMARY KEY,
      incarnation TEXT NOT NULL,
      settings TEXT NOT NULL,
      basis TEXT NOT NULL DEFAULT '',
      runs BIGINT NOT NULL DEFAULT 0,
      last_change BIGINT NOT NULL DEFAULT 0,
      expired_change BIGINT NOT NULL DEFAULT 0,
      lineage_watermark BIGINT,
      sink_target TEXT NOT NULL DEFAULT '',
      attempted_at BIGINT,
      succeeded_at BIGINT,
      outcome TEXT NOT NULL DEFAULT '',
      message TEXT NOT NULL DEFAULT ''
    );
    CREATE TABLE mirror_catalogs (
      mirror TEXT NOT NULL,
      name TEXT NOT NULL,
      document TEXT NOT NULL,
      watermark BIGINT,
      reconciled_at BIGINT NOT NULL DEFAULT 0,
      full_at BIGINT NOT NULL DEFAULT 0,
      full_since_run BIGINT,
      PRIMARY KEY (mirror, name)
    );
    CREATE TABLE mirror_schemas (
      mirror TEXT NOT NULL,
      catalog_name TEXT NOT NULL,
      name TEXT NOT NULL,
      document TEXT NOT NULL,
      digest BIGINT,
      PRIMARY KEY (mirror, catalog_name, name)
    );
    CREATE TABLE mirror_tables (
      id {serial_key},
      mirror TEXT NOT NULL,
      catalog_name TEXT NOT NULL,
      schema_name TEXT NOT NULL,
      name TEXT NOT NULL,
      table_id TEXT NOT NULL,
      table_type TEXT NOT NULL,
      presence TEXT NOT NULL,
      digest BIGINT,
      altered_at BIGINT NOT NULL,
      seen_at BIGINT NOT NULL,
      seen_run BIGINT NOT NULL,
      last_change BIGINT NOT NULL
    );
    CREATE INDEX mirror_tables_by_name ON mirror_tables (mirror, catalog_name, schema_name, name);
    CREATE INDEX mirror_tables_by_table_id ON mirror_tables (mirror, table_id);
    CREATE INDEX mirror_tables_by_presence ON mirror_tables (mirror, presence, catalog_name);
    CREATE TABLE mirror_documents (id BIGINT PRIMARY KEY, document TEXT NOT NULL);
    CREATE TABLE mirror_references (
      mirror TEXT NOT NULL,
      parent TEXT NOT NULL,
      child BIGINT NOT NULL,
      stale BIGINT NOT NULL DEFAULT 0,
      PRIMARY KEY (mirror, parent, child)
    );
    CREATE INDEX mirror_references_by_child ON mirror_references (child);
    CREATE TABLE mirror_changes (
      mirror TEXT NOT NULL,
      position BIGINT NOT NULL,
      table_row BIGINT NOT NULL,
      recorded_at BIGINT NOT NULL,
      kind TEXT NOT NULL,
      table_name TEXT NOT NULL,
      previous_name TEXT NOT NULL,
      table_id TEXT NOT NULL,
      breaking BIGINT NOT NULL,
      diff TEXT NOT NULL,
      PRIMARY KEY (mirror, position)
    );
    CREATE INDEX mirror_changes_by_table ON mirror_changes (table_row, position);
    CREATE TABLE mirror_lineage (
      mirror TEXT NOT NULL,
      source_table TEXT NOT NULL,
      target_table TEXT NOT NULL,
      source_column TEXT NOT NULL,
      target_column TEXT NOT NULL,
      seen_at BIGINT NOT NULL,
      pushed BIGINT NOT NULL DEFAULT 0,
      PRIMARY KEY (mirror, source_table, target_table, source_column, target_column)
    );
    CREATE INDEX mirror_lineage_by_target ON mirror_lineage (mirror, target_table);
    CREATE TABLE mirror_pushed (
      mirror TEXT NOT NULL,
      name TEXT NOT NULL,
      table_row BIGINT,
      version TEXT NOT NULL,
      sent TEXT NOT NULL,
      PRIMARY KEY (mirror, name)
    );
    CREATE INDEX mirror_pushed_by_table ON mirror_pushed (table_row))sql",
           "ALTER TABLE mirrors ADD COLUMN source TEXT NOT NULL DEFAULT ''",
           R"sql(
    ALTER TABLE mirrors ADD COLUMN identity_hash TEXT NOT NULL DEFAULT '';
    ALTER TABLE mirrors ADD COLUMN directory TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE mirrors ADD COLUMN announced_change BIGINT NOT NULL DEFAULT 0;
    UPDATE mirrors SET announced_change = last_change, lineage_watermark = NULL;
    ALTER TABLE mirror_catalogs ADD COLUMN missing_views BIGINT NOT NULL DEFAULT 0;
    DROP INDEX mirror_tables_by_presence;
    ALTER TABLE mirror_tables RENAME TO mirror_objects;
    ALTER TABLE mirror_objects RENAME COLUMN table_id TO object_id;
    ALTER TABLE mirror_objects RENAME COLUMN table_type TO object_type;
    ALTER TABLE mirror_objects ADD COLUMN kind TEXT NOT NULL DEFAULT 'table';
    ALTER TABLE mirror_objects ADD COLUMN verified BIGINT NOT NULL DEFAULT 0;
    CREATE INDEX mirror_objects_by_presence ON mirror_objects (mirror, presence, kind, catalog_name);
    ALTER TABLE mirror_changes ADD COLUMN object_kind TEXT NOT NULL DEFAULT 'table';
    ALTER TABLE mirror_changes ADD COLUMN impact TEXT NOT NULL DEFAULT '';
    CREATE TABLE mirror_view_sources (
      mirror TEXT NOT NULL,
      source TEXT NOT NULL,
      view_row BIGINT NOT NULL,
      PRIMARY KEY (mirror, source, view_row)
    );
    CREATE INDEX mirror_view_sources_by_view ON mirror_view_sources (view_row);
    CREATE TABLE mirror_reads (
      mirror TEXT NOT NULL,
      source_table TEXT NOT NULL,
      source_column TEXT NOT NULL,
      target_table TEXT NOT NULL,
      consumer_type TEXT NOT NULL,
      consumer_id TEXT NOT NULL,
      day BIGINT NOT NULL,
      reads BIGINT NOT NULL,
      seen_at BIGINT NOT NULL,
      last_user TEXT NOT NULL,
      PRIMARY KEY (mirror, source_table, source_column, target_table, consumer_type, consumer_id, day)
    );
    CREATE INDEX mirror_reads_by_time ON mirror_reads (mirror, seen_at);
    CREATE TABLE mirror_consumers (
      mirror TEXT NOT NULL,
      consumer_type TEXT NOT NULL,
      consumer_id TEXT NOT NULL,
      name TEXT NOT NULL DEFAULT '',
      owner TEXT NOT NULL DEFAULT '',
      seen_at BIGINT NOT NULL,
      described_at BIGINT NOT NULL DEFAULT 0,
      PRIMARY KEY (mirror, consumer_type, consumer_id)
    ))sql"}};
}

}  // namespace weir::mirror
