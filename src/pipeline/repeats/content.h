#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/read_options.h"
#include "pipeline/definition.h"

// What makes two loads the same rows in the same table, besides their bytes.
namespace weir::pipeline {

/// Which of a file's tables a load asks for. Another is other content.
struct FilePart {
  std::optional<std::string> sheet;
  std::optional<std::string> records;

  static FilePart of(const formats::ReadOptions& reading);

  /// `reading`, asking for this part instead.
  formats::ReadOptions applied_to(formats::ReadOptions reading) const;

  bool operator==(const FilePart&) const = default;
};

/// Ends a run's fingerprint with the sheet or the records that it names.
std::string part_suffix(const formats::ReadOptions& reading);

/// Ends a fingerprint with the values that these files' folders give their rows. Empty for none.
std::string folder_values_suffix(const std::vector<std::string>& names);
std::string without_folder_values(const std::string& fingerprint);

/// A warehouse can compute no `Fingerprint`, so both ways of loading also know a file by this, from
/// its SHA-256 in hex. It has to fit one task's memory there, so a larger file has none.
std::string shared_content(const std::string& sha256_hex, const std::string& name);
constexpr int64_t largest_shared_file = int64_t{256} << 20;

}  // namespace weir::pipeline
