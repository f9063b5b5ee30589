#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/json_reader.h"

// Avro libraries drop the field ids and header keys that Iceberg depends on, hence this one.
namespace weir::iceberg::avro {

/// Builds an Avro container file. The caller writes each record's values in its schema's order.
class Writer {
 public:
  Writer(const std::string& schema, TextMap metadata);

  /// An int or long, the index of a union's branch, or the length of an array's block.
  void integer(int64_t value);
  void boolean(bool value) { block_ += static_cast<char>(value); }
  /// A string or bytes.
  void bytes(std::string_view value);
  /// A fixed, float or double.
  void raw(std::string_view value) { block_ += value; }

  /// Starts a union of null and another type. Returns `present`.
  bool maybe(bool present);
  void maybe_integer(std::optional<int64_t> value);
  void maybe_bytes(const std::optional<std::string>& value);

  /// A nullable array, which is null where it would be empty.
  template <class Items, class WriteItem>
  void maybe_array(const Items& items, WriteItem write_item) {
    if (!maybe(!items.empty())) return;
    integer(std::ssize(items));
    for (const auto& item : items) write_item(item);
    integer(0);
  }

  void end_record();
  std::string finish();

 private:
  void flush();

  std::string file_;
  std::string block_;
  std::string marker_;
  int64_t records_ = 0;
};

}  // namespace weir::iceberg::avro
