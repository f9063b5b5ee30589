#include "destinations/workspace_checks.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/wording.h"
#include "databricks/catalog.h"
#include "databricks/errors.h"
#include "databricks/prerequisites.h"
#include "databricks/statements.h"
#include "destinations/databricks/connection.h"
#include "net/http.h"

namespace weir::destinations {
namespace {

using databricks::Securable;
using databricks::statements::Grant;

enum class Presence { absent, hidden, owned, visible };

class GrantFinder {
 public:
  GrantFinder(const databricks::Workspace& workspace, const std::string& principal)
      : workspace_(workspace), principal_(principal) {}

  std::vector<Grant> missing;

  Result<Presence> presence(const Securable& securable) const {
    const auto found = databricks::find_securable(workspace_, securable);
    if (!found && databricks::is_about_grants(found.error())) return Presence::hidden;
    if (!WEIR_TRY(found)) return Presence::absent;
    return (*found)->owner == principal_ ? Presence::owned : Presence::visible;
  }

  /// Where the grants cannot be read, all are taken to be missing: granting one twice is harmless.
  void need(const Securable& securable, std::initializer_list<std::string> privileges) {
    const auto held = databricks::effective_privileges(workspace_, securable, principal_)
                          .value_or(std::set<std::string>{});
    for (const std::string& privilege : privileges) {
      const bool is_implied = held.contains("ALL PRIVILEGES") && privilege != "EXTERNAL USE SCHEMA";
      if (is_implied || held.contains(privilege)) continue;
      missing.push_back(
          {privilege, securable.kind,
           securable.kind == "METASTORE" ? std::vector<std::string>{} : securable.name});
    }
  }

  /// For something in a schema: the right to use it or, where it is absent, to create it. What is
  /// hidden could be either, so both are asked for on the schema.
  Status need_or_create(const Securable& object, const Securable& schema, bool may_create,
                        std::initializer_list<std::string> to_use) {
    const Presence state = WEIR_TRY(presence(object));
    if (state == Presence::visible) need(object, to_use);
    if (state == Presence::hidden) need(schema, to_use);
    if (state <= Presence::hidden && may_create) need(schema, {"CREATE " + object.kind});
    return {};
  }

 private:
  const databricks::Workspace& workspace_;
  const std::string& principal_;
};

Result<std::vector<Grant>> missing_grants(const SignedIn& session, const CatalogUse& use) {
  const auto& [workspace, principal] = session;
  const TableName& table = use.table;
  const Securable catalog{"CATALOG", {table.catalog}};
  const Securable schema{"SCHEMA", {table.catalog, table.schema}};
  const Securable itself{"TABLE", {table.catalog, table.schema, table.table}};
  GrantFinder finder(workspace, principal);

  const Presence in_catalog = WEIR_TRY(finder.presence(catalog));
  const Presence in_schema = WEIR_TRY(finder.presence(schema));
  if (in_catalog == Presence::absent ||
      (in_schema == Presence::absent && (use.staging_volume.empty() || !use.may_create))) {
    return fail(ErrorKind::not_found,
                fmt("{} does not exist",
                    join((in_catalog == Presence::absent ? catalog : schema).name, ".")),
                "Create it, or correct the definition.");
  }
  if (in_catalog != Presence::owned) finder.need(catalog, {"USE CATALOG"});
  if (in_catalog != Presence::owned && in_schema == Presence::absent)
    finder.need(catalog, {"CREATE SCHEMA"});
  if (in_schema == Presence::hidden || in_schema == Presence::visible)
    finder.need(schema, {"USE SCHEMA"});

  if (in_schema != Presence::absent) {
    const bool asks_to_create = use.may_create && in_schema != Presence::owned;
    WEIR_TRY(finder.need_or_create(itself, schema, asks_to_create, {"SELECT", "MODIFY"}));
    if (use.tags) WEIR_TRY(finder.need_or_create(itself, schema, false, {"APPLY TAG"}));
    if (use.staging_volume.empty()) finder.need(schema, {"EXTERNAL USE SCHEMA"});
    if (!use.staging_volume.empty()) {
      const Securable volume{"VOLUME", {table.catalog, table.schema, use.staging_volume}};
      WEIR_TRY(
          finder.need_or_create(volume, schema, asks_to_create, {"READ VOLUME", "WRITE VOLUME"}));
    }
  }
  if (use.lineage) {
    const databricks::MetastoreInfo metastore = WEIR_TRY(databricks::metastore(workspace));
    if (metastore.owner != principal)
      finder.need({"METASTORE", {metastore.id}}, {"CREATE EXTERNAL METADATA"});
  }
  return std::move(finder.missing);
}

}  // namespace

std::optional<SignedIn> check_sign_in(const pipeline::Context& context, const std::string& secret,
                                      pipeline::Examination& exam, const std::string& warehouse) {
  const auto access = context.secrets().workspace(secret);
  const auto reached = access.and_then([&](const WorkspaceAccess& known) {
    return net::make_http()
        ->send({.url = known.base_url + "/.well-known/databricks-config", .timeout_ms = 15'000},
               context.cancellation)
        .transform([&](const net::Response&) { return known.base_url + " answers"; });
  });
  if (!exam.step("host", reached) || !databricks::has_own_iceberg_path(*access))
    return std::nullopt;  // Another catalog has no such calls.

  const auto workspace = open_workspace(context, secret, warehouse);
  const auto principal =
      workspace.and_then([](const databricks::Workspace& opened) { return opened.principal(); });
  if (!exam.step("sign-in", principal.transform(
                                [](const std::string& name) { return "signed in as " + name; })))
    return std::nullopt;
  return SignedIn{*workspace, *principal};
}

Result<std::string> check_warehouse(const SignedIn& session, const Result<std::string>& named) {
  const std::string id = WEIR_TRY(named);
  auto state = databricks::warehouse_state(session.workspace, id);
  if (state && !state->starts_with("DELET")) return fmt("{} is {}", id, ascii_lower(*state));
  if (!state && !state.error().fix.empty()) return state;
  return fail(ErrorKind::denied,
              fmt("the warehouse {}: {}", id, state ? "it was deleted" : state.error().message),
              fmt("Check its id, and give {} the permission Can use on it.", session.principal));
}

Result<std::string> check_external_access(const SignedIn& session, const TableName& table) {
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

void check_grants(const SignedIn& session, const CatalogUse& use, pipeline::Examination& exam) {
  const auto ask_for = [&](const std::vector<Grant>& missing) -> Result<std::string> {
    std::vector<std::string> privileges;
    for (const Grant& grant : missing) {
      // A catalog that cannot be used hides whether its schema is there to be granted on.
      if (grant.privilege == "USE SCHEMA" && !use.staging_volume.empty() && use.may_create &&
          std::ranges::contains(privileges, std::string("USE CATALOG")))
        exam.ask_for(databricks::statements::create_schema(use.table).text() + ";");
      exam.ask_for(databricks::statements::grant(grant, session.principal).text() + ";");
      privileges.push_back(grant.privilege);
    }
    if (privileges.empty()) return "all that " + use.table.qualified() + " needs";
    return fail(ErrorKind::denied, fmt("{} lacks {}", session.principal, listed(privileges)),
                "Have an admin run the GRANT statements.");
  };
  exam.step("grants", missing_grants(session, use).and_then(ask_for));
}

}  // namespace weir::destinations
