#include "pipeline/definition.h"

#include <algorithm>

#include "base/assert.h"
#include "base/unicode.h"
#include "pipeline/target.h"

namespace weir::pipeline {

#define WEIR_SPELLINGS(Enum, ...)                                \
  template <>                                                    \
  const std::vector<std::string>& spellings<Enum>() {            \
    static const std::vector<std::string> words = {__VA_ARGS__}; \
    return words;                                                \
  }

WEIR_SPELLINGS(WriteMode, "append", "overwrite", "merge", "history", "ignore", "errorifexists")
WEIR_SPELLINGS(CatalogMode, "register", "rest", "managed")
WEIR_SPELLINGS(OnNewColumn, "add", "ignore", "fail")
WEIR_SPELLINGS(OnMissingColumn, "warn", "ignore", "fail")
WEIR_SPELLINGS(OnChangedFile, "replace", "append", "ignore", "fail")
WEIR_SPELLINGS(formats::DecimalMark, "point", "comma")
WEIR_SPELLINGS(formats::DateOrder, "day-first", "month-first")
WEIR_SPELLINGS(formats::DateSystem, "1900", "1904")
WEIR_SPELLINGS(formats::Format, "csv", "json", "xlsx", "xls", "ods", "parquet", "arrow", "orc",
               "avro")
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

Definition default_definition(const std::string& name) {
  const auto& kinds = destination_kinds();
  const auto usual = std::ranges::find_if(
      kinds, [](const DestinationKind& kind) { return kind.default_target != nullptr; });
  WEIR_ASSERT(usual != kinds.end());
  return {.name = name, .target = usual->default_target(name)};
}

std::string catalog_safe_name(std::string_view text) {
  std::string name = unicode_lower(text);
  std::ranges::replace_if(name, [](char c) { return std::string_view("./ `").contains(c); }, '_');
  return name;
}

}  // namespace weir::pipeline
