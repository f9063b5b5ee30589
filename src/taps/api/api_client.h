#pragma once

#include <memory>
#include <optional>
#include <string>

#include "net/http.h"
#include "taps/api/api_block.h"
#include "taps/extractor.h"

namespace weir::taps {

struct ApiRequest {
  std::string url;
  std::string body;  // JSON, for a resource that is posted to.
};

struct ApiAnswer : net::Response {
  std::string url;  // After any redirects.
};

/// Sends an `api` tap's requests: signed in, paced, retried, and only to the hosts that it may
/// reach. It is for one thread.
class ApiClient {
 public:
  /// The arguments must outlive this. It adds lines to `log`, in which the secret is not masked.
  ApiClient(const FetchScope& scope, const ApiBlock& block, std::string& log);

  /// Follows redirects. Only the resource's own origin gets credentials and the resource's headers.
  /// Fails with `not_found` for a 404 or a 410, and with another kind for any other status that is
  /// no success.
  Result<ApiAnswer> send(const Resource& resource, const ApiRequest& request);

  int64_t requests() const { return requests_; }

 private:
  Result<net::Response> send_signed_in(net::Request request);
  Status sign_in(net::Request& request);
  Status renew_token();
  Result<std::string> secret_field(const char* name) const;
  Result<net::Response> send_patiently(net::Request request);
  Status wait(int64_t milliseconds) const;
  Error refusal(const std::string& url, const net::Response& response);

  const FetchScope& scope_;
  const ApiBlock& block_;
  std::string& log_;
  std::shared_ptr<net::Http> http_ = net::make_http();
  TextMap fields_;  // The secret's, by their usual names.
  int64_t deadline_ms_;
  int64_t next_request_ms_ = 0;
  int64_t requests_ = 0;
  std::string token_;
  int64_t renew_at_ms_ = 0;
};

/// How long the server asks to be left alone, by `Retry-After` or a spent rate limit's reset.
std::optional<int64_t> asked_delay_ms(const net::Response& response, int64_t now);

/// `reference` as an absolute address, read from `base`.
Result<std::string> resolve_url(const std::string& base, const std::string& reference);

/// `url` with these parameters, in place of any that it has by the same names.
std::string with_query(std::string_view url, const TextMap& parameters);

/// Without its query, which can be a credential.
std::string shown_url(const std::string& url);

}  // namespace weir::taps
