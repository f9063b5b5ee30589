#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/result_sink.h"

namespace weir::api {

/// In the order of `ValueKind`.
constexpr std::array<std::string_view, 5> value_kind_names = {"text", "number", "decimal",
                                                              "boolean", "json"};

/// A query's row as the text of a JSON object. Decimals, dates and times are strings, and so are
/// NaN and the infinities, which JSON has no number for, and integers beyond 64 bits, which its
/// readers round.
std::string row_to_json(const std::vector<ResultColumn>& columns, const ResultRow& row);

/// Makes a text of each number that a double cannot hold, such as a long decimal in a list.
std::string with_long_numbers_quoted(std::string_view json);

}  // namespace weir::api
