#include "base/result.h"

namespace weir {

Error Error::within(std::string_view context) const {
  return {.kind = kind, .message = std::string(context) + ": " + message, .fix = fix};
}

std::string Error::describe() const {
  if (fix.empty()) return message;
  const bool ends_sentence = message.ends_with('.') || message.ends_with('?');
  return message + (ends_sentence ? " " : ". ") + fix;
}

std::unexpected<Error> fail(ErrorKind kind, std::string message, std::string fix) {
  return fail(Error{.kind = kind, .message = std::move(message), .fix = std::move(fix)});
}

std::unexpected<Error> fail(Error error) { return std::unexpected(std::move(error)); }

Error as_upstream(Error error) {
  if (error.kind == ErrorKind::denied) error.kind = ErrorKind::unavailable;
  return error;
}

}  // namespace weir
