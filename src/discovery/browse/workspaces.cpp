#include "discovery/browse/workspaces.h"

#include <algorithm>
#include <set>

#include "access/secret_fields.h"
#include "base/clock.h"
#include "base/digest.h"
#include "base/text.h"
#include "databricks/prerequisites.h"
#include "databricks/warehouse.h"
#include "mirror/settings.h"
#include "pipeline/definition_store.h"
#include "pipeline/target.h"

namespace weir::discovery {

Result<std::optional<WorkspaceSecret>> WorkspaceSecret::read(const pipeline::Context& context,
                                                             const std::string& name) {
  const TextMap fields = WEIR_TRY(context.secrets().get(name));
  const auto type = fields.find("_type");
  if (!access::has_host(fields) || (type != fields.end() && type->second == "tap"))
    return std::nullopt;
  std::string all = context.install_id;
  for (const auto& [key, value] : fields) all += sha256(key) + sha256(value);
  return WorkspaceSecret{name, WEIR_TRY(access::workspace_access(name, fields)), sha256(all)};
}

databricks::Workspace WorkspaceSecret::open(const Settings& settings,
                                            const Cancellation& cancellation,
                                            const std::string& warehouse) const {
  return {access::with_warehouse(access, warehouse), std::min<int64_t>(settings.retry_seconds, 5),
          cancellation};
}

Result<std::vector<std::string>> searchable_secrets(const pipeline::Context& context) {
  std::set<std::string> mirrored;
  std::set<std::string> sinks;
  for (const mirror::MirrorStatus& status : WEIR_TRY(mirror::list_mirrors(context.database))) {
    mirrored.insert(status.secret);
    if (const auto settings = mirror::parse_settings(status.settings))
      sinks.insert(settings->sink.secret);
  }
  std::vector<std::string> names = WEIR_TRY(context.secrets().names());
  std::erase_if(names, [&](const std::string& name) {
    if (mirrored.contains(name)) return false;
    if (name == context.settings.ai_secret || sinks.contains(name)) return true;
    const auto secret = WorkspaceSecret::read(context, name).value_or(std::nullopt);
    return secret && !databricks::has_own_iceberg_path(secret->access) &&
           secret->access.warehouse.empty();
  });
  return names;
}

bool speaks_for_its_secret(const pipeline::Context& context, const mirror::MirrorStatus& status) {
  const auto secret = WorkspaceSecret::read(context, status.secret).value_or(std::nullopt);
  return secret && status.is_of(secret->access);
}

Result<std::optional<ChosenWarehouse>> choose_warehouse(const pipeline::Context& context,
                                                        const WorkspaceSecret& secret,
                                                        const std::string& given) {
  for (const std::string& named : {given, secret.access.warehouse}) {
    if (!trim(named).empty())
      return ChosenWarehouse{WEIR_TRY(databricks::warehouse_id(named)), named};
  }
  for (const auto& definition : WEIR_TRY(pipeline::DefinitionStore(context.database).all())) {
    const pipeline::TableFacts table = definition.target->table(context.settings, definition);
    if (!table.warehouse.empty() && table.catalog->secret == secret.name)
      return ChosenWarehouse{WEIR_TRY(databricks::warehouse_id(table.warehouse)), table.warehouse};
  }
  return std::nullopt;
}

std::vector<std::string> pipeline_tag_keys(const Settings& settings) {
  std::vector<std::string> keys = {settings.marker + "_pipeline"};
  for (const char* key : {"weir_pipeline", "datris_pipeline"}) {
    if (key != keys.front()) keys.emplace_back(key);
  }
  return keys;
}

bool is_too_old(std::optional<int64_t> synced_ms, const Settings& settings) {
  return !synced_ms || (now_ms() - *synced_ms) / 1000 >= settings.mirror_max_age_seconds;
}

TimeLimit::TimeLimit(const Cancellation& outer, int64_t seconds)
    : outer_(outer), seconds_(seconds), watch_([this](const std::stop_token& stop) {
        const int64_t start = steady_ms();
        while (!stop.stop_requested() && (steady_ms() - start) / 1000 < seconds_) {
          if (!outer_.sleep(10)) break;
        }
        inner_.cancel();
      }) {}

Error TimeLimit::explain(Error error) const {
  if (!inner_.cancelled() || outer_.cancelled()) return error;
  return {ErrorKind::timed_out, fmt("timed out after {}s", seconds_)};
}

}  // namespace weir::discovery
