#include "destinations/databricks/direct/folder_fields.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "destinations/databricks/direct/refusals.h"
#include "formats/archives/folder_rules.h"

namespace weir::destinations::direct {
namespace {

using databricks::Sql;

TypeKind kind_of_value(const std::string& text) {
  if (const auto number = parse_integer(text); number && std::to_string(*number) == text)
    return TypeKind::bigint;
  std::string shape = text;
  std::ranges::replace_if(shape, is_digit, '0');
  return shape == "0000-00-00" ? TypeKind::date : TypeKind::string;
}

Sql value_in_path(const std::string& name) {
  // The first part is greedy, so that the innermost of several such folders counts.
  const std::string pattern = fmt(".*/{}=([^/]*)/", replace_all(name, ".", "[.]"));
  return "nullif(nullif(regexp_extract(_metadata.file_path, " + Sql::literal(pattern) +
         ", 1), ''), '__HIVE_DEFAULT_PARTITION__')";
}

}  // namespace

Result<std::vector<FolderField>> folder_fields(const SurveyedFiles& source) {
  std::vector<FolderField> fields;
  std::map<std::string, TypeKind> kinds;
  for (const std::string& name : source.files.names) {
    const std::string path = source.files.folder + name;
    for (const auto& [key, value] : formats::folder_values(path)) {
      const auto is_same = [&](const FileField& own) {
        return snake_case(own.name) == snake_case(key);
      };
      if (std::ranges::any_of(source.fields, is_same)) continue;
      // The warehouse gives a file's path as a URL, with escapes of its own.
      if (percent_encode(key + value) != key + value ||
          !path.contains(fmt("/{}={}", key, value.empty() ? "" : value + "/"))) {
        return cannot(fmt("take column {} from the folders of {}", in_quotes(key), path),
                      "Name them with letters, digits and - . _ ~ alone");
      }
      if (!std::ranges::contains(fields, key, &FolderField::name))
        fields.push_back({key, {}, value_in_path(key)});
      if (value.empty()) continue;
      const TypeKind kind = kind_of_value(value);
      if (kinds.try_emplace(key, kind).first->second != kind) kinds[key] = TypeKind::string;
    }
  }
  for (FolderField& field : fields) {
    if (kinds.contains(field.name)) field.inferred = {kinds[field.name]};
    const auto lacking = std::ranges::find_if(source.files.names, [&](const std::string& name) {
      return !(source.files.folder + name).contains(fmt("/{}=", field.name));
    });
    if (lacking != source.files.names.end()) field.lacking_file = source.files.folder + *lacking;
  }
  return fields;
}

}  // namespace weir::destinations::direct
