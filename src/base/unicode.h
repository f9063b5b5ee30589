#pragma once

#include <string>
#include <string_view>

namespace weir {

/// The length of the longest start of `text` that is valid UTF-8.
size_t valid_utf8_prefix(std::string_view text);
inline bool is_utf8(std::string_view text) { return valid_utf8_prefix(text) == text.size(); }

/// Invalid bytes become U+FFFD.
std::u32string to_code_points(std::string_view text);
std::string to_utf8(std::u32string_view code_points);

/// The following two require valid UTF-8.
std::string_view first_code_points(std::string_view text, size_t count);
size_t count_code_points(std::string_view text);

/// Control characters and invalid bytes written as escapes, so that a terminal shows them.
std::string printable(std::string_view text);

/// Terminal cells that `text` takes.
size_t display_width(std::string_view text);

/// "Order ID" and "orderId" give "order_id". Letters and digits of any script are kept, in
/// composed form; the result is empty where there are none.
std::string snake_case(std::string_view text);

std::string unicode_lower(std::string_view text);

/// Whether `text` is one or more letters, digits and underscores, of any script.
bool is_plain_name(std::string_view text);

}  // namespace weir
