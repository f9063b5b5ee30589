#include "query/query.h"

#include "base/text.h"
#include "base/unicode.h"
#include "databricks/read_only.h"
#include "destinations/databricks/connection.h"
#include "destinations/objectstore/maintenance.h"
#include "destinations/objectstore/ownership.h"
#include "destinations/objectstore/table_site.h"
#include "iceberg/table/history.h"
#include "pipeline/definition_store.h"
#include "query/relations.h"

namespace weir::query {
namespace {

/// The snapshot that a query asks for; null for the current one.
Result<const iceberg::Snapshot*> chosen_snapshot(const iceberg::TableMetadata& table,
                                                 const Query& query) {
  if (query.snapshot) return iceberg::snapshot_by_id(table, {*query.snapshot});
  if (query.as_of_ms) return iceberg::snapshot_as_of(table, *query.as_of_ms);
  return nullptr;
}

Result<sql::Relation> relation_of(const pipeline::Context& context,
                                  const pipeline::Definition& definition, const ScanNeeds& needs,
                                  const Query& query, Scratch& scratch, QueryReport& report) {
  if (definition.databricks() != nullptr) {
    return fail(
        ErrorKind::invalid,
        fmt("pipeline {} is in Databricks, so its queries run on the warehouse", definition.name),
        "Query it alone, with --pipeline and Databricks SQL.");
  }
  auto site = WEIR_TRY(destinations::TableSite::open(context, definition));
  report.location = site.location;
  report.format = pipeline::spelling(site.target().format);
  const bool travels = query.snapshot || query.as_of_ms;
  if (travels) WEIR_TRY(destinations::require_iceberg(definition));
  if (site.target().format != pipeline::FileFormat::iceberg)
    return plain_relation(site, needs, scratch);

  const auto table = WEIR_TRY(destinations::open_for_reading(site, report.warnings));
  if (!table && travels)
    return fail(ErrorKind::not_found, fmt("pipeline {} has no snapshots yet", definition.name));
  if (!table) return empty_relation(site);
  const iceberg::TableMetadata& metadata = table->table.metadata;
  // Any pipeline can be pointed at another's table.
  if (const std::string owner =
          destinations::marker_property(metadata, context.settings.marker, "pipeline");
      query.admit && !owner.empty() && unicode_lower(owner) != unicode_lower(definition.name))
    WEIR_TRY(within("the table is another pipeline's", query.admit(owner)));
  const iceberg::Snapshot* chosen = WEIR_TRY(chosen_snapshot(metadata, query));
  // The past is read with the columns that it had.
  const iceberg::Schema* schema =
      chosen != nullptr && chosen->schema_id ? metadata.find_schema(*chosen->schema_id) : nullptr;
  const iceberg::Snapshot* snapshot = chosen != nullptr ? chosen : metadata.current_snapshot();
  report.location = metadata.location;
  if (snapshot != nullptr) {
    report.snapshot = snapshot->id.value;
    report.snapshot_ms = snapshot->timestamp_ms;
  }
  return iceberg_relation(
      {*table->store, metadata, snapshot, schema != nullptr ? *schema : metadata.schema()}, needs,
      scratch, context.cancellation);
}

Result<QueryReport> query_warehouse(const pipeline::Context& context,
                                    const pipeline::Definition& definition, const Query& query,
                                    ResultSink& sink) {
  if (query.snapshot || query.as_of_ms) {
    return fail(ErrorKind::usage, "--snapshot and --as-of are for Iceberg pipelines",
                "In Databricks SQL, write VERSION AS OF or TIMESTAMP AS OF.");
  }
  const pipeline::DatabricksTarget& target = *definition.databricks();
  const databricks::Sql sql = query.text ? WEIR_TRY(databricks::check_read_only(*query.text))
                                         : databricks::statements::select_all(target.table);
  const auto connection = WEIR_TRY(
      destinations::Connection::open(context, target, context.settings.query_timeout_seconds));
  const auto truncated = connection.warehouse.query(sql, target.table, query.row_limit, sink);
  if (!truncated) return fail(as_upstream(connection.workspace.with_grant(truncated.error())));
  return QueryReport{.truncated = *truncated, .sql = sql.text()};
}

}  // namespace

Result<QueryReport> run_query(const pipeline::Context& context, const Query& query,
                              ResultSink& sink) {
  pipeline::DefinitionStore definitions(context.database);
  std::optional<pipeline::Definition> main;
  if (query.pipeline) main = WEIR_TRY(definitions.get(*query.pipeline));
  if (main && main->databricks() != nullptr) return query_warehouse(context, *main, query, sink);

  const auto scratch = WEIR_TRY(Scratch::create(context.settings.temporary_folder));
  QueryReport report;
  const auto find = [&](const std::string& name, const ScanNeeds& needs) -> Result<sql::Relation> {
    if (query.admit) WEIR_TRY(query.admit(name));
    const pipeline::Definition definition = WEIR_TRY(definitions.get(name));
    if (main && definition.name == main->name)
      return relation_of(context, definition, needs, query, *scratch, report);
    QueryReport other;
    auto relation =
        relation_of(context, definition, needs, {.admit = query.admit}, *scratch, other);
    report.warnings.append_range(other.warnings);
    return relation;
  };
  // A pipeline that has never run may have no columns to show.
  if (!query.text && main->source.fields.empty() &&
      WEIR_TRY(find(main->name, {.first_rows = 0})).columns.empty()) {
    WEIR_TRY(sink.begin({}));
    return report;
  }
  const sql::Select select{
      query.text ? *query.text : "SELECT * FROM " + sql::identifier(main->name),
      query.row_limit,
      {context.settings.query_timeout_seconds, context.settings.query_memory_mb,
       scratch->new_path("-spill")}};
  report.truncated = WEIR_TRY(sql::run_select(select, find, sink, context.cancellation));
  return report;
}

}  // namespace weir::query
