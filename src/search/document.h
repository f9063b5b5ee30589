#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json_reader.h"
#include "model/catalog_objects.h"

namespace weir::search {

/// A nested field is a column of its own, named by its path: "address.city".
struct Column {
  std::string name;
  std::string comment;
  TextMap tags;

  bool operator==(const Column&) const = default;
};

struct ForeignKey {
  std::vector<std::string> columns;
  TableName parent;
  std::vector<std::string> parent_columns;

  bool operator==(const ForeignKey&) const = default;
};

/// Tells an object from all others of its secret: "c.s.t" for a table, and "c.s.v volume".
std::string key_of(ObjectKind kind, const TableName& name);

/// What can be searched of one object.
struct Document {
  TableName name;
  std::string comment;
  TextMap tags;
  std::vector<Column> columns;
  std::vector<ForeignKey> foreign_keys;
  ObjectKind kind = ObjectKind::table;

  std::string key() const { return key_of(kind, name); }
  bool operator==(const Document&) const = default;
};

/// The stored form. A search decodes hundreds, so it is separated text, which needs no parser.
/// NUL and the two separators become spaces, and invalid UTF-8 becomes U+FFFD.
std::string encode(const Document& document);
Document decode(std::string_view text);

}  // namespace weir::search
