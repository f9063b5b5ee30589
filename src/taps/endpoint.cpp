#include "taps/endpoint.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"

namespace weir::taps {
namespace {

/// IPv6, or IPv4 in its mapped form.
using IpAddress = std::array<uint8_t, 16>;

constexpr std::array reserved_ranges = {
    "0.0.0.0/8",     "10.0.0.0/8",      "100.64.0.0/10",  "127.0.0.0/8",    "169.254.0.0/16",
    "172.16.0.0/12", "192.0.0.0/24",    "192.0.2.0/24",   "192.88.99.0/24", "192.168.0.0/16",
    "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3",    "2001::/23",
    "2001:db8::/32", "2002::/16",       "3fff::/20",
    "168.63.129.16",  // Azure's host agent, which only looks public.
};

std::optional<IpAddress> parse_address(std::string text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (!text.contains(':')) text = "::ffff:" + text;
  IpAddress address{};
  if (::inet_pton(AF_INET6, text.c_str(), address.data()) != 1) return std::nullopt;
  return address;
}

/// False where `range` is neither a range nor an address.
bool is_within(const IpAddress& address, const std::string& range) {
  const std::vector<std::string> parts = split(range, '/');
  const auto start = parse_address(parts[0]);
  const int64_t width = parts[0].contains(':') ? 128 : 32;
  const int64_t length = parts.size() == 1 ? width : parse_integer(parts[1]).value_or(-1);
  if (!start || length < 0 || length > width) return false;
  for (int64_t bit = 0; bit < 128 - width + length; ++bit) {
    if (((address[bit / 8] ^ (*start)[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

bool is_public(IpAddress address) {
  if (is_within(address, "64:ff9b::/96")) {  // NAT64 leads to the IPv4 address at its end.
    std::fill_n(address.begin(), 10, 0);
    address[10] = address[11] = 0xff;
  }
  const auto holds_it = [&](const char* range) { return is_within(address, range); };
  return (holds_it("0.0.0.0/0") || holds_it("2000::/3")) &&
         std::ranges::none_of(reserved_ranges, holds_it);
}

std::string percent_decoded(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = 0;
    const bool is_escape =
        text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 2] + 1, byte, 16).ptr == &text[i + 2] + 1;
    bytes += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return bytes;
}

}  // namespace

Result<Endpoint> Endpoint::parse(std::string_view url) {
  std::string text(trim(url.substr(0, url.find('#'))));
  Endpoint endpoint;
  if (const size_t question = text.find('?'); question != std::string::npos)
    endpoint.query = text.substr(question);
  const size_t scheme_end = text.substr(0, text.size() - endpoint.query.size()).find("://");
  const size_t start = scheme_end == std::string::npos ? 0 : scheme_end + 3;
  const size_t at = text.substr(0, text.find_first_of("/?", start)).rfind('@');
  if (at != std::string::npos) {
    endpoint.login = percent_decoded(text.substr(start, at - start));
    if (!endpoint.login.contains(':')) endpoint.login += ':';
    text.erase(start, at + 1 - start);
  }
  endpoint.address = WEIR_TRY(net::parse_url(text));
  return endpoint;
}

HostRule::HostRule(std::vector<std::string> entries) : entries_(std::move(entries)) {
  if (entries_.empty()) entries_.emplace_back("public");
  for (std::string& entry : entries_) entry = ascii_lower(entry);
}

bool HostRule::names(const net::Url& url) const {
  const std::string usual_port = url.scheme == "https" ? "443" : "80";
  const std::string with_port = fmt("{}:{}", url.host, url.port.empty() ? usual_port : url.port);
  return std::ranges::any_of(entries_, [&](const std::string& entry) {
    const auto is_meant = [&](const std::string& host) {
      return entry.starts_with("*.") ? host.ends_with(entry.substr(1)) : host == entry;
    };
    return entry != "public" && (is_meant(url.host) || is_meant(with_port));
  });
}

Status HostRule::check_address(const std::string& address) const {
  const auto parsed = parse_address(address);
  const auto allows = [&](const std::string& entry) {
    return entry == "public" ? is_public(*parsed) : is_within(*parsed, entry);
  };
  if (parsed && std::ranges::any_of(entries_, allows)) return {};
  // The address is not repeated: it would let a caller look up the server's own network.
  return fail(ErrorKind::denied, "a tap saved through the API is not allowed to reach this host",
              "By default it reaches no loopback, link-local or private address. The server's "
              "operator can list the host in WEIR_TAP_ALLOWED_HOSTS.");
}

void HostRule::guard(net::Request& request, const net::Url& url) const {
  if (names(url)) return;
  request.check_address = [*this](const std::string& address) { return check_address(address); };
}

Status HostRule::check_url(const net::Url& url) const {
  return names(url) || !parse_address(url.host) ? Status() : check_address(url.host);
}

}  // namespace weir::taps
