#pragma once

#include <functional>
#include <string>
#include <vector>

#include "api/server_settings.h"
#include "base/json.h"
#include "http/routing.h"

// Readers of a body, within the settings' limits. They fail at once where the declared length is
// past one.
namespace weir::http {

/// Holds the whole body in memory, and gives it to `use`.
Result<BodyReader> read_text_body(const Request& request, const api::ServerSettings& settings,
                                  std::function<Result<Response>(const std::string&)> use);

struct Received {
  Json input = Json::object();
  std::vector<api::GivenFile> files;
};

/// Gives `use` an operation's input, from the path, the query and the body. Files stream into
/// `scratch`, which is required where the operation takes some, and must outlive the reader.
Result<BodyReader> read_input(const Request& request, const Match& match,
                              const api::ServerSettings& settings, Scratch* scratch,
                              std::function<Result<Response>(Received)> use);

}  // namespace weir::http
