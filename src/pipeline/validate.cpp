#include "pipeline/validate.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "pipeline/provenance.h"
#include "pipeline/target.h"

namespace weir::pipeline {
namespace {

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

Status validate_row_rules(const Writing& writing, const std::string& at) {
  const char* fix =
      "Name the columns that identify a row, with keyFields or --key, and use the mode merge or "
      "history.";
  WEIR_TRY(require(writing.is_keyed() || writing.sequence.empty(), at + ".sequence",
                   "orders the rows of a key, so it needs a merge or a history", fix));
  WEIR_TRY(require(writing.is_keyed() || writing.delete_when.empty(), at + ".deleteWhen",
                   "removes a row's key, so it needs a merge or a history", fix));
  return require(!std::ranges::contains(writing.keys, writing.sequence), at + ".sequence",
                 "is a key, so it is the same in all rows of a key",
                 "Name a column such as updated_at.");
}

Status validate_partitions(const std::vector<PartitionBy>& partitions, const std::string& at) {
  const auto is_time = [](const PartitionBy& p) {
    return p.transform.kind >= TransformKind::year && p.transform.kind <= TransformKind::hour;
  };
  for (size_t i = 0; i < partitions.size(); ++i) {
    const PartitionBy& partition = partitions[i];
    const auto repeats = [&](const PartitionBy& other) {
      return other == partition ||
             (other.column == partition.column && is_time(other) && is_time(partition));
    };
    WEIR_TRY(require(std::ranges::count_if(partitions, repeats) == 1,
                     fmt("{}.partitionBy[{}]", at, i),
                     fmt("{} partitions a column twice in the same way", to_string(partition)),
                     "Keep only the finer one."));
  }
  return {};
}

}  // namespace

Status require(bool condition, const std::string& path, std::string_view problem, std::string fix) {
  if (condition) return {};
  return fail(ErrorKind::invalid, fmt("{}: {}", path, problem), std::move(fix));
}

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
  const SourceSettings& source = definition.source;
  WEIR_TRY(validate_fields(source.fields, "source.schemaProperties.fields", source.inferred));
  WEIR_TRY(
      validate_fields(definition.destination_fields, "destination.schemaProperties.fields", {}));
  if (definition.provenance)
    WEIR_TRY(within("provenance.fields", provenance_kinds(*definition.provenance)));
  WEIR_TRY(definition.target->validate(definition));
  WEIR_TRY(validate_row_rules(definition.writing, "destination." + definition.target->block()));
  WEIR_TRY(validate_partitions(definition.writing.partition_by,
                               "destination." + definition.target->block()));
  // Without a full list of columns, the first load makes this check.
  const Columns& columns = definition.written_fields();
  const bool is_open =
      definition.transformation.reshapes() && definition.destination_fields.empty();
  return columns.empty() || !source.untyped.empty() || is_open
             ? Status()
             : validate_columns(definition, columns);
}

Status validate_columns(const Definition& definition, const Columns& columns) {
  const std::string at = "destination." + definition.target->block();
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
  if (const std::string& name = definition.writing.sequence; !name.empty()) {
    const ColumnType type = WEIR_TRY(find(name, at + ".sequence"));
    WEIR_TRY(require(type.is_number() || type.is_temporal(), at + ".sequence",
                     fmt("column {} is {}, and a sequence must be a number, a date or a time", name,
                         to_string(type)),
                     fmt("As text, 10 would come before 9. Check its values, or give it a type "
                         "with --type {}=TYPE.",
                         name)));
  }
  const auto& partitions = definition.writing.partition_by;
  for (size_t i = 0; i < partitions.size(); ++i) {
    const std::string path = fmt("{}.partitionBy[{}]", at, i);
    WEIR_TRY(within(
        path, check_partition_type(partitions[i], WEIR_TRY(find(partitions[i].column, path)))));
  }
  return {};
}

}  // namespace weir::pipeline
