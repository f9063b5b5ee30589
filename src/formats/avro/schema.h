#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_reader.h"

namespace weir::formats::avro {

enum class Kind {
  null,
  boolean,
  int32,
  int64,
  float32,
  float64,
  bytes,
  string,
  fixed,
  enumeration,
  record,
  array,
  map,
  choice,  // A union.
};

/// One type of a schema.
struct Node {
  struct Member {
    const Node* type = nullptr;
    std::string name;       // Of a record's field.
    int32_t field_id = -1;  // Which Iceberg gives a record's field.
  };

  Kind kind = Kind::null;
  std::string name;  // Its own, without a namespace, or else that of its kind.
  /// A record's fields, a union's branches, or the one type of an array's or a map's values.
  std::vector<Member> members;
  std::vector<std::string> symbols;  // Of an enum.
  size_t size = 0;                   // Of a fixed.
  std::string logical_type;
  int64_t precision = 0;
  int64_t scale = 0;
};

/// Owns the nodes of a schema. A type that contains itself is refused, so they form no cycle.
class Schema {
 public:
  /// Returns the root, which is valid as long as this is.
  Result<const Node*> parse(std::string_view json);

 private:
  const Node* add(const JsonReader& in, const std::string& space);
  const Node* add_named(const JsonReader& in, Node node, std::string space);
  const Node* find(const JsonReader& in, const std::string& space);

  std::deque<Node> nodes_;
  std::map<std::string, const Node*> names_;  // Null until the type's definition ends.
};

}  // namespace weir::formats::avro
