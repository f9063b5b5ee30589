#pragma once

#include <string>
#include <string_view>

#include "base/json_reader.h"
#include "base/result.h"

namespace weir::net {

struct Url {
  std::string scheme;
  std::string host;  // Lower case; an IPv6 address keeps its brackets.
  std::string port;  // Empty for the scheme's default.
  std::string path;
  TextMap query;

  /// Scheme, host and port.
  std::string origin() const;

  /// Whether what is sent there leaves this machine unencrypted.
  bool is_exposed() const;
};

/// Takes http and https; without a scheme, https is meant.
Result<Url> parse_url(std::string_view text);

/// "a=1&b=x%20y", for a query string or a form.
std::string encode_query(const TextMap& fields);

/// The reverse, which also takes `+` for a space.
TextMap decode_query(std::string_view text);

}  // namespace weir::net
