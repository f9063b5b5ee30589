#pragma once

#include <string>

namespace weir {

/// A table's place in a three-level catalog.
struct TableName {
  std::string catalog;
  std::string schema;
  std::string table;

  std::string qualified() const { return catalog + "." + schema + "." + table; }
  bool operator==(const TableName&) const = default;
};

}  // namespace weir
