#include "destinations/databricks/schema/alteration.h"

#include "base/text.h"
#include "databricks/column_types.h"
#include "destinations/databricks/sync_record.h"

namespace weir::destinations {
namespace {

Status alter(const Connection& connection, const TableName& table, const Alterations& changes) {
  for (auto next = changes.statements.begin(); next != changes.statements.end(); ++next) {
    const Status done = connection.warehouse.execute(*next);
    if (done) continue;
    Error error = connection.workspace.with_grant(done.error().within(
        fmt("cannot alter {}, whose rows are as they were", table.qualified())));
    if (error.fix.empty() && error.kind != ErrorKind::cancelled)
      error.fix = "What remains to be run is: " + as_script({next, changes.statements.end()});
    return fail(error);
  }
  return {};
}

/// IF NOT EXISTS also succeeds where someone else has just created the table.
Status own_if_created(const pipeline::Context& context, const Connection& connection,
                      const pipeline::Definition& definition) {
  const auto table =
      WEIR_TRY(databricks::find_table(connection.workspace, databricks_target(definition).name));
  if (table && equal_ignoring_case(table->creator, WEIR_TRY(connection.workspace.identity())))
    return own_table(context, definition, *table);
  return fail(ErrorKind::conflict, "another identity created it");
}

Result<const databricks::ColumnInfo*> column_in(const Found& found, const TableName& table,
                                                const std::string& name) {
  const databricks::ColumnInfo* column = found.table->column(name);
  if (column != nullptr && column->known_type) return column;
  return fail(ErrorKind::not_found,
              fmt("{} has no column {} that Weir can load", table.qualified(), name),
              "Check the column's name.");
}

}  // namespace

Status prepare_table(const pipeline::Context& context, const Connection& connection,
                     const pipeline::Definition& definition, const LoadPlan& plan,
                     pipeline::Journal& journal) {
  if (plan.creation) {
    WEIR_TRY(connection.warehouse.execute(*plan.creation));
    if (const Status owned = own_if_created(context, connection, definition); !owned) {
      journal.note(
          fmt("the new table is not on record as this pipeline's own, so its columns will not "
              "widen until `weir pipeline adopt` is run: {}",
              owned.error().message));
    }
  }
  WEIR_TRY(alter(connection, databricks_target(definition).name, plan.alterations));
  for (const std::string& text : plan.alterations.warnings) journal.warn(text);
  return {};
}

Status own_table(const pipeline::Context& context, const pipeline::Definition& definition,
                 const databricks::TableInfo& table) {
  SyncRecord record = WEIR_TRY(read_sync_record(context.database, definition.name));
  record.own_table_id = table.id;
  return save_sync_record(context.database, definition.name, record);
}

Result<pipeline::Altered> retype_table(const Connection& connection,
                                       const pipeline::Definition& definition, const Found& found,
                                       const Columns& columns) {
  const TableName& table = databricks_target(definition).name;
  TableChanges changes(definition, *found.table, found.is_own);
  for (const Column& column : columns) {
    const databricks::ColumnInfo* existing = WEIR_TRY(column_in(found, table, column.name));
    if (existing->known_type != column.type &&
        existing->known_type != databricks::as_stored(column.type))
      changes.retype(*existing, column.type);
  }
  const Alterations approved = WEIR_TRY(changes.approve());
  WEIR_TRY(alter(connection, table, approved));
  return pipeline::Altered{.table = {.name = table.qualified()}, .warnings = approved.warnings};
}

Result<pipeline::Altered> rename_in_table(const Connection& connection,
                                          const pipeline::Definition& definition,
                                          const Found& found, const std::string& from,
                                          const std::string& to) {
  const TableName& table = databricks_target(definition).name;
  if (to.contains("${"))
    return fail(ErrorKind::invalid, "Databricks would expand the ${ in that name", "Use another.");
  TableChanges changes(definition, *found.table, found.is_own);
  changes.rename(*WEIR_TRY(column_in(found, table, from)), to);
  // After a conflict the change stays open, so the definition follows the owner's statement.
  const Alterations approved = WEIR_TRY(changes.approve().transform_error([](Error error) {
    error.kind = ErrorKind::conflict;
    return error;
  }));
  if (const Status done = alter(connection, table, approved); !done) {
    // A statement whose answer was lost is sent again, and then misses the old name.
    const auto now =
        databricks::find_table(connection.workspace.uncancellable(), table).value_or(std::nullopt);
    if (!now || now->column(from) != nullptr || now->column(to) == nullptr)
      return fail(done.error());
  }
  return pipeline::Altered{.table = {.name = table.qualified()}, .warnings = approved.warnings};
}

}  // namespace weir::destinations
