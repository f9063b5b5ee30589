#pragma once

#include <optional>
#include <string>

#include "base/json_nesting.h"
#include "service/service.h"

namespace weir::mcp {

/// A message's top level, with all that is nested left empty. It still has the id of one that is
/// too large or too deep to parse, without which its sender would wait for ever.
class Outline {
 public:
  void add(char letter);
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  JsonNesting nesting_;
};

/// Answers one JSON-RPC message, or a batch. Nothing is kept between messages.
service::McpAnswer answer_message(service::Service& service, const service::Identity& identity,
                                  const service::McpMessage& message);

/// The answer to a message that could not be looked at.
std::optional<std::string> refuse_message(std::string_view message, const Error& error);

}  // namespace weir::mcp
