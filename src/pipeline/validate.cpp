#include "pipeline/validate.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "net/url.h"
#include "pipeline/provenance.h"
#include "storage/stores.h"

namespace weir::pipeline {
namespace {

Status require(bool condition, const std::string& path, std::string_view problem, std::string fix) {
  if (condition) return {};
  return fail(ErrorKind::invalid, fmt("{}: {}", path, problem), std::move(fix));
}

bool is_printable(const std::string& text) { return printable(text) == text; }

Status validate_fields(const Columns& fields, const std::string& path,
                       const std::vector<std::string>& exempt) {
  std::set<std::string> seen;
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::string& name = fields[i].name;
    const std::string at = fmt("{}[{}].name", path, i);
    // An adopted table's columns keep the names they have.
    WEIR_TRY(require(is_plain_name(name) || std::ranges::contains(exempt, name), at,
                     fmt("{} is not a valid column name", in_quotes(name)),
                     fmt("Use letters, digits and underscores, such as {}. Headers match whatever "
                         "their case and spacing.",
                         in_quotes(snake_case(name).empty() ? "order_id" : snake_case(name)))));
    WEIR_TRY(require(seen.insert(name).second, at,
                     fmt("{} appears twice, ignoring case", in_quotes(name)),
                     "Rename or remove one."));
  }
  return {};
}

/// Readers index nested fields by their dotted names.
Status validate_members(const ColumnType& type, const std::string& path,
                        std::set<std::string>& seen) {
  for (const Column& member : type.members) {
    const std::string name = fmt("{}.{}", path, member.name);
    if (!seen.insert(name).second) {
      return fail(ErrorKind::bad_data, fmt("two nested fields are called {}", in_quotes(name)),
                  "Rename one, or declare the column as a string to keep it as JSON text.");
    }
    WEIR_TRY(validate_members(member.type, name, seen));
  }
  return {};
}

Status validate_place(const ObjectStoreTarget& target) {
  const std::string at = "destination.objectStore.";
  const bool plain = is_printable(target.prefix) &&
                     target.prefix.find_first_of("\\#?") == std::string::npos &&
                     std::ranges::none_of(split(target.prefix, '/'), [](const std::string& part) {
                       return part.empty() || part == "." || part == ".." || part.size() > 255 ||
                              trim(part) != part;
                     });
  WEIR_TRY(require(plain, at + "prefixKey",
                   fmt("{} is not a folder inside the store", in_quotes(target.prefix)),
                   "Write a relative path such as sales/orders, without .., a leading slash, \\, "
                   "#, ? or a space at either end of a folder's name."));
  WEIR_TRY(require(target.is_built_in() || !target.bucket.empty(), at + "destinationBucketOverride",
                   "is required with provider " + target.provider, "Add the bucket's name."));
  if (!target.bucket.empty()) {
    WEIR_TRY(within(at + "destinationBucketOverride",
                    storage::check_bucket(target.provider, target.bucket)));
  }
  WEIR_TRY(require(!target.is_built_in() || (target.endpoint.empty() && target.secret.empty()),
                   at + "provider",
                   "is the built-in store, which takes no endpoint or credentialsSecret",
                   fmt("Set provider: {}, or remove them.", listed(storage::providers(), "or"))));
  if (!target.endpoint.empty()) WEIR_TRY(within(at + "endpoint", net::parse_url(target.endpoint)));
  return {};
}

Status validate_writing(const ObjectStoreTarget& target) {
  const std::string at = "destination.objectStore.";
  const bool iceberg = target.format == FileFormat::iceberg;
  const bool merge = target.mode == WriteMode::merge;
  WEIR_TRY(require(!merge || iceberg, at + "writeMode", "merge needs an Iceberg table",
                   "Set fileFormat: iceberg."));
  WEIR_TRY(require(!merge || !target.keys.empty(), at + "keyFields", "merge needs at least one key",
                   "Name the columns that identify a row, here or with --key."));
  WEIR_TRY(require(merge || target.keys.empty(), at + "keyFields", "keys are used only by merge",
                   "Set writeMode: merge (--mode merge), or remove them."));
  WEIR_TRY(require(!iceberg || !target.write_to_temporary_location, at + "writeToTemporaryLocation",
                   "does not apply to Iceberg, whose commits are atomic", "Remove it."));
  for (size_t i = 0; i < target.partition_by.size(); ++i) {
    const PartitionBy& partition = target.partition_by[i];
    const auto is_time = [](const PartitionBy& p) {
      return p.transform.kind >= TransformKind::year && p.transform.kind <= TransformKind::hour;
    };
    const auto repeats = [&](const PartitionBy& other) {
      return other == partition ||
             (other.column == partition.column && is_time(other) && is_time(partition));
    };
    WEIR_TRY(require(std::ranges::count_if(target.partition_by, repeats) == 1,
                     fmt("{}partitionBy[{}]", at, i),
                     fmt("{} partitions a column twice in the same way", to_string(partition)),
                     "Keep only the finer one."));
    WEIR_TRY(require(iceberg || partition.transform.kind == TransformKind::identity,
                     fmt("{}partitionBy[{}]", at, i),
                     fmt("{} needs an Iceberg table", to_string(partition)),
                     "Set fileFormat: iceberg, or name a plain column."));
  }
  return {};
}

Status validate_catalog_name(const std::string& name, const std::string& path) {
  const bool valid = !name.empty() && is_printable(name) && count_code_points(name) <= 255 &&
                     name.find_first_of("./ ") == std::string::npos && !name.contains("${");
  return require(
      valid, path, fmt("{} cannot be a name in Unity Catalog", in_quotes(name)),
      "Give one level of the name, of up to 255 characters, without dots, slashes, spaces or ${.");
}

Status validate_iceberg_catalog(const ObjectStoreTarget& target, const UnityCatalog& block) {
  const CatalogMode mode = block.mode.value_or(CatalogMode::register_once);
  WEIR_TRY(require(
      block.register_table || mode == CatalogMode::register_once, "unityCatalog.register",
      fmt("cannot be false with catalogMode {}", spelling(mode)), "Remove one of the two."));
  if (!block.enabled) return {};
  WEIR_TRY(require(target.format == FileFormat::iceberg, "unityCatalog",
                   fmt("only Iceberg tables can be registered, and this pipeline writes {}",
                       spelling(target.format)),
                   "Set fileFormat: iceberg, or remove the block."));
  WEIR_TRY(require(!block.secret.empty(), "unityCatalog.credentialsSecret",
                   "is required for an object store pipeline",
                   "Name the secret that holds the catalog's host."));
  WEIR_TRY(require(!block.catalog.empty(), "unityCatalog.catalog",
                   "is required for an object store pipeline",
                   "Name the catalog that the table belongs in."));
  WEIR_TRY(require(mode != CatalogMode::managed || !target.delete_before_write,
                   "destination.objectStore.deleteBeforeWrite",
                   "cannot be used with catalogMode managed, where the files belong to the catalog",
                   "Remove it; writeMode: overwrite replaces the rows."));
  return {};
}

Status validate_databricks(const DatabricksTarget& target,
                           const std::optional<UnityCatalog>& block) {
  WEIR_TRY(validate_catalog_name(target.table.catalog, "destination.database.dbName"));
  WEIR_TRY(validate_catalog_name(target.table.schema, "destination.database.schema"));
  WEIR_TRY(validate_catalog_name(target.table.table, "destination.database.table"));
  if (!block) return {};
  WEIR_TRY(require(!block->mode, "unityCatalog.catalogMode",
                   "applies only to Iceberg pipelines in an object store", "Remove it."));
  return require(block->secret.empty() && block->catalog.empty() && block->schema.empty(),
                 "unityCatalog",
                 "credentialsSecret, catalog and schema apply only to Iceberg pipelines",
                 "Remove them: destination.database says where the table is.");
}

}  // namespace

