#include "mirror/settings.h"

#include <array>

#include "base/cron/cron.h"
#include "base/json.h"
#include "base/text.h"
#include "mirror/selection.h"

namespace weir::mirror {
namespace {

template <class T>
struct Named {
  const char* name;
  T MirrorSettings::* member;
  int64_t least = 0;
  int64_t most = 36'500;
};

using S = MirrorSettings;

constexpr auto flag_settings =
    std::to_array<Named<bool>>({{"markDeletedTables", &S::mark_deleted_tables},
                                {"includeTables", &S::include_tables},
                                {"includeViews", &S::include_views},
                                {"includeVolumes", &S::include_volumes},
                                {"includeFunctions", &S::include_functions},
                                {"includeModels", &S::include_models},
                                {"includeGrants", &S::include_grants},
                                {"includeTags", &S::include_tags},
                                {"includeLineage", &S::include_lineage},
                                {"includeSystemCatalog", &S::include_system_catalog},
                                {"includeInformationSchema", &S::include_information_schema},
                                {"useFqnForFiltering", &S::filter_on_full_names}});

constexpr auto number_settings = std::to_array<Named<int64_t>>(
    {{"fullSyncEveryDays", &S::full_sync_every_days},
     {"queryLogDuration", &S::lineage_days, 1, 400},
     {"restColumnTagLimit", &S::rest_column_tag_limit, 0, 100'000'000},
     {"maxDeletePercent", &S::max_delete_percent, 0, 100},
     {"keepChangesDays", &S::keep_changes_days, 1},
     {"threads", &S::threads, 1, 64},
     {"requestsPerSecond", &S::requests_per_second}});

constexpr auto filter_settings =
    std::to_array<Named<FilterPattern>>({{"databaseFilterPattern", &S::catalog_filter},
                                         {"schemaFilterPattern", &S::schema_filter},
                                         {"tableFilterPattern", &S::table_filter}});

constexpr auto reconcile_names = std::to_array({"always", "daily", "never"});

std::vector<std::string> setting_names() {
  std::vector<std::string> names = {"incremental", "reconcile", "schedule", "timeZone", "sink"};
  for (const auto& setting : flag_settings) names.emplace_back(setting.name);
  for (const auto& setting : number_settings) names.emplace_back(setting.name);
  for (const auto& setting : filter_settings) names.emplace_back(setting.name);
  return names;
}

void read_number(const JsonReader& in, const Named<int64_t>& setting, MirrorSettings& settings) {
  int64_t& value = settings.*setting.member;
  value = in[setting.name].integer_or(value);
  if (value < setting.least || value > setting.most)
    in[setting.name].refuse(fmt("must be from {} to {}", setting.least, setting.most));
}

std::vector<std::string> read_patterns(const JsonReader& in) {
  for (const JsonReader& pattern : in.items()) {
    if (const Status valid = check_pattern(pattern.text()); !valid)
      pattern.refuse(valid.error().message, valid.error().fix);
  }
  return in.texts();
}

}  // namespace

Result<MirrorSettings> read_settings(const JsonReader& in) {
  MirrorSettings settings;
  in.allow_only(setting_names());
  const JsonReader incremental = in["incremental"];
  incremental.allow_only({"enabled", "lookbackDays", "safetyMarginDays"});
  settings.incremental = incremental["enabled"].boolean_or(true);
  read_number(incremental, {"lookbackDays", &S::lookback_days}, settings);
  read_number(incremental, {"safetyMarginDays", &S::safety_margin_days, 0, 365}, settings);
  if (in["reconcile"].present()) {
    settings.reconcile = static_cast<Reconcile>(
        in["reconcile"].choice({reconcile_names.begin(), reconcile_names.end()}));
  }
  for (const auto& setting : flag_settings)
    settings.*setting.member = in[setting.name].boolean_or(settings.*setting.member);
  for (const auto& setting : number_settings) read_number(in, setting, settings);
  for (const auto& setting : filter_settings) {
    const JsonReader filter = in[setting.name];
    filter.allow_only({"includes", "excludes"});
    settings.*
        setting.member = {read_patterns(filter["includes"]), read_patterns(filter["excludes"])};
  }

  settings.schedule = in["schedule"].text_or("");
  settings.time_zone = in["timeZone"].text_or("");
  if (!settings.schedule.empty()) {
    if (const auto cron = Cron::parse(settings.schedule, settings.time_zone); !cron)
      in["schedule"].refuse(cron.error().message, cron.error().fix);
  }
  if (const JsonReader sink = in["sink"]; sink.present()) {
    sink.allow_only({"secret", "service"});
    settings.sink = {sink["secret"].text(), sink["service"].text_or("")};
  }
  return in.finish(std::move(settings));
}

Result<MirrorSettings> parse_settings(std::string_view json_text) {
  return read_settings(WEIR_TRY(JsonReader::parse(json_text)));
}

Json to_json(const MirrorSettings& settings) {
  Json json = {{"incremental",
                {{"enabled", settings.incremental},
                 {"lookbackDays", settings.lookback_days},
                 {"safetyMarginDays", settings.safety_margin_days}}},
               {"reconcile", reconcile_names.at(static_cast<size_t>(settings.reconcile))}};
  for (const auto& setting : flag_settings) json[setting.name] = settings.*setting.member;
  for (const auto& setting : number_settings) json[setting.name] = settings.*setting.member;
  for (const auto& setting : filter_settings) {
    const FilterPattern& filter = settings.*setting.member;
    json[setting.name] = {{"includes", filter.includes}, {"excludes", filter.excludes}};
  }
  put_unless_empty(json, "schedule", settings.schedule);
  put_unless_empty(json, "timeZone", settings.time_zone);
  if (!settings.sink.secret.empty()) {
    json["sink"]["secret"] = settings.sink.secret;
    put_unless_empty(json["sink"], "service", settings.sink.service);
  }
  return json;
}

}  // namespace weir::mirror
