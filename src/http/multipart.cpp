#include "http/multipart.h"

#include <algorithm>

#include "base/text.h"

namespace weir::http {
namespace {

constexpr size_t most_bytes_outside_parts = 256 << 10;
constexpr size_t longest_part_headers = 16 << 10;

std::unexpected<Error> malformed_form() {
  return fail(ErrorKind::usage, "the form is malformed, or ended early", "Send it again.");
}

/// The parameters of a header's value like `form-data; name="a"`, by their names in lower case. A
/// backslash escapes nothing, since browsers and curl percent-encode quotes instead.
TextMap header_parameters(std::string_view value) {
  TextMap parameters;
  while (value.contains(';')) {
    value.remove_prefix(value.find(';') + 1);
    const size_t equals = value.find_first_of("=;");
    if (equals == std::string_view::npos || value[equals] == ';') continue;
    const std::string name = ascii_lower(trim(value.substr(0, equals)));
    value = trim(value.substr(equals + 1));
    const bool is_quoted = value.starts_with('"');
    if (is_quoted) value.remove_prefix(1);
    const std::string_view text =
        is_quoted ? value.substr(0, std::min(value.find("\";"), value.rfind('"')))
                  : trim(value.substr(0, value.find(';')));
    parameters.emplace(name, text);
    value.remove_prefix(text.size());
  }
  return parameters;
}

}  // namespace

std::optional<std::string> form_boundary(std::string_view content_type) {
  if (!equal_ignoring_case(trim(content_type.substr(0, content_type.find(';'))),
                           "multipart/form-data"))
    return std::nullopt;
  return header_parameters(content_type)["boundary"];
}

Status MultipartParser::take(std::string_view bytes) {
  held_ += bytes;
  std::string_view rest = held_;
  for (bool has_more = true; has_more && state_ != State::ended;)
    has_more = WEIR_TRY(state_ == State::content ? read_content(rest) : read_headers(rest));
  if (state_ == State::ended) WEIR_TRY(skip(std::exchange(rest, {}).size()));
  held_.erase(0, held_.size() - rest.size());
  return {};
}

Status MultipartParser::finish() const {
  return state_ == State::ended ? Status() : malformed_form();
}

Result<bool> MultipartParser::read_content(std::string_view& rest) {
  const size_t found = rest.find(delimiter_);
  // The last bytes may be the start of a delimiter.
  const size_t size = found != std::string_view::npos
                          ? found
                          : rest.size() - std::min(rest.size(), delimiter_.size() - 1);
  WEIR_TRY(part_ ? part_(rest.substr(0, size)) : skip(size));
  rest.remove_prefix(size);
  if (found == std::string_view::npos) return false;
  rest.remove_prefix(delimiter_.size());
  state_ = State::headers;
  return true;
}

Result<bool> MultipartParser::read_headers(std::string_view& rest) {
  if (rest.starts_with("--")) {
    state_ = State::ended;
    return true;
  }
  const size_t end = rest.find("\r\n\r\n");
  if (std::min(end, rest.size()) > longest_part_headers)
    return fail(ErrorKind::too_large, "a part of the form has too many bytes of headers",
                "Give its file a shorter name.");
  if (end == std::string_view::npos) return false;
  const std::vector<std::string> lines = split(rest.substr(0, end), '\n');
  rest.remove_prefix(end + 4);
  TextMap given;
  for (const std::string& line : lines) {
    if (ascii_lower(line).starts_with("content-disposition:")) given = header_parameters(line);
  }
  // The first line is what follows the boundary, which may only be padding.
  if (!given.contains("name") || !trim(lines.front()).empty()) return malformed_form();
  // An extended name is CHARSET'LANGUAGE'TEXT.
  const std::string& extended = given["filename*"];
  const std::string name =
      extended.empty() ? given["filename"] : extended.substr(extended.rfind('\'') + 1);
  part_ = WEIR_TRY(open_(given["name"], percent_decode(name)));
  state_ = State::content;
  return true;
}

Status MultipartParser::skip(size_t count) {
  skipped_ += count;
  if (skipped_ <= most_bytes_outside_parts) return {};
  return fail(ErrorKind::too_large, "the form has too many bytes outside its parts",
              "Check that its Content-Type names the boundary that it uses.");
}

}  // namespace weir::http
