#pragma once

#include <string>
#include <vector>

#include "databricks/browsing/quick_sql.h"
#include "model/catalog_objects.h"

namespace weir::databricks {

/// Regular expressions over text in lower case, without accents or underscores.
struct WordPattern {
  std::string close;
  std::string loose;  // Matches all that `close` does, and counts for less.
};

struct TableSearch {
  std::vector<WordPattern> words;
  std::string exact_name;
  /// Tables with these names or tag keys are kept first where there are too many.
  std::vector<std::string> notable_names;
  std::vector<std::string> notable_tag_keys;
};

struct FoundTables {
  /// Each with its comment, tags, foreign keys, and the columns that matched. A table that only
  /// joins one of the others has just its name and that key.
  std::vector<CatalogObject> tables;
  int64_t visible = 0;  // How many tables the identity sees.
  bool truncated = false;
};

/// Asks `system.information_schema` for the tables that may match. It does without tags and keys
/// where their views cannot be read.
Result<FoundTables> search_tables(const QuickSql& sql, const TableSearch& search);

}  // namespace weir::databricks
