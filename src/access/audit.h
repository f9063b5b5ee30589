#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json_reader.h"
#include "state/database.h"
#include "state/migrations.h"

namespace weir::access {

struct Actor {
  std::string type;  // "cli" or "system".
  std::string label;
};

enum class Outcome { success, warning, failure, denied };
std::string_view to_string(Outcome outcome);

struct AuditEntry {
  int64_t id = 0;
  int64_t time_ms = 0;
  Actor actor;
  std::string category;
  std::string action;
  std::string resource_type;
  std::string resource_name;
  Outcome outcome = Outcome::success;
  int64_t duration_ms = 0;
  std::string message;
  TextMap details;
};

struct AuditFilter {
  std::optional<std::string> category;
  int64_t since_ms = 0;
  int64_t before_id = INT64_MAX;
  int64_t limit = 100;
};

state::Migrations audit_migrations();

/// Stamps the entry with the time. Joins the caller's transaction, if there is one.
Status record_audit(state::Database& database, const AuditEntry& entry);

/// Newest first.
Result<std::vector<AuditEntry>> read_audit(state::Database& database, const AuditFilter& filter);

}  // namespace weir::access
