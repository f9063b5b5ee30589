#include "queue/upload_store.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/json_reader.h"
#include "base/text.h"
#include "base/unicode.h"

namespace weir::queue {
namespace {

constexpr const char* upload_columns = R"sql(
  token, pipeline, publisher, actor_type, actor_label, options, files, fingerprint, idempotency_key,
  may_create, received_at, run_id, attempts, result, outage_at)sql";

Result<Upload> to_upload(const state::Row& row) {
  std::vector<GivenFile> files;
  for (const JsonReader& file : WEIR_TRY(JsonReader::parse(row.text(6))).items())
    files.push_back({file["name"].text(), file["location"].text()});
  return Upload{row.text(0),         row.text(1),      row.text(2),  {row.text(3), row.text(4)},
                row.text(5),         std::move(files), row.text(7),  row.cells[8],
                row.integer(9) != 0, row.integer(10),  row.text(11), row.integer(12),
                row.cells[13],       row.integer(14)};
}

}  // namespace

state::Migrations upload_migrations() {
  return {"uploads",
          {R"sql(
    CREATE TABLE uploads (
      position {serial_key},
      token TEXT NOT NULL UNIQUE,
      pipeline TEXT NOT NULL,
      folded_pipeline TEXT NOT NULL,
      publisher TEXT NOT NULL,
      actor_type TEXT NOT NULL,
      actor_label TEXT NOT NULL,
      options TEXT NOT NULL,
      files TEXT NOT NULL,
      fingerprint TEXT NOT NULL,
      idempotency_key TEXT,
      may_create INTEGER NOT NULL,
      received_at BIGINT NOT NULL,
      due_at BIGINT NOT NULL,
      run_id TEXT NOT NULL,
      attempts BIGINT NOT NULL,
      result TEXT
    );
    CREATE INDEX uploads_waiting ON uploads (folded_pipeline, position) WHERE result IS NULL;
    CREATE INDEX uploads_by_run ON uploads (run_id);
    CREATE INDEX uploads_by_publisher ON uploads (publisher);
    CREATE INDEX uploads_by_key ON uploads (folded_pipeline, idempotency_key);
    CREATE TABLE cancel_requests (
      id TEXT PRIMARY KEY,
      requested_at BIGINT NOT NULL
    ))sql",
           "ALTER TABLE uploads ADD COLUMN outage_at BIGINT NOT NULL DEFAULT 0"}};
}

Status UploadStore::add(const Upload& upload) {
  const Json files = json_array(upload.files, [](const GivenFile& file) {
    return Json{{"name", file.name}, {"location", file.path}};
  });
  WEIR_TRY(database_.execute(
      fmt("INSERT INTO uploads ({}, folded_pipeline, due_at) VALUES ($1, $2, $3, $4, $5, $6, $7, "
          "$8, $9, $10, $11, '', 0, NULL, 0, $12, 0)",
          upload_columns),
      {upload.token, upload.pipeline, upload.publisher, upload.actor.type, upload.actor.label,
       upload.options, to_text(files), upload.fingerprint, upload.idempotency_key,
       upload.may_create, upload.received_ms, unicode_lower(upload.pipeline)}));
  return {};
}

Result<bool> UploadStore::start(const Upload& upload) {
  return WEIR_TRY(database_.execute(
             "UPDATE uploads SET run_id = $2, attempts = $3 WHERE token = $1 AND result IS NULL",
             {upload.token, upload.run_id, upload.attempts})) == 1;
}

Result<bool> UploadStore::finish(const Upload& upload) {
  return WEIR_TRY(database_.execute(
             "UPDATE uploads SET run_id = $2, result = $3 WHERE token = $1 AND result IS NULL",
             {upload.token, upload.run_id, upload.result})) == 1;
}

Result<bool> UploadStore::withdraw(const Upload& upload) {
  return WEIR_TRY(database_.execute(
             "UPDATE uploads SET run_id = $2, result = $3 WHERE token = $1 AND run_id = ''",
             {upload.token, upload.run_id, upload.result})) == 1;
}

