#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "net/http.h"

// Bearer tokens: asking for them, keeping them and sending them.
namespace weir::net {

struct Token {
  std::string value;  // Empty for no sign-in.
  int64_t life_seconds = 3600;
  TextMap headers;  // Sent with it.
  std::string refresh_token;
};

/// Gives a new token. Fails with `denied` where the credentials are wrong or missing.
using TokenSource = std::function<Result<Token>(const Cancellation&)>;

/// Adds `headers` and a token to every request. `source` is asked on first use, and again shortly
/// before the token expires or when the server refuses it, by one thread at a time.
std::shared_ptr<Http> with_tokens(std::shared_ptr<Http> http, TokenSource source,
                                  TextMap headers = {});

/// A call that is answered with a token in JSON.
struct TokenCall {
  Request request;
  std::string fix;                   // For a refusal.
  std::string key = "access_token";  // The member that holds the token.
  std::vector<std::string> hidden;   // What an error must not repeat.

  /// Posts `form` to an OAuth token endpoint, without its empty fields.
  static TokenCall of_form(std::string url, TextMap form, std::string fix);

  Result<Token> send(Http& http, const Cancellation& cancellation) const;
  Result<Token> read(const Response& response) const;
};

/// The token in `answer[key]`, with its life from whichever of the usual members there is.
Token token_of(const JsonReader& answer, std::string_view key);

/// Base64 as tokens have it: safe in a URL, and without padding.
std::string to_base64_url(std::string_view bytes);

/// What PKCE sends ahead of its `verifier`.
std::string code_challenge(std::string_view verifier);

/// An RFC 3339 time, such as "2024-01-31T08:00:00.5+01:00", in milliseconds since 1970.
std::optional<int64_t> parse_instant(std::string_view text);

}  // namespace weir::net
