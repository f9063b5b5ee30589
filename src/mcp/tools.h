#pragma once

#include "base/json_record.h"
#include "service/service.h"

namespace weir::mcp {

/// The result of a tool whose operation streams.
struct StreamedText {
  std::string text;
  bool truncated = false;
  WEIR_RECORD("", text, truncated);
};

/// The tools that the caller may use, as `tools/list` gives them.
Json list_tools(const service::Identity& identity);

/// The parameter whose value `confirm` must repeat, for a tool that removes data; otherwise null.
const api::Parameter* confirmed_parameter(const api::Operation& operation);

/// What tools call a parameter.
std::string argument_name(const api::Parameter& parameter);

/// MCP wants an object as a tool's structured result. Any other reply is put under "results".
bool returns_object(const api::Operation& operation);

}  // namespace weir::mcp
