#include "destinations/databricks/kind.h"

#include "base/assert.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "databricks/column_types.h"
#include "destinations/databricks/connection.h"
#include "destinations/databricks/databricks_destination.h"
#include "destinations/databricks/direct/warehouse_source.h"
#include "destinations/databricks/sync_record.h"
#include "pipeline/codec/fields.h"
#include "pipeline/definition_json.h"
#include "pipeline/validate.h"

namespace weir::destinations {
namespace {

using pipeline::require;
using pipeline::WriteMode;

/// The mode of a block that names none.
WriteMode mode_of(bool truncates, const std::vector<std::string>& keys) {
  if (truncates) return WriteMode::overwrite;
  return keys.empty() ? WriteMode::append : WriteMode::merge;
}

std::shared_ptr<const pipeline::Target> read_database(const JsonReader& in,
                                                      pipeline::Writing& writing) {
  pipeline::check_fields(
      in,
      {"useDatabricks", "dbName", "schema", "table", "credentialsSecret", "warehouse", "keyFields",
       "truncateBeforeWrite", "manageTableManually", "writeMode", "sequence", "deleteWhen"},
      {"usePostgres", "useSnowflake", "useMongoDB", "useSqlServer", "useMSSQL"},
      "The only database is Databricks.");
  if (!in["useDatabricks"].boolean_or(false))
    in["useDatabricks"].refuse("must be true", "Add useDatabricks: true.");
  const auto target = std::make_shared<DatabricksTarget>();
  target->name = {in["dbName"].text(), in["schema"].text(), in["table"].text()};
  target->credentials_secret = in["credentialsSecret"].text();
  target->warehouse = in["warehouse"].text_or("");
  target->manage_table_manually = in["manageTableManually"].boolean_or(false);
  writing.keys = pipeline::read_column_names(in["keyFields"]);
  writing.mode = mode_of(in["truncateBeforeWrite"].boolean_or(false), writing.keys);
  if (const auto given = pipeline::read_choice<WriteMode>(in["writeMode"])) {
    const bool keeps_history = given == WriteMode::history && writing.mode == WriteMode::merge;
    if (given != writing.mode && !keeps_history) {
      in["writeMode"].refuse(fmt("cannot be {} here", spelling(*given)),
                             "merge and history need keyFields, overwrite needs "
                             "truncateBeforeWrite, and append takes neither.");
    }
    writing.mode = *given;
  }
  pipeline::read_row_rules(in, writing);
  return target;
}

Status validate_catalog_name(const std::string& name, const std::string& path) {
  const bool valid = !name.empty() && printable(name) == name && count_code_points(name) <= 255 &&
                     name.find_first_of("./ ") == std::string::npos && !name.contains("${");
  return require(
      valid, path, fmt("{} cannot be a name in Unity Catalog", in_quotes(name)),
      "Give one level of the name, of up to 255 characters, without dots, slashes, spaces or ${.");
}

}  // namespace

Json DatabricksTarget::to_json(const pipeline::Writing& writing) const {
  Json json = {{"useDatabricks", true},
               {"credentialsSecret", credentials_secret},
               {"dbName", name.catalog},
               {"schema", name.schema},
               {"table", name.table}};
  put_unless_empty(json, "warehouse", warehouse);
  put_unless_empty(json, "keyFields", writing.keys);
  if (writing.mode == WriteMode::overwrite) json["truncateBeforeWrite"] = true;
  if (writing.mode == WriteMode::history) json["writeMode"] = spelling(writing.mode);
  pipeline::put_row_rules(json, writing);
  if (manage_table_manually) json["manageTableManually"] = true;
  return json;
}

Status DatabricksTarget::validate(const pipeline::Definition& definition) const {
  WEIR_TRY(validate_catalog_name(name.catalog, "destination.database.dbName"));
  WEIR_TRY(validate_catalog_name(name.schema, "destination.database.schema"));
  WEIR_TRY(validate_catalog_name(name.table, "destination.database.table"));
  const std::optional<pipeline::UnityCatalog>& catalog = definition.unity_catalog;
  if (!catalog) return {};
  WEIR_TRY(require(!catalog->mode, "unityCatalog.catalogMode",
                   "applies only to Iceberg pipelines in an object store", "Remove it."));
  return require(catalog->secret.empty() && catalog->catalog.empty() && catalog->schema.empty(),
                 "unityCatalog",
                 "credentialsSecret, catalog and schema apply only to Iceberg pipelines",
                 "Remove them: destination.database says where the table is.");
}

Result<std::vector<std::string>> DatabricksTarget::review(const pipeline::Context& context,
                                                          const pipeline::Definition&) const {
  std::vector<std::string> warnings;
  if (!warehouse.empty()) {
    WEIR_TRY(within("destination.database.warehouse", databricks::warehouse_id(warehouse)));
    if (ascii_lower(warehouse).contains("pwd=") || ascii_lower(warehouse).contains("secret=")) {
      return fail(ErrorKind::invalid,
                  "destination.database.warehouse: the JDBC URL holds a credential, and "
                  "definitions are not encrypted",
                  "Give only the warehouse's id here, or put the URL in the secret.");
    }
  }
  // These two become part of the staging path, which Databricks reads as a pattern.
  for (const auto& [field, level] : {std::pair("dbName", name.catalog), {"schema", name.schema}}) {
    if (level.find_first_of("*?[]{}\\") == std::string::npos) continue;
    return fail(ErrorKind::invalid,
                fmt("destination.database.{}: files cannot be staged under the name {}", field,
                    in_quotes(level)),
                "Use a name without * ? [ ] { } or a backslash.");
  }
  if (const auto connection = Connection::open(context, *this, 0); !connection)
    warnings.push_back(connection.error().describe());
  return warnings;
}

Result<pipeline::Writing> DatabricksTarget::with_flags(pipeline::Writing saved,
                                                       const pipeline::Writing& flags) const {
  if (!flags.partition_by.empty() || flags.format_version || flags.mode > WriteMode::history) {
    return fail(ErrorKind::usage,
                "a Databricks pipeline takes no --partition-by or --format-version, and only the "
                "modes append, "
                "overwrite, merge and history");
  }
  pipeline::Writing writing = WEIR_TRY(Target::with_flags(saved, flags));
  // An overwrite keeps the keys, and with them only the last row of each.
  if (flags.mode == WriteMode::overwrite && flags.keys.empty()) writing.keys = saved.keys;
  if (flags.mode == WriteMode::overwrite || writing.is_keyed() != writing.keys.empty())
    return writing;
  return fail(ErrorKind::usage, "a merge needs keys, and an append takes none",
              "Pass --mode merge together with --key.");
}

bool DatabricksTarget::keeps_table(const pipeline::Definition& current,
                                   const pipeline::Definition&) const {
  const auto* before = dynamic_cast<const DatabricksTarget*>(current.target.get());
  return before != nullptr && before->name == name && !manage_table_manually;
}

bool DatabricksTarget::widens(const ColumnType& from, const ColumnType& to) const {
  return from.is_text() || from.is_nested() ||
         databricks::widens_in_place(from, to, /*is_read_as_iceberg=*/false);
}

Result<std::unique_ptr<pipeline::Destination>> DatabricksTarget::open(
    const pipeline::Context& context, const pipeline::Definition& definition) const {
  return open_databricks(context, definition);
}

std::unique_ptr<pipeline::Source> DatabricksTarget::direct_source() const {
  return direct::make_warehouse_source();
}

const DatabricksTarget& databricks_target(const pipeline::Definition& definition) {
  const auto* target = dynamic_cast<const DatabricksTarget*>(definition.target.get());
  WEIR_ASSERT(target != nullptr);
  return *target;
}

pipeline::DestinationKind databricks_kind() {
  return {.block = "database", .read = read_database, .migrations = {sync_record_migrations()}};
}

}  // namespace weir::destinations
