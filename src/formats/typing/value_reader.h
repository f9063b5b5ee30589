#pragma once

#include <cstdint>
#include <string_view>

#include "formats/typing/convert.h"
#include "formats/typing/dates.h"
#include "formats/typing/numbers.h"

namespace weir::formats {

/// Reads any spelling of one column's values, and says what is wrong with the rest.
/// Each method requires trimmed text that is not a word for null.
class ValueReader {
 public:
  /// `request` must outlive this.
  ValueReader(const ColumnRequest& request, const Notation& notation, Form form)
      : request_(request),
        type_(request.column.type),
        origin_(request.origin),
        notation_(notation),
        form_(form) {}

  Result<bool> boolean(std::string_view text) const;
  Result<int64_t> integer(std::string_view text) const;
  Result<double> real(std::string_view text) const;
  Result<Int128> decimal(std::string_view text) const;
  /// Days for a date column, and microseconds for the others.
  Result<int64_t> moment(std::string_view text) const;

  int64_t largest_integer() const;
  std::unexpected<Error> not_of_type() const;

 private:
  Result<Numeral> numeral(std::string_view text) const;
  Result<Numeral> bare_numeral(std::string_view text) const;
  Status check_spelling(const Numeral& number) const;
  Result<Moment> written_moment(std::string_view text) const;
  Status check_offset(const Moment& moment) const;

  /// The argument of `--type` that gives these values another type, quoted for a shell.
  std::string type_flag(std::string_view type) const;

  /// For a value that no wider type would hold.
  std::unexpected<Error> refuse(std::string problem, std::string_view better_type = "string") const;
  /// For one that a wider type may hold.
  std::unexpected<Error> outgrows(std::string problem, std::string_view better_type) const;
  std::unexpected<Error> needs(std::string problem, std::string fix) const;

  const ColumnRequest& request_;
  const ColumnType& type_;
  Origin origin_;
  Notation notation_;
  Form form_;
};

}  // namespace weir::formats
