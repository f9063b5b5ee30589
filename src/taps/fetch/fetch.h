#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "base/folder.h"
#include "model/settings.h"
#include "taps/tap.h"

namespace weir::taps {

enum class DataType { csv, json };

struct FetchRequest {
  const Tap& tap;
  const Settings& settings;
  const TextMap& secret;
  TextMap params;
  std::string cursor;
  std::optional<int64_t> test_limit;
  int64_t time_limit_ms = 0;
  Scratch& scratch;
  const Cancellation& cancellation;
};

struct Fetched {
  std::string path;                   // Inside the scratch folder.
  std::optional<DataType> data_type;  // Nothing where the file is blank.
  std::string cursor;                 // Empty where the tap gave none.
  std::string logs;
  std::vector<std::string> lone_header;  // The first list of a tap that gave no other.
};

/// Has the tap write its rows to a file. `fetched.logs` are set even if that fails, as bounded
/// UTF-8 with the secret masked.
Status fetch(const FetchRequest& request, Fetched& fetched);

/// Fails for what cannot be kept as a cursor.
Status check_cursor(const std::string& value);

}  // namespace weir::taps
