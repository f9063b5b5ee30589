#include "destinations/databricks/inspection.h"

#include "base/text.h"
#include "destinations/databricks/sync_record.h"
#include "destinations/reporting.h"

namespace weir::destinations {

Result<Found> look_for_table(const pipeline::Context& context,
                             const databricks::Workspace& workspace,
                             const pipeline::Definition& definition) {
  const TableName& name = databricks_target(definition).name;
  const std::string& marker = context.settings.marker;
  auto table = databricks::find_table(workspace, name);
  if (!table)
    return fail(workspace.with_grant(table.error().within("cannot look at " + name.qualified())));
  // What cannot be seen is taken to exist: using it then fails with the grant that is missing.
  const auto exists = [&](const databricks::Securable& securable) {
    return databricks::find_securable(workspace, securable) != std::nullopt;
  };
  Found found{.table = *std::move(table)};
  const SyncRecord record = WEIR_TRY(read_sync_record(context.database, definition.name));
  found.is_own = found.table && !found.table->id.empty() && found.table->id == record.own_table_id;
  found.has_schema = found.table || exists({"SCHEMA", {name.catalog, name.schema}});
  if (!found.has_schema && !exists({"CATALOG", {name.catalog}})) {
    return fail(ErrorKind::not_found, fmt("the catalog {} does not exist", name.catalog),
                "Correct destination.database.dbName: Weir does not create catalogs.");
  }
  found.has_volume =
      found.has_schema &&
      exists({"VOLUME", {name.catalog, name.schema, staging_volume(name, marker).table}});
  return found;
}

std::optional<Columns> loadable_columns(const Found& found) {
  if (!found.table) return std::nullopt;
  Columns columns;
  for (const databricks::ColumnInfo& column : found.table->columns) {
    if (column.known_type && !column.name.contains("${"))
      columns.push_back({column.name, *column.known_type, column.comment});
  }
  return columns;
}

Status TextRows::begin(const std::vector<ResultColumn>& result_columns) {
  columns = result_columns;
  rows.clear();
  return {};
}

Status TextRows::add(const ResultRow& row) {
  std::vector<std::string>& values = rows.emplace_back();
  for (const auto& value : row) values.emplace_back(value.value_or(""));
  return {};
}

Result<int64_t> TextRows::number(size_t column) const {
  if (!rows.empty() && column < rows.front().size()) {
    if (const auto value = parse_integer(rows.front()[column])) return *value;
  }
  return fail(ErrorKind::unavailable, "Databricks' answer holds no count", "Try again.");
}

Result<TextRows> ask(const Connection& connection, const TableName& table,
                     const databricks::Sql& query) {
  constexpr int64_t most_inline_rows = 1000;
  // The table's own schema may not exist yet.
  const TableName defaults{table.catalog, "information_schema"};
  TextRows result;
  const Result<bool> is_cut = connection.warehouse.query(query, defaults, most_inline_rows, result);
  if (!is_cut && is_cut.error().kind != ErrorKind::too_large) return fail(is_cut.error());
  if (is_cut.value_or(true) &&
      WEIR_TRY(connection.warehouse.query(query, defaults, std::nullopt, result))) {
    return fail(ErrorKind::unavailable, "Databricks cut its answer short");
  }
  return result;
}

Result<int64_t> count_table(const Connection& connection, const TableName& table) {
  const databricks::Sql query = "SELECT count(*) FROM " + databricks::Sql::identifier(table);
  return WEIR_TRY(ask(connection, table, query)).number();
}

Status check_fit(const Connection& connection, const TableName& table, const LoadPlan& plan,
                 const databricks::statements::StagedRows& rows) {
  for (const auto& [column, refusal] : plan.narrow) {
    const TextRows misfits =
        WEIR_TRY(ask(connection, table, databricks::statements::select_misfit(rows, column)));
    if (misfits.rows.empty()) continue;
    return fail(refusal.within(fmt("{} does not fit", misfits.rows.front().at(0))));
  }
  return {};
}

Status check_overwrite(const Connection& connection, const TableName& table,
                       const Settings& settings, pipeline::Journal& journal, int64_t new_rows) {
  const auto replaced = count_table(connection, table);
  if (replaced) return check_shrink(settings, journal, *replaced, new_rows);
  // Counting takes SELECT, which loading does not, so only the strict setting insists on it.
  const Error error = replaced.error().within("cannot count the rows that the overwrite replaces");
  if (settings.fail_on_shrink || error.kind == ErrorKind::cancelled) return fail(error);
  journal.note(error.message);
  return {};
}

}  // namespace weir::destinations
