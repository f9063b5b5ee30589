#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "net/http.h"
#include "net/url.h"

namespace weir::taps {

/// An HTTP tap's URL, with the parts that may be credentials kept apart.
struct Endpoint {
  net::Url address;
  std::string query;  // With its question mark.
  std::string login;  // "user:password"

  static Result<Endpoint> parse(std::string_view url);

  /// What may be published.
  std::string public_url() const { return address.origin() + address.path; }
};

/// The hosts that a tap saved through the API may reach. Pure.
///
/// An entry is a host, `HOST:PORT`, `*.DOMAIN`, a range such as `10.1.0.0/16`, or `public`: every
/// address that is not loopback, link-local, private or otherwise reserved. No entries mean
/// `public`.
class HostRule {
 public:
  explicit HostRule(std::vector<std::string> entries);

  /// Whether an entry names this host, so that its addresses do not matter.
  bool names(const net::Url& url) const;

  /// For a host that no entry names, and one of its IP addresses. Fails with `denied`.
  Status check_address(const std::string& address) const;

  /// Fails where the URL alone shows that the host is out of bounds.
  Status check_url(const net::Url& url) const;

  /// Has `request`, which goes to `url`, check each address that it connects to.
  void guard(net::Request& request, const net::Url& url) const;

 private:
  std::vector<std::string> entries_;
};

}  // namespace weir::taps
