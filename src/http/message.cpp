#include "http/message.h"

#include <charconv>

#include "api/dispatch.h"
#include "base/json.h"
#include "base/text.h"

namespace weir::http {

std::string percent_decode(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const bool is_escape =
        text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 1] + 2, byte, 16).ptr == &text[i + 1] + 2;
    bytes += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return bytes;
}

void Request::set_target(std::string_view target) {
  const size_t mark = target.find('?');
  path = percent_decode(target.substr(0, mark));
  // Split before decoding, so that a name can hold a slash.
  for (const std::string& segment : split(target.substr(0, mark), '/')) {
    if (!segment.empty()) segments.push_back(percent_decode(segment));
  }
  if (mark == std::string_view::npos) return;
  for (const std::string& field : split(replace_all(target.substr(mark + 1), "+", " "), '&')) {
    const size_t equals = field.find('=');
    if (field.empty() || equals == 0) continue;
    query.emplace_back(percent_decode(field.substr(0, equals)),
                       equals == std::string::npos ? "" : percent_decode(field.substr(equals + 1)));
  }
}

std::optional<std::string> Request::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::nullopt : std::optional(found->second);
}

TextMap Request::facts() const {
  constexpr size_t longest = 256;
  // The query is left out, since it can hold a key or SQL.
  return {{"method", method},
          {"path", path.substr(0, longest)},
          {"ip", peer},
          {"userAgent", header("user-agent").value_or("").substr(0, longest)}};
}

Response json_response(int status, const Json& body) {
  Response response{status, "application/json", to_text(body)};
  if (status == 429) response.headers["Retry-After"] = "1";
  if (status == 401) response.headers["WWW-Authenticate"] = "Bearer";
  return response;
}

Response error_response(const Error& error, int status) {
  return json_response(status != 0 ? status : api::http_status(error.kind),
                       *api::failure_reply(error).body);
}

}  // namespace weir::http
