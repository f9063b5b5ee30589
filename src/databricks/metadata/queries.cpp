#include "databricks/metadata/queries.h"

#include <array>

#include "base/clock.h"
#include "model/catalog_objects.h"

namespace weir::databricks::metadata::queries {
namespace {

/// What a view calls the parts of a name. Those that it lacks are empty.
struct NameColumns {
  Sql::Keywords catalog;
  Sql::Keywords schema = "";
  Sql::Keywords object = "";
};

constexpr NameColumns table_names = {"table_catalog", "table_schema", "table_name"};
constexpr NameColumns tag_names = {"catalog_name", "schema_name", "table_name"};
constexpr NameColumns volume_names = {"volume_catalog", "volume_schema", "volume_name"};
constexpr NameColumns routine_names = {"specific_catalog", "specific_schema", "specific_name"};

/// What a view's rows say about an object.
enum class Role { existence, fact, tag, column_tag, grant };

/// A view of information_schema. xxhash64 skips nulls, so among `facts` no null may be able to
/// stand for another.
struct View {
  Sql::Keywords name;
  ObjectKind kind;
  ViewSet needs;
  NameColumns names;
  Role role;
  Sql::Keywords facts;
  Sql::Keywords type = "";  // Of a view that lists the objects themselves.
};

constexpr Sql::Keywords tag_facts = "tag_name, tag_value";
// Two grantors can give one privilege, and equal hashes would cancel out.
constexpr Sql::Keywords grant_facts = "grantee, privilege_type, grantor";

constexpr auto object_views = std::to_array<View>({
    {"tables", ObjectKind::table, 0, table_names, Role::existence,
     "coalesce(table_owner, ''), coalesce(storage_path, ''), comment IS NULL, comment",
     "table_type"},
    {"columns", ObjectKind::table, 0, table_names, Role::fact,
     "column_name, ordinal_position, full_data_type, is_nullable, coalesce(partition_index, -1),"
     " comment IS NULL, comment"},
    {"views", ObjectKind::table, 0, table_names, Role::fact, "view_definition"},
    {"table_tags", ObjectKind::table, tag_views, tag_names, Role::tag, tag_facts},
    {"column_tags", ObjectKind::table, tag_views, tag_names, Role::column_tag,
     "column_name, tag_name, tag_value"},
    {"table_privileges", ObjectKind::table, grant_views, table_names, Role::grant, grant_facts},
    {"row_filters", ObjectKind::table, policy_views, table_names, Role::fact,
     "filter_name, target_columns"},
    {"column_masks", ObjectKind::table, policy_views, table_names, Role::fact,
     "column_name, mask_name, using_columns"},
    {"row_filters", ObjectKind::table, documented_policy_views, tag_names, Role::fact,
     "filter_catalog, filter_schema, filter_name, filter_col_usage"},
    {"column_masks", ObjectKind::table, documented_policy_views, tag_names, Role::fact,
     "column_name, mask_catalog, mask_schema, mask_name, mask_col_usage"},

    {"volumes", ObjectKind::volume, volume_views, volume_names, Role::existence,
     "coalesce(volume_owner, ''), coalesce(storage_location, ''), comment IS NULL, comment",
     "volume_type"},
    {"volume_tags",
     ObjectKind::volume,
     volume_views | tag_views,
     {"catalog_name", "schema_name", "volume_name"},
     Role::tag,
     tag_facts},
    {"volume_privileges", ObjectKind::volume, volume_views | grant_views, volume_names, Role::grant,
     grant_facts},

    {"routines", ObjectKind::function, function_views, routine_names, Role::existence,
     "coalesce(routine_owner, ''), coalesce(full_data_type, ''), coalesce(routine_definition, ''),"
     " comment IS NULL, comment",
     "external_language"},
    {"parameters", ObjectKind::function, function_views, routine_names, Role::fact,
     "ordinal_position, coalesce(parameter_name, ''), full_data_type, comment IS NULL, comment"},
    {"routine_privileges", ObjectKind::function, function_views | grant_views, routine_names,
     Role::grant, grant_facts},
});

constexpr auto folder_views = std::to_array<View>({
    {"catalog_tags", ObjectKind::catalog, tag_views, {"catalog_name"}, Role::tag, ""},
    {"catalog_privileges", ObjectKind::catalog, grant_views, {"catalog_name"}, Role::grant, ""},
    {"schema_tags", ObjectKind::schema, tag_views, {"catalog_name", "schema_name"}, Role::tag, ""},
    {"schema_privileges",
     ObjectKind::schema,
     grant_views,
     {"catalog_name", "schema_name"},
     Role::grant,
     ""},
});

bool covers(const Scope& scope, const View& view) {
  return (view.needs & ~scope.views) == 0 &&
         scope.kinds !=
             (view.kind == ObjectKind::table ? Scope::Kinds::others : Scope::Kinds::tables);
}

Sql number(int64_t value) { return Sql::verbatim(std::to_string(value)); }

Sql among(const std::vector<std::string>& texts) {
  std::vector<Sql> literals;
  literals.reserve(texts.size());
  for (const std::string& text : texts) literals.push_back(Sql::literal(text));
  return " IN (" + Sql::list(literals) + ")";
}

/// The FROM and WHERE clauses for the rows of `view` within the scope.
Sql from(const Scope& scope, Sql::Keywords view, const NameColumns& names = table_names) {
  Sql sql = " FROM " + Sql::identifier(scope.catalog) + ".information_schema." + view + " WHERE " +
            names.catalog + " = " + Sql::literal(scope.catalog);
  if (!scope.schemas.empty() && !names.schema.text.empty())
    sql = sql + " AND " + names.schema + (scope.is_all_but ? Sql(" NOT") : Sql()) +
          among(scope.schemas);
  if (!scope.names.empty() && !names.object.text.empty())
    sql = sql + " AND " + names.object + among(scope.names);
  return sql;
}

Sql from(const Scope& scope, const View& view) {
  Sql rows = from(scope, view.name, view.names);
  // A catalog inherits nothing.
  if (view.role != Role::grant || view.kind == ObjectKind::catalog) return rows;
  return rows + " AND coalesce(inherited_from, '') IN ('NONE', '')";
}

/// Every column of every key. The parent is looked for only in the child's own schema, so that a
/// row is the same however the catalog is cut into scopes.
Sql from_keys(const Scope& scope) {
  const NameColumns schemas_only = {{"constraint_catalog"}, {"constraint_schema"}};
  return " FROM (SELECT *" + from(scope, "key_column_usage") + ") k LEFT JOIN (SELECT *" +
         from(scope, "referential_constraints", schemas_only) +
         ") r ON r.constraint_schema = k.constraint_schema"
         " AND r.constraint_name = k.constraint_name LEFT JOIN (SELECT *" +
         from(scope, "key_column_usage", schemas_only) +
         ") p ON p.constraint_catalog = r.unique_constraint_catalog"
         " AND p.constraint_schema = r.unique_constraint_schema"
         " AND p.constraint_schema = k.constraint_schema"
         " AND p.constraint_name = r.unique_constraint_name"
         " AND p.ordinal_position = k.position_in_unique_constraint";
}

/// The first three columns of a row about an object.
Sql select_object(const View& view) {
  return Sql("SELECT ") + view.names.schema + " AS of_schema, " +
         Sql::literal(to_string(view.kind)) + " AS kind, " + view.names.object + " AS of_object, ";
}

Sql type_and_time(const View& view) {
  return Sql("coalesce(") + view.type + ", '') AS of_type, unix_millis(last_altered) AS altered";
}

Sql label_and_pair(const View& view) {
  return view.role == Role::grant ? Sql("'grant', grantee, privilege_type")
                                  : Sql("'tag', tag_name, tag_value");
}

/// A hash of each fact about each object.
Sql from_facts(const Scope& scope) {
  std::vector<Sql> facts;
  for (const View& view : object_views) {
    if (!covers(scope, view)) continue;
    const bool lists = view.role == Role::existence;
    const Sql stamp = Sql(", coalesce(") + view.type +
                      ", ''), coalesce(unix_millis(created), 0),"
                      " coalesce(unix_millis(last_altered), 0)";
    facts.push_back(select_object(view) + (lists ? type_and_time(view) : Sql("NULL, NULL")) +
                    ", xxhash64(" + Sql::literal(view.name.text) + ", " + view.names.object +
                    (lists ? stamp : Sql()) + ", " + view.facts + ") AS fact" + from(scope, view));
  }
  if (scope.kinds != Scope::Kinds::others) {
    facts.push_back(
        "SELECT k.table_schema, 'table', k.table_name, NULL, NULL, xxhash64('key', k.table_name,"
        " k.constraint_name, k.ordinal_position, k.column_name,"
        " coalesce(k.position_in_unique_constraint, 0), coalesce(r.unique_constraint_catalog, ''),"
        " coalesce(r.unique_constraint_schema, ''), coalesce(r.unique_constraint_name, ''),"
        " p.table_name, p.column_name)" +
        from_keys(scope));
  }
  if (facts.empty()) return {};
  return " FROM (" + Sql::list(facts, " UNION ALL ") + ") facts";
}

std::vector<Sql> object_rows(const Scope& scope, const Survey& survey) {
  std::vector<Sql> parts;
  if (survey.rows == Survey::Rows::altered_objects) {
    const Sql recent =
        " AND last_altered >= timestamp_millis(" + number(survey.altered_since_ms) + ")";
    for (const View& view : object_views) {
      if (view.role != Role::existence || !covers(scope, view)) continue;
      parts.push_back(select_object(view) + type_and_time(view) + ", CAST(NULL AS BIGINT)" +
                      from(scope, view) + (survey.altered_since_ms == 0 ? Sql() : recent));
    }
  } else if (const Sql facts = from_facts(scope); !facts.text().empty()) {
    parts.push_back(
        survey.rows == Survey::Rows::schema_digests
            ? "SELECT of_schema, 'digest' AS label, CAST(NULL AS STRING) AS of_object,"
              " CAST(NULL AS STRING) AS of_type, CAST(NULL AS BIGINT) AS altered, bit_xor(fact)" +
                  facts + " GROUP BY of_schema"
            : "SELECT of_schema, kind, of_object, max(of_type), max(altered), bit_xor(fact)" +
                  facts + " GROUP BY of_schema, kind, of_object");
  }
  return parts;
}

/// Dates are literals: `date(timestamp)` would follow the session's time zone.
Sql within(const EventScope& scope, Days days) {
  return "event_date >= DATE " + Sql::literal(iso_date(days.first)) + " AND event_date <= DATE " +
         Sql::literal(iso_date(days.last)) + " AND event_time >= timestamp_millis(" +
         number(scope.since_ms) + ")";
}

Sql in_metastore(const EventScope& scope, const Sql& column) {
  if (scope.metastore_id.empty()) return {};
  return " AND (" + column + " IS NULL OR " + column + " = " + Sql::literal(scope.metastore_id) +
         ")";
}

}  // namespace

Sql session() { return {"SELECT unix_millis(current_timestamp()), current_user()"}; }

Sql survey(const Scope& scope, const Survey& survey) {
  std::vector<Sql> parts = object_rows(scope, survey);
  for (const View& view : folder_views) {
    if (!survey.with_folders || !covers(scope, view)) continue;
    parts.push_back("SELECT " +
                    (view.kind == ObjectKind::catalog ? Sql("NULL") : Sql(view.names.schema)) +
                    ", " + label_and_pair(view) + ", NULL, NULL" + from(scope, view));
  }
  return Sql::list(parts, " UNION ALL ");
}

Sql tags_and_grants(const Scope& scope) {
  std::vector<Sql> parts;
  for (const View& view : object_views) {
    if (view.role < Role::tag || !covers(scope, view)) continue;
    parts.push_back(
        select_object(view) + label_and_pair(view) +
        (view.role == Role::column_tag ? Sql(", column_name") : Sql(", CAST(NULL AS STRING)")) +
        from(scope, view));
  }
  return Sql::list(parts, " UNION ALL ");
}

Sql key_columns(const Scope& scope) {
  return "SELECT k.table_schema, k.table_name, k.constraint_name, k.ordinal_position,"
         " k.column_name, r.constraint_name IS NOT NULL OR k.position_in_unique_constraint IS NOT"
         " NULL AS is_foreign, p.table_name AS parent_table, p.column_name AS parent_column" +
         from_keys(scope);
}

Sql drops(const EventScope& scope, Days days) {
  const Sql name(
      "lower(coalesce(request_params.full_name_arg, request_params.name_arg,"
      " request_params.volume_full_name))");
  return "SELECT action_name, " + name +
         ", unix_millis(max(event_time)) FROM system.access.audit"
         " WHERE service_name = 'unityCatalog' AND action_name IN ('deleteTable', 'deleteSchema',"
         " 'deleteCatalog', 'deleteVolume', 'deleteFunction', 'deleteRegisteredModel')"
         " AND response.status_code = 200 AND " +
         within(scope, days) + in_metastore(scope, {"request_params.metastore_id"}) +
         " AND substring_index(" + name + ", '.', 1)" + among(scope.catalogs) + " GROUP BY 1, 2";
}

Sql lineage(const EventScope& scope, Days days, bool of_columns, bool with_consumers) {
  const Sql edge = of_columns
                       ? Sql("source_table_full_name, source_column_name, target_table_full_name,"
                             " target_column_name")
                       : Sql("source_table_full_name, '' AS source_column, target_table_full_name,"
                             " '' AS target_column");
  const Sql reads = with_consumers ? Sql("entity_type, entity_id, unix_millis(max(event_time)),"
                                         " max_by(created_by, event_time)")
                                   : Sql("'' AS consumer_type, '' AS consumer_id,"
                                         " unix_millis(max(event_time)), '' AS last_user");
  const Sql source = of_columns ? Sql("column_lineage WHERE source_column_name IS NOT NULL AND ")
                                : Sql("table_lineage WHERE ");
  return "SELECT " + edge + ", " + reads + ", count(*), event_date FROM system.access." + source +
         "source_table_full_name IS NOT NULL AND " + within(scope, days) +
         in_metastore(scope, {"metastore_id"}) + " AND (source_table_catalog" +
         among(scope.catalogs) + " OR target_table_catalog" + among(scope.catalogs) +
         ") GROUP BY 1, 2, 3, 4, 5, 6, 10";
}

}  // namespace weir::databricks::metadata::queries
