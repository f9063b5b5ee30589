#pragma once

#include <string>
#include <string_view>

#include "formats/csv/csv_records.h"

// The backslash escapes of database dumps. A text is masked before it is split, which leaves it
// plain CSV of the same length, and each field is unescaped afterwards.
namespace weir::formats {

/// `text` with a stand-in for each quote, delimiter and line break that follows a backslash.
std::string masked(std::string_view text, char delimiter);

/// Undoes the masking.
std::string unmasked(std::string_view text, char delimiter);

/// Appends the value of a masked field, which is never longer. An unknown escape stays as it is.
void append_unescaped_field(std::string_view field, char delimiter, std::string& out);

/// Whether a backslash and `letter` are an escape that MySQL or PostgreSQL writes.
bool is_escape(char letter, char delimiter);

}  // namespace weir::formats
