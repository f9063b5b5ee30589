#include "destinations/objectstore/table_record.h"

#include <algorithm>

#include "base/assert.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/unicode.h"
#include "pipeline/definition_json.h"
#include "pipeline/definition_store.h"

namespace weir::destinations {
namespace {

Json encode(const std::optional<CatalogEntry>& table) {
  if (!table) return nullptr;
  return {{"mode", pipeline::spelling(table->mode)},
          {"catalog", table->name.catalog},
          {"schema", table->name.schema},
          {"table", table->name.table},
          {"secret", table->secret},
          {"token", table->token},
          {"uuid", table->uuid},
          {"location", table->location},
          {"metadataLocation", table->metadata_location},
          {"changedAt", table->changed_ms},
          {"inherited", table->is_inherited}};
}

std::optional<CatalogEntry> read_table(const JsonReader& in) {
  if (!in.present()) return std::nullopt;
  return CatalogEntry{.mode = pipeline::read_choice<pipeline::CatalogMode>(in["mode"].required())
                                  .value_or(pipeline::CatalogMode::rest),
                      .name = {in["catalog"].text(), in["schema"].text(), in["table"].text()},
                      .secret = in["secret"].text(),
                      .token = in["token"].text(),
                      .uuid = in["uuid"].text(),
                      .location = in["location"].text(),
                      .metadata_location = in["metadataLocation"].text(),
                      .changed_ms = in["changedAt"].integer(),
                      .is_inherited = in["inherited"].boolean_or(false)};
}

Result<TableRecord::Fields> parse_fields(const std::string& text) {
  const JsonReader in = WEIR_TRY(JsonReader::parse(text));
  return in.finish(TableRecord::Fields{.committed = read_table(in["committed"]),
                                       .created = read_table(in["created"]),
                                       .registered = read_table(in["registered"]),
                                       .registration_is_stale = in["registrationIsStale"].boolean(),
                                       .guarded = in["guarded"].texts(),
                                       .erasing = in["erasing"].text(),
                                       .replacement = in["replacement"].text_or(""),
                                       .refused_reason = in["refusedReason"].text(),
                                       .last_error = in["lastError"].text(),
                                       .last_run_id = in["lastRunId"].text()});
}

}  // namespace

state::Migrations table_record_migrations() {
  return {"object_store",
          {"CREATE TABLE object_store_tables (folded_pipeline TEXT PRIMARY KEY, record TEXT NOT "
           "NULL)"}};
}

Result<TableRecord> TableRecord::read(state::Database& database, const std::string& pipeline) {
  auto fields =
      database
          .query_first("SELECT record FROM object_store_tables WHERE folded_pipeline = $1",
                       {unicode_lower(pipeline)})
          .and_then([](const auto& row) { return row ? parse_fields(row->text(0)) : Fields(); });
  if (fields) {
    TableRecord record;
    record.fields_ = *std::move(fields);
    return record;
  }
  return fail(
      fields.error().kind,
      "cannot read the pipeline's Unity Catalog state: " + fields.error().message,
      "Without it a write could split the table's history. Mend or restore the state database.");
}

Result<TableRecord> TableRecord::parse(const std::string& text) {
  TableRecord record;
  record.fields_ = WEIR_TRY(parse_fields(text));
  return record;
}

std::string TableRecord::serialize() const {
  const Fields& record = fields_;
  const Json json = {{"committed", encode(record.committed)},
                     {"created", encode(record.created)},
                     {"registered", encode(record.registered)},
                     {"registrationIsStale", record.registration_is_stale},
                     {"guarded", record.guarded},
                     {"erasing", record.erasing},
                     {"replacement", record.replacement},
                     {"refusedReason", record.refused_reason},
                     {"lastError", record.last_error},
                     {"lastRunId", record.last_run_id}};
  return to_text(json);
}

Status TableRecord::save(state::Database& database, const std::string& pipeline) const {
  WEIR_TRY(
      database.execute("INSERT INTO object_store_tables VALUES ($1, $2) ON CONFLICT "
                       "(folded_pipeline) DO UPDATE SET record = $2",
                       {unicode_lower(pipeline), serialize()}));
  return {};
}

bool TableRecord::request_creation(CatalogEntry wanted, const std::string& new_token) {
  std::optional<CatalogEntry>& created = fields_.created;
  const bool is_retry = created && created->uuid.empty() && created->name == wanted.name;
  wanted.token = is_retry ? created->token : new_token;
  created = std::move(wanted);
  return is_retry;
}

void TableRecord::confirm_creation(CatalogEntry made) {
  WEIR_ASSERT(fields_.created.has_value());
  made.token = fields_.created->token;
  fields_.created = std::move(made);
}

bool TableRecord::take_up(const CatalogEntry& entry, const std::string& prefix) {
  const std::optional<CatalogEntry>& before = fields_.committed;
  if (before && before->uuid == entry.uuid && before->name == entry.name) return false;
  fields_.committed = entry;
  drop_registration();
  if (fields_.created && fields_.created->name == entry.name) drop_creation();
  if (entry.mode == pipeline::CatalogMode::rest && !std::ranges::contains(fields_.guarded, prefix))
    fields_.guarded.push_back(prefix);
  return true;
}

bool TableRecord::note_commit(const std::string& uuid, const std::string& metadata_location) {
  if (!fields_.committed || fields_.committed->uuid != uuid) return false;
  fields_.committed->metadata_location = metadata_location;
  fields_.committed->changed_ms = now_ms();
  fields_.committed->is_inherited = false;
  clear_problems();
  return true;
}

void TableRecord::note_registration(CatalogEntry entry, bool is_stale) {
  fields_.registration_is_stale = is_stale;
  // The name was free for this table, so the one that runs committed to under it has been dropped.
  if (fields_.committed && fields_.committed->name == entry.name) forget_committed();
  const std::optional<CatalogEntry>& before = fields_.registered;
  if (before && before->metadata_location == entry.metadata_location && before->name == entry.name)
    return;
  entry.changed_ms = now_ms();
  fields_.registered = std::move(entry);
}

void TableRecord::note_run(const std::string& run_id, std::string refused_reason,
                           std::string error) {
  fields_.last_run_id = run_id;
  fields_.refused_reason = std::move(refused_reason);
  fields_.last_error = std::move(error);
}

bool TableRecord::clear_problems() {
  const bool had_any = !fields_.refused_reason.empty() || !fields_.last_error.empty();
  fields_.refused_reason.clear();
  fields_.last_error.clear();
  return had_any;
}

void TableRecord::end_erasure(bool was_committed_there) {
  fields_.erasing.clear();
  if (was_committed_there) fields_.committed->metadata_location.clear();
}

void TableRecord::retire(const std::string& prefix) {
  fields_ = {.committed = fields_.committed,
             .created = fields_.created,
             .guarded = fields_.guarded,
             .erasing = fields_.erasing,
             .replacement = fields_.replacement};
  if (fields_.committed && fields_.committed->metadata_location.empty()) {
    forget_committed();
    lift_guard(prefix);
  }
  if (fields_.committed) fields_.committed->is_inherited = true;
}

bool TableRecord::protects_something() const {
  return fields_.committed || fields_.created || !fields_.guarded.empty() ||
         !fields_.erasing.empty() || !fields_.replacement.empty();
}

Status forget_begun_removals(state::Database& backup) {
  for (const state::Row& row : WEIR_TRY(backup.query("SELECT * FROM object_store_tables"))) {
    TableRecord record = WEIR_TRY(TableRecord::read(backup, row.text(0)));
    record.end_erasure(false);
    record.set_replacement("");
    WEIR_TRY(record.save(backup, row.text(0)));
  }
  return {};
}

Status remove_record(state::Database& database, const std::string& pipeline) {
  WEIR_TRY(database.execute("DELETE FROM object_store_tables WHERE folded_pipeline = $1",
                            {unicode_lower(pipeline)}));
  return {};
}

Status remove_leftover_records(state::Database& database) {
  for (const state::Row& row :
       WEIR_TRY(database.query("SELECT folded_pipeline, record FROM object_store_tables"))) {
    const auto record = TableRecord::read(database, row.text(0));
    if (!record || record->protects_something() ||
        WEIR_TRY(pipeline::DefinitionStore(database).exists(row.text(0))))
      continue;
    WEIR_TRY(database.execute(
        "DELETE FROM object_store_tables WHERE folded_pipeline = $1 AND record = $2",
        {row.text(0), row.text(1)}));
  }
  return {};
}

}  // namespace weir::destinations
