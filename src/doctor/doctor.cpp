#include "doctor/doctor.h"

#include <algorithm>

#include "access/secret_fields.h"
#include "base/text.h"
#include "base/wording.h"
#include "databricks/prerequisites.h"
#include "destinations/databricks/connection.h"
#include "destinations/objectstore/table_site.h"
#include "doctor/grants.h"
#include "pipeline/definition_store.h"

namespace weir::doctor {
namespace {

struct Session {
  databricks::Workspace workspace;
  std::string principal;
};

std::optional<Session> check_sign_in(const pipeline::Context& context, const std::string& secret,
                                     Examination& exam, const std::string& warehouse = {}) {
  const auto access = context.secrets().workspace(secret);
  const auto reached = access.and_then([&](const WorkspaceAccess& known) {
    return net::make_http()
        ->send({.url = known.base_url + "/.well-known/databricks-config", .timeout_ms = 15'000},
               context.cancellation)
        .transform([&](const net::Response&) { return known.base_url + " answers"; });
  });
  if (!exam.step("host", reached) || !databricks::has_own_iceberg_path(*access))
    return std::nullopt;  // Another catalog has no such calls.

  const auto workspace = destinations::open_workspace(context, secret, warehouse);
  const auto principal =
      workspace.and_then([](const databricks::Workspace& opened) { return opened.principal(); });
  if (!exam.step("sign-in", principal.transform(
                                [](const std::string& name) { return "signed in as " + name; })))
    return std::nullopt;
  return Session{*workspace, *principal};
}

Result<std::string> check_warehouse(const Session& session, const Result<std::string>& named) {
  const std::string id = WEIR_TRY(named);
  auto state = databricks::warehouse_state(session.workspace, id);
  if (state && !state->starts_with("DELET")) return fmt("{} is {}", id, ascii_lower(*state));
  if (!state && !state.error().fix.empty()) return state;
  return fail(ErrorKind::denied,
              fmt("the warehouse {}: {}", id, state ? "it was deleted" : state.error().message),
              fmt("Check its id, and give {} the permission Can use on it.", session.principal));
}

void check_secret(const pipeline::Context& context, const std::string& name, Report& report) {
  Examination exam(report, "secret " + name);
  const auto fields = context.secrets().get(name);
  if (!exam.step("fields", fields.transform([](const TextMap& read) {
        return count_of(std::ssize(read), "field") + " can be decrypted";
      })))
    return;
  for (const std::string& advice : access::advise_on_fields(*fields))
    exam.warn("fields", {.message = advice});
  const auto session =
      access::has_host(*fields) ? check_sign_in(context, name, exam) : std::nullopt;
  if (session) {
    // A secret that only feeds a mirror needs no files, so this fails only for a pipeline.
    for (const Error& refusal : databricks::missing_scopes(session->workspace))
      exam.warn("scopes", refusal);
  }
  const std::string warehouse = session ? access::workspace_access(name, *fields)->warehouse : "";
  if (!warehouse.empty())
    exam.step("warehouse", check_warehouse(*session, databricks::warehouse_id(warehouse)));
}

Result<std::string> check_grants(const pipeline::Context& context, const Session& session,
                                 const pipeline::Definition& definition, const TableName& table,
                                 Examination& exam) {
  std::vector<std::string> privileges;
  const pipeline::DatabricksTarget* target = definition.databricks();
  for (const auto& grant : WEIR_TRY(missing_grants(session.workspace, session.principal, definition,
                                                   table, context.settings))) {
    // A catalog that cannot be used hides whether its schema is there to be granted on.
    if (grant.privilege == "USE SCHEMA" &&
        std::ranges::contains(privileges, std::string("USE CATALOG")) && target != nullptr &&
        !target->manage_table_manually)
      exam.ask_for(databricks::statements::create_schema(table).text() + ";");
    exam.ask_for(databricks::statements::grant(grant, session.principal).text() + ";");
    privileges.push_back(grant.privilege);
  }
  if (privileges.empty()) return "all that " + table.qualified() + " needs";
  return fail(ErrorKind::denied, fmt("{} lacks {}", session.principal, listed(privileges)),
              "Have an admin run the GRANT statements.");
}

Result<std::string> check_external_access(const Session& session, const TableName& table) {
  const databricks::MetastoreInfo metastore = WEIR_TRY(databricks::metastore(session.workspace));
  if (!metastore.external_access) {
    return fail(ErrorKind::denied, "external data access is off on the metastore",
                "Have a metastore admin enable external data access in the metastore's settings.");
  }
  std::string root = metastore.storage_root;
  for (const databricks::Securable& level : {databricks::Securable{"CATALOG", {table.catalog}},
                                             {"SCHEMA", {table.catalog, table.schema}}}) {
    const auto info = databricks::find_securable(session.workspace, level).value_or(std::nullopt);
    if (!info) return "external data access is on";  // The grants say why the rest cannot be seen.
    if (!info->storage_root.empty()) root = info->storage_root;
  }
  if (databricks::is_default_storage(session.workspace, root)) {
    return fail(ErrorKind::denied,
                fmt("the schema {}.{} is on default storage", table.catalog, table.schema),
                "Use one created with MANAGED LOCATION on an external location.");
  }
  if (!WEIR_TRY(databricks::is_under_external_location(session.workspace, root)).value_or(true)) {
    return fail(ErrorKind::denied, "no external location covers the schema's storage",
                fmt("Create an external location that covers {}, with a storage credential that "
                    "can read it.",
                    root));
  }
  return "external data access is on, and tables go under " + root;
}

void check_object_store(const pipeline::Context& context, const pipeline::Definition& definition,
                        Examination& exam) {
  if (definition.catalog_mode() && context.settings.unity_catalog_sync) {
    const auto site = destinations::TableSite::open(context, definition);
    if (const auto session =
            site ? check_sign_in(context, definition.unity_catalog->secret, exam) : std::nullopt) {
      exam.step("external access", check_external_access(*session, site->wanted_table().name));
      exam.step("grants",
                check_grants(context, *session, definition, site->wanted_table().name, exam));
    }
  }
  const auto steps = context.destination(definition).and_then([](const auto& destination) {
    return destination->describe({}, {});
  });
  exam.step("store", steps.transform([](const std::vector<std::string>& plan) {
    return "the next load would " + listed(plan);
  }));
}

void check_pipeline(const pipeline::Context& context, const pipeline::Definition& definition,
                    Report& report) {
  Examination exam(report, "pipeline " + definition.name);
  const pipeline::DatabricksTarget* target = definition.databricks();
  if (target == nullptr) {
    check_object_store(context, definition, exam);
  } else if (const auto session = check_sign_in(context, target->secret, exam, target->warehouse)) {
    for (const Error& refusal : databricks::missing_scopes(session->workspace))
      exam.step("scopes", fail(refusal));
    const auto id =
        destinations::Connection::open(context, *target, 0).transform([](const auto& connection) {
          return connection.warehouse.id();
        });
    exam.step("warehouse", check_warehouse(*session, id));
    exam.step("grants", check_grants(context, *session, definition, target->table, exam));
  }
}

}  // namespace

Result<Report> examine(const pipeline::Context& context, const std::optional<std::string>& secret,
                       const std::optional<std::string>& pipeline) {
  Settings impatient = context.settings;
  impatient.retry_seconds = std::min<int64_t>(impatient.retry_seconds, 2);
  const pipeline::Context quick = context.with(impatient, context.cancellation);
  pipeline::DefinitionStore definitions(context.database);

  Report report;
  if (secret) check_secret(quick, *secret, report);
  if (pipeline) check_pipeline(quick, WEIR_TRY(definitions.get(*pipeline)), report);
  if (!secret && !pipeline) {
    for (const std::string& name : WEIR_TRY(context.secrets().names()))
      check_secret(quick, name, report);
    for (const pipeline::Definition& definition : WEIR_TRY(definitions.all()))
      check_pipeline(quick, definition, report);
  }
  WEIR_TRY(context.cancellation.check());
  return report;
}

}  // namespace weir::doctor
