#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.h"
#include "base/result.h"

namespace weir {

using TextMap = std::map<std::string, std::string>;

/// A place in a JSON document, for reading it into structs. A wrong or missing value yields a
/// default and records an error with the value's path; `finish` returns the first one. Null
/// counts as absent.
class JsonReader {
 public:
  explicit JsonReader(Json document);
  static Result<JsonReader> parse(std::string_view text);

  JsonReader operator[](std::string_view key) const;
  const std::string& path() const { return path_; }

  bool present() const { return value_ != nullptr; }
  bool is_text() const;
  bool is_array() const;
  bool is_object() const;

  // These require the value. A number is accepted as text, and digits as a number.
  std::string text() const;
  int64_t integer() const;
  int32_t int32() const;
  bool boolean() const;
  const JsonReader& required() const;

  std::string text_or(std::string fallback) const;
  int64_t integer_or(int64_t fallback) const { return present() ? integer() : fallback; }
  bool boolean_or(bool fallback) const { return present() ? boolean() : fallback; }
  std::optional<std::string> maybe_text() const;
  std::optional<int64_t> maybe_integer() const;
  std::optional<bool> maybe_boolean() const;

  // These are empty where the value is absent.
  std::vector<JsonReader> items() const;
  std::vector<std::string> keys() const;
  std::vector<std::string> texts() const;
  TextMap text_map() const;

  /// The index in `choices` of this text, ignoring case.
  size_t choice(const std::vector<std::string>& choices) const;

  /// The value as JSON text. `without` leaves members of an object out, and gives "" for none.
  std::string source() const;
  std::string source_without(const std::vector<std::string_view>& keys) const;

  /// Refuses any other member, suggesting the nearest of these.
  void allow_only(const std::vector<std::string>& keys) const;

  /// Records "PATH: problem" unless an error came earlier.
  void refuse(std::string_view problem, std::string fix = {},
              ErrorKind kind = ErrorKind::invalid) const;

  /// The value of `result`, whose error is recorded at this place.
  template <class T>
  T accept(Result<T> result) const {
    if (result) return *std::move(result);
    refuse(result.error().message, result.error().fix, result.error().kind);
    return T{};
  }

  Status finish() const;

  template <class T>
  Result<T> finish(T value) const {
    WEIR_TRY(finish());
    return value;
  }

 private:
  struct Shared;
  JsonReader(std::shared_ptr<Shared> shared, const Json* value, std::string path);
  void refuse_type(std::string_view wanted) const;

  std::shared_ptr<Shared> shared_;
  const Json* value_;
  std::string path_;
};

}  // namespace weir