Status UploadStore::postpone(const Upload& upload, int64_t delay_ms) {
  WEIR_TRY(database_.execute(
      "UPDATE uploads SET attempts = $2, due_at = $3, run_id = $4, outage_at = $5 WHERE token = $1",
      {upload.token, upload.attempts, now_ms() + delay_ms, upload.run_id, upload.outage_ms}));
  return {};
}

Result<std::vector<std::string>> UploadStore::due_pipelines() {
  std::vector<std::string> names;
  for (const state::Row& row : WEIR_TRY(database_.query(R"sql(
         SELECT pipeline FROM uploads WHERE due_at <= $1 AND position IN (
           SELECT min(position) FROM uploads WHERE result IS NULL GROUP BY folded_pipeline)
         ORDER BY position)sql",
                                                        {now_ms()})))
    names.push_back(row.text(0));
  return names;
}

Result<std::optional<Upload>> UploadStore::head(const std::string& pipeline) {
  return first("WHERE folded_pipeline = $1 AND result IS NULL ORDER BY position",
               {unicode_lower(pipeline)});
}

Result<int64_t> UploadStore::count_waiting() {
  return WEIR_TRY(database_.query("SELECT count(*) FROM uploads WHERE result IS NULL"))
      .at(0)
      .integer(0);
}

Result<std::vector<Upload>> UploadStore::waiting(const std::optional<std::string>& pipeline) {
  return select(
      "WHERE result IS NULL AND folded_pipeline = COALESCE($1, folded_pipeline) ORDER BY position "
      "DESC",
      {pipeline.transform(unicode_lower)});
}

Result<std::optional<Upload>> UploadStore::find(const std::string& id) {
  if (id.empty()) return std::nullopt;
  if (auto upload = WEIR_TRY(first("WHERE token = $1", {id}))) return upload;
  if (auto upload = WEIR_TRY(first("WHERE run_id = $1 ORDER BY position", {id}))) return upload;
  constexpr size_t token_size = 36;
  if (id.size() < 4 || id.size() >= token_size) return std::nullopt;
  const std::vector<Upload> waiting =
      WEIR_TRY(select("WHERE result IS NULL AND substr(token, 1, length($1)) = $1 LIMIT 2", {id}));
  return waiting.size() == 1 ? std::optional(waiting.front()) : std::nullopt;
}

Result<std::vector<Upload>> UploadStore::of_publisher(const std::string& publisher) {
  return select("WHERE publisher = $1 ORDER BY position", {publisher});
}

Result<bool> UploadStore::has_key(const std::string& key) {
  return WEIR_TRY(first("WHERE idempotency_key = $1", {key})).has_value();
}

Result<std::optional<Upload>> UploadStore::latest_with_key(const std::string& pipeline,
                                                           const std::string& key) {
  return first("WHERE folded_pipeline = $1 AND idempotency_key = $2 ORDER BY position DESC",
               {unicode_lower(pipeline), key});
}

Status UploadStore::expire(int64_t before_ms) {
  WEIR_TRY(database_.execute("DELETE FROM uploads WHERE result IS NOT NULL AND received_at < $1",
                             {before_ms}));
  WEIR_TRY(database_.execute("DELETE FROM cancel_requests WHERE requested_at < $1", {before_ms}));
  return {};
}

Result<std::vector<Upload>> UploadStore::select(const std::string& clauses,
                                                const state::Parameters& parameters) {
  std::vector<Upload> uploads;
  for (const state::Row& row : WEIR_TRY(
           database_.query(fmt("SELECT {} FROM uploads {}", upload_columns, clauses), parameters)))
    uploads.push_back(WEIR_TRY(to_upload(row)));
  return uploads;
}

Result<std::optional<Upload>> UploadStore::first(const std::string& clauses,
                                                 const state::Parameters& parameters) {
  std::vector<Upload> uploads = WEIR_TRY(select(clauses + " LIMIT 1", parameters));
  if (uploads.empty()) return std::nullopt;
  return std::move(uploads.front());
}

}  // namespace weir::queue
