#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "access/grants.h"
#include "base/json_reader.h"

// A tap's definition. docs/taps.md describes each field.
namespace weir::taps {

class Extractor;

struct Tap {
  std::string name;
  int64_t version = 0;  // 0 until it is saved.
  std::string description;
  std::string source;
  std::string catalog;
  std::vector<std::string> tags;
  std::string target_pipeline;

  std::shared_ptr<const Extractor> extractor;  // Never null in one that was read.
  std::vector<std::string> packages;           // Only noted.
  std::string script_sha;
  /// Its addresses were chosen through the API, so the operator's list of hosts applies.
  bool is_restricted = false;

  std::string secret;
  TextMap params;
  std::optional<int64_t> timeout_seconds;
  std::string cron;
  std::string time_zone;
  bool enabled = true;
};

/// What a capability's scope is matched against.
access::Subject subject_of(const Tap& tap);

/// Fails with `invalid`, naming the field. Reads no file.
Status validate(const Tap& tap);
Status validate_params(const TextMap& params);

/// `tap` with its script and the script's identity as they are on disk now. What cannot be read
/// stays as it was saved.
Tap with_current_script(Tap tap);

/// The declared source; or else the one that its extractor tells, or "tap:NAME".
std::string source_of(const Tap& tap);

}  // namespace weir::taps
