#include "discovery/find/describe.h"

#include "base/text.h"
#include "base/wording.h"
#include "databricks/metadata/listing.h"
#include "discovery/browse/workspaces.h"

namespace weir::discovery {
namespace {

using MaybeDescription = std::optional<Description>;

Result<Flows> flows_of(const mirror::Mirror& mirror, const TableName& name,
                       mirror::Direction direction) {
  Flows flows{WEIR_TRY(mirror.table_edges(name.qualified(), direction))};
  flows.columns = WEIR_TRY(mirror.column_edges(name.qualified(), direction));
  return flows;
}

Result<MaybeDescription> from_mirror(const pipeline::Context& context, const std::string& secret,
                                     const TableName& name) {
  const mirror::Mirror mirror(context.database, secret);
  auto mirrored = WEIR_TRY(mirror.table(name));
  if (!mirrored || !mirrored->visible) return std::nullopt;
  const mirror::MirrorStatus status = WEIR_TRY(mirror.required_status());
  if (!speaks_for_its_secret(context, status)) return std::nullopt;
  Description description{
      .table = std::move(mirrored->object), .secret = secret, .is_mirrored = true};
  description.synced_ms = status.succeeded_ms;
  description.is_stale = is_too_old(description.synced_ms, context.settings);
  for (const mirror::MirroredObject& child : WEIR_TRY(mirror.children(name, most_referrers + 1))) {
    for (const CatalogKey& key : child.object.keys) {
      if (key.parent_table == name.qualified())
        description.referenced_by.push_back({child.object.name, key.parent_columns, key.columns});
    }
  }
  description.upstream = WEIR_TRY(flows_of(mirror, name, mirror::Direction::upstream));
  description.downstream = WEIR_TRY(flows_of(mirror, name, mirror::Direction::downstream));
  description.changes = WEIR_TRY(read_feed(mirror, {.newest_first = true,
                                                    .name = name,
                                                    .kind = ObjectKind::table,
                                                    .limit = most_recent_changes + 1}))
                            .changes;
  return description;
}

Result<MaybeDescription> from_workspace(const pipeline::Context& context,
                                        const std::string& secret_name, const TableName& name) {
  const auto secret = WEIR_TRY(WorkspaceSecret::read(context, secret_name));
  if (!secret) return std::nullopt;
  const TimeLimit limit(context.cancellation, context.settings.search_timeout_seconds);
  const databricks::Workspace workspace = secret->open(context.settings, limit.cancellation());
  auto table = databricks::metadata::get_object(workspace, ObjectKind::table, name);
  if (!table) return fail(limit.explain(table.error()));
  if (!*table) return std::nullopt;
  const auto tags = databricks::metadata::read_tags(workspace, ObjectKind::table, name);
  if (tags && *tags) (*table)->tags = **tags;
  return Description{.table = std::move(**table), .secret = secret_name};
}

Result<Description> from_any(const pipeline::Context& context,
                             const std::vector<std::string>& secrets, const TableName& name) {
  for (const std::string& secret : secrets) {
    if (auto description = WEIR_TRY(from_mirror(context, secret, name)))
      return *std::move(description);
  }
  std::optional<Error> failure;
  for (const std::string& secret : secrets) {
    auto description = from_workspace(context, secret, name);
    if (description && *description) return std::move(**description);
    if (!description && !failure)
      failure = description.error().within("secret " + in_quotes(secret));
    WEIR_TRY(context.cancellation.check());
  }
  if (!failure) {
    return fail(ErrorKind::not_found,
                fmt("there is no table {}, or it may not be seen", in_quotes(name.qualified())),
                "Look for its name with find_data, or `weir find --unity-catalog`. For a volume, "
                "function or model, use describe_object or `weir mirror object`.");
  }
  return fail(ErrorKind::unavailable,
              fmt("no mirror has the table {}, and a workspace could not be asked: {}",
                  in_quotes(name.qualified()), failure->message),
              failure->fix);
}

}  // namespace

Result<Description> describe(const pipeline::Context& context, const Clearance& clearance,
                             const TableName& name, const std::optional<std::string>& secret) {
  std::vector<std::string> secrets =
      WEIR_TRY(secret ? context.secrets().names() : searchable_secrets(context));
  std::erase_if(secrets, [&](const std::string& one) {
    return one != secret.value_or(one) || !clearance.secret(one);
  });
  Description description = WEIR_TRY(from_any(context, secrets, name));
  const Ownership ownership = WEIR_TRY(Ownership::read(context, clearance));
  if (const auto owners = ownership.owners(name, description.table.tags); !owners.empty())
    description.owner = *owners.front();
  return description;
}

}  // namespace weir::discovery
