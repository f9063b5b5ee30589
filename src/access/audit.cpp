#include "access/audit.h"

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/json.h"

namespace weir::access {
namespace {

constexpr std::array<std::string_view, 4> outcome_names = {"success", "warning", "failure",
                                                           "denied"};

Result<AuditEntry> to_entry(const state::Row& row) {
  const auto outcome = std::ranges::find(outcome_names, row.text(8)) - outcome_names.begin();
  return AuditEntry{.id = row.integer(0),
                    .time_ms = row.integer(1),
                    .actor = {row.text(2), row.text(3)},
                    .category = row.text(4),
                    .action = row.text(5),
                    .resource_type = row.text(6),
                    .resource_name = row.text(7),
                    .outcome = static_cast<Outcome>(outcome),
                    .duration_ms = row.integer(9),
                    .message = row.text(10),
                    .details = WEIR_TRY(JsonReader::parse(row.text(11))).text_map()};
}

}  // namespace

std::string_view to_string(Outcome outcome) {
  return outcome_names.at(static_cast<size_t>(outcome));
}

state::Migrations audit_migrations() {
  return {"audit", {R"sql(
    CREATE TABLE audit_log (
      id {serial_key},
      recorded_at BIGINT NOT NULL,
      actor_type TEXT NOT NULL,
      actor_label TEXT NOT NULL,
      category TEXT NOT NULL,
      action TEXT NOT NULL,
      resource_type TEXT NOT NULL,
      resource_name TEXT NOT NULL,
      outcome TEXT NOT NULL,
      duration_ms BIGINT NOT NULL,
      message TEXT NOT NULL,
      details TEXT NOT NULL
    );
    CREATE INDEX audit_log_by_category ON audit_log (category, id))sql"}};
}

Status record_audit(state::Database& database, const AuditEntry& entry) {
  WEIR_TRY(database.execute(
      R"sql(
        INSERT INTO audit_log (recorded_at, actor_type, actor_label, category, action,
          resource_type, resource_name, outcome, duration_ms, message, details)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11))sql",
      {now_ms(), entry.actor.type, entry.actor.label, entry.category, entry.action,
       entry.resource_type, entry.resource_name, to_string(entry.outcome), entry.duration_ms,
       entry.message, to_text(entry.details)}));
  return {};
}

Result<std::vector<AuditEntry>> read_audit(state::Database& database, const AuditFilter& filter) {
  const auto rows = WEIR_TRY(database.query(
      R"sql(
        SELECT id, recorded_at, actor_type, actor_label, category, action, resource_type,
          resource_name, outcome, duration_ms, message, details
        FROM audit_log
        WHERE category = COALESCE($1, category) AND recorded_at >= $2 AND id < $3
        ORDER BY id DESC LIMIT $4)sql",
      {filter.category, filter.since_ms, filter.before_id, filter.limit}));
  std::vector<AuditEntry> entries;
  entries.reserve(rows.size());
  for (const state::Row& row : rows) entries.push_back(WEIR_TRY(to_entry(row)));
  return entries;
}

}  // namespace weir::access
