#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Pieces of the messages that people read.
namespace weir {

/// "1,234,567"
std::string with_commas(int64_t number);

/// "1 row", "1,200 rows"
std::string count_of(int64_t count, std::string_view noun);

/// "512 B", "1.4 MB"
std::string byte_size(int64_t bytes);

/// "35 ms", "2.1 s", "3 min 20 s"
std::string duration_text(int64_t milliseconds);

/// Someone else's text in double quotes, shortened and safe to print on one line.
std::string in_quotes(std::string_view text);

/// "a", "a and b", "a, b and c"; a long list ends in "and 7 more".
std::string listed(const std::vector<std::string>& items, std::string_view conjunction = "and");

/// `Did you mean "x"?` for the closest of `known`, or nothing where none is close.
std::string did_you_mean(std::string_view given, const std::vector<std::string>& known);

/// `did_you_mean`, or else "Use a, b or c."
std::string suggest_one_of(std::string_view given, const std::vector<std::string>& known);

/// `text` as one word of a command that people can paste into a shell.
std::string shell_word(std::string_view text);

}  // namespace weir
