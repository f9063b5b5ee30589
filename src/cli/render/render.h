#pragma once

#include <string>

#include "api/reply_text.h"
#include "base/json_reader.h"

namespace weir::cli {

/// An operation's reply for people to read, without its warnings. One that has no form of its own
/// is shown as JSON.
std::string render(const std::string& command, const JsonReader& reply);

/// By command. Each area has its own.
using Renderers = std::map<std::string, std::string (*)(const JsonReader&)>;

using api::fact;

/// "2024-01-31 08:00:00" for an instant in UTC.
std::string short_time(const std::string& instant);

}  // namespace weir::cli