Status validate_name(const std::string& name) {
  return require(is_printable(name) && trim(name) == name && count_code_points(name) <= 80 &&
                     !snake_case(name).empty() && !name.contains("${"),
                 "name", fmt("{} cannot be a pipeline's name", in_quotes(name)),
                 "Use up to 80 printable characters, with a letter or digit among them, no ${ and "
                 "no space at either end.");
}

Status validate(const Definition& definition) {
  WEIR_TRY(validate_name(definition.name));
  WEIR_TRY(require(is_printable(definition.catalog) &&
                       trim(definition.catalog) == definition.catalog &&
                       count_code_points(definition.catalog) <= 255,
                   "catalog", "cannot be a label",
                   "Use up to 255 printable characters, with no space at either end."));
  const Source& source = definition.source;
  WEIR_TRY(validate_fields(source.fields, "source.schemaProperties.fields", source.inferred));
  WEIR_TRY(
      validate_fields(definition.destination_fields, "destination.schemaProperties.fields", {}));
  if (definition.provenance)
    WEIR_TRY(within("provenance.fields", provenance_kinds(*definition.provenance)));
  if (const ObjectStoreTarget* target = definition.object_store()) {
    WEIR_TRY(validate_place(*target));
    WEIR_TRY(validate_writing(*target));
    if (definition.unity_catalog)
      WEIR_TRY(validate_iceberg_catalog(*target, *definition.unity_catalog));
  } else {
    WEIR_TRY(validate_databricks(*definition.databricks(), definition.unity_catalog));
  }
  // Without a full list of columns, the first load makes this check.
  const Columns& columns = definition.written_fields();
  const bool is_open =
      definition.transformation.reshapes() && definition.destination_fields.empty();
  return columns.empty() || !source.untyped.empty() || is_open
             ? Status()
             : validate_columns(definition, columns);
}

Status validate_columns(const Definition& definition, const Columns& columns) {
  const std::string at =
      definition.object_store() != nullptr ? "destination.objectStore" : "destination.database";
  const auto find = [&](const std::string& name, const std::string& path) -> Result<ColumnType> {
    if (const auto index = find_column(columns, name)) return columns[*index].type;
    return fail(ErrorKind::invalid, fmt("{}: {} is not one of the columns", path, in_quotes(name)),
                suggest_one_of(name, column_names(columns)));
  };
  std::set<std::string> nested_names;
  for (const Column& column : columns)
    WEIR_TRY(validate_members(column.type, column.name, nested_names));
  for (size_t i = 0; i < definition.keys().size(); ++i) {
    const std::string path = fmt("{}.keyFields[{}]", at, i);
    WEIR_TRY(require(!WEIR_TRY(find(definition.keys()[i], path)).is_nested(), path,
                     "a nested column cannot be a key",
                     "Select its parts with transformation.sql."));
    WEIR_TRY(require(std::ranges::count(definition.keys(), definition.keys()[i]) == 1, path,
                     "appears twice", "Remove one."));
  }
  if (definition.object_store() == nullptr) return {};
  const auto& partitions = definition.object_store()->partition_by;
  for (size_t i = 0; i < partitions.size(); ++i) {
    const std::string path = fmt("{}.partitionBy[{}]", at, i);
    WEIR_TRY(within(
        path, check_partition_type(partitions[i], WEIR_TRY(find(partitions[i].column, path)))));
  }
  return {};
}

}  // namespace weir::pipeline
