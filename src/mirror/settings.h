#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json_reader.h"

namespace weir::mirror {

constexpr int64_t day_ms = 86'400'000;

struct FilterPattern {
  std::vector<std::string> includes;
  std::vector<std::string> excludes;
};

enum class Reconcile { always, daily, never };

/// An OpenMetadata server that each sync pushes to.
struct SinkSettings {
  std::string secret;   // Empty for no sink.
  std::string service;  // The database service there; empty for the mirror's name.

  std::string service_for(const std::string& mirror) const {
    return service.empty() ? mirror : service;
  }
};

/// How one mirror is kept. docs/mirror.md describes each value.
struct MirrorSettings {
  bool incremental = true;
  int64_t lookback_days = 7;
  int64_t safety_margin_days = 1;
  Reconcile reconcile = Reconcile::always;
  int64_t full_sync_every_days = 7;

  bool include_tables = true;
  bool include_views = true;
  bool include_volumes = true;
  bool include_functions = true;
  bool include_models = true;
  bool include_grants = true;
  bool include_tags = true;
  bool include_lineage = true;
  bool include_system_catalog = false;
  bool include_information_schema = false;
  bool filter_on_full_names = false;
  FilterPattern catalog_filter;
  FilterPattern schema_filter;
  FilterPattern table_filter;
  int64_t lineage_days = 30;
  int64_t rest_column_tag_limit = 2000;

  bool mark_deleted_tables = true;
  int64_t max_delete_percent = 50;
  int64_t keep_changes_days = 90;

  int64_t threads = 16;
  int64_t requests_per_second = 0;
  std::string schedule;
  std::string time_zone;
  SinkSettings sink;
};

/// What is left out has its default. Refuses unknown names, and patterns or a schedule that could
/// never work.
Result<MirrorSettings> read_settings(const JsonReader& in);
Result<MirrorSettings> parse_settings(std::string_view json_text);

Json to_json(const MirrorSettings& settings);

}  // namespace weir::mirror
