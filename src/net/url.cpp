#include "net/url.h"

#include <curl/curl.h>

#include <algorithm>

#include "base/text.h"

namespace weir::net {
namespace {

std::string part_of(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* raw = nullptr;
  if (curl_url_get(url, part, &raw, flags) != CURLUE_OK) return {};
  std::string text = raw;
  curl_free(raw);
  return text;
}

bool is_loopback(std::string_view host) {
  const bool is_address = std::ranges::all_of(host, [](char c) { return is_digit(c) || c == '.'; });
  return host == "localhost" || host == "[::1]" || (is_address && host.starts_with("127."));
}

}  // namespace

std::string Url::origin() const {
  return port.empty() ? fmt("{}://{}", scheme, host) : fmt("{}://{}:{}", scheme, host, port);
}

bool Url::is_exposed() const { return scheme == "http" && !is_loopback(host); }

Result<Url> parse_url(std::string_view text) {
  const bool has_scheme = text.substr(0, text.find('?')).contains("://");
  const std::string whole = fmt("{}{}", has_scheme ? "" : "https://", trim(text));
  const std::unique_ptr<CURLU, void (*)(CURLU*)> handle(curl_url(), curl_url_cleanup);
  const CURLUcode code =
      curl_url_set(handle.get(), CURLUPART_URL, whole.c_str(), CURLU_DISALLOW_USER);
  Url url{.scheme = part_of(handle.get(), CURLUPART_SCHEME),
          .host = ascii_lower(part_of(handle.get(), CURLUPART_HOST)),
          .port = part_of(handle.get(), CURLUPART_PORT, CURLU_NO_DEFAULT_PORT),
          .path = part_of(handle.get(), CURLUPART_PATH)};
  if (code != CURLUE_OK || (url.scheme != "http" && url.scheme != "https")) {
    // The text is not repeated: it may be a credential in the wrong field.
    return fail(ErrorKind::invalid, "not a valid web address",
                "Write it as https://HOST or http://HOST:PORT, without a user name or password.");
  }
  for (const std::string& field : split(part_of(handle.get(), CURLUPART_QUERY), '&')) {
    const size_t equals = field.find('=');
    if (equals != std::string::npos) url.query[field.substr(0, equals)] = field.substr(equals + 1);
  }
  return url;
}

std::string encode_query(const TextMap& fields) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : fields) {
    parts.push_back(fmt("{}={}", percent_encode(name), percent_encode(value)));
  }
  return join(parts, "&");
}

TextMap decode_query(std::string_view text) {
  const auto decoded = [](const std::string& part) {
    const std::unique_ptr<char, void (*)(void*)> raw(
        curl_easy_unescape(nullptr, replace_all(part, "+", " ").c_str(), 0, nullptr), curl_free);
    return std::string(raw ? raw.get() : "");
  };
  TextMap fields;
  for (const std::string& field : split(text, '&')) {
    if (const size_t equals = field.find('='); equals != std::string::npos)
      fields[decoded(field.substr(0, equals))] = decoded(field.substr(equals + 1));
  }
  return fields;
}

}  // namespace weir::net
