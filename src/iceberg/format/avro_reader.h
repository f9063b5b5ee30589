#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/result.h"

namespace weir::iceberg::avro {

/// A decoded value. Accessors give a zero or empty value for null and for any other type.
struct Datum {
  int32_t field_id = -1;  // Within its record.
  std::variant<std::monostate, bool, int64_t, double, std::string_view, std::vector<Datum>> value;

  bool is_null() const { return value.index() == 0; }
  std::optional<int64_t> maybe_integer() const;
  int64_t integer() const { return maybe_integer().value_or(0); }
  std::optional<std::string> maybe_bytes() const;
  std::string bytes() const { return maybe_bytes().value_or(""); }

  /// An array's items or a record's fields.
  const std::vector<Datum>& items() const;
  /// A record's field by its Iceberg id; null where it has none such.
  const Datum& operator[](int32_t id) const;
};

/// Decodes each record of a container file by the schema in its header. A record's bytes are
/// valid only during the call.
Status read_records(std::string_view file, const std::function<Status(const Datum&)>& use);

}  // namespace weir::iceberg::avro
