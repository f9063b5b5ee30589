#include "pipeline/definition.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"

namespace weir::pipeline {

#define WEIR_SPELLINGS(Enum, ...)                                \
  template <>                                                    \
  const std::vector<std::string>& spellings<Enum>() {            \
    static const std::vector<std::string> words = {__VA_ARGS__}; \
    return words;                                                \
  }

WEIR_SPELLINGS(WriteMode, "append", "overwrite", "merge", "ignore", "errorifexists")
WEIR_SPELLINGS(FileFormat, "parquet", "orc", "iceberg")
WEIR_SPELLINGS(CatalogMode, "register", "rest", "managed")
WEIR_SPELLINGS(OnNewColumn, "add", "ignore", "fail")
WEIR_SPELLINGS(OnMissingColumn, "warn", "ignore", "fail")
WEIR_SPELLINGS(formats::DecimalMark, "point", "comma")
WEIR_SPELLINGS(formats::DateOrder, "day-first", "month-first")
WEIR_SPELLINGS(formats::DateSystem, "1900", "1904")
WEIR_SPELLINGS(formats::Format, "csv", "json", "xlsx", "parquet", "arrow")
WEIR_SPELLINGS(formats::OnBadRow, "fail", "reject")
WEIR_SPELLINGS(formats::Escapes, "none", "backslash")
WEIR_SPELLINGS(OnFailure, "warn", "reject", "fail")
WEIR_SPELLINGS(CommandFormat, "csv", "arrow")
WEIR_SPELLINGS(QualityRule::Kind, "check", "notNull", "unique", "validateFileHeader")

const Columns& Definition::written_fields() const {
  if (!destination_fields.empty()) return destination_fields;
  return transformation.reshapes() && !source.transformed.empty() ? source.transformed
                                                                  : source.fields;
}

WriteMode Definition::mode() const {
  if (const ObjectStoreTarget* store = object_store()) return store->mode;
  if (databricks()->truncate_before_write) return WriteMode::overwrite;
  return keys().empty() ? WriteMode::append : WriteMode::merge;
}

const std::vector<std::string>& Definition::keys() const {
  return object_store() != nullptr ? object_store()->keys : databricks()->keys;
}

std::optional<CatalogMode> Definition::catalog_mode() const {
  if (object_store() == nullptr || !unity_catalog || !unity_catalog->enabled ||
      !unity_catalog->register_table) {
    return std::nullopt;
  }
  return unity_catalog->mode.value_or(CatalogMode::register_once);
}

Definition default_definition(const std::string& name) {
  const bool is_safe_folder = is_plain_name(replace_all(name, "-", "_"));
  return {.name = name,
          .target = ObjectStoreTarget{.prefix = is_safe_folder ? name : snake_case(name)}};
}

std::string catalog_safe_name(std::string_view text) {
  std::string name = unicode_lower(text);
  std::ranges::replace_if(name, [](char c) { return std::string_view("./ `").contains(c); }, '_');
  return name;
}

}  // namespace weir::pipeline
