#include "net/tokens.h"

#include <openssl/sha.h>

#include <algorithm>
#include <mutex>

#include "base/clock.h"
#include "base/digest.h"
#include "base/text.h"
#include "base/wording.h"
#include "net/url.h"

namespace weir::net {
namespace {

class BearerHttp final : public Http {
 public:
  BearerHttp(std::shared_ptr<Http> http, TokenSource source, TextMap headers)
      : http_(std::move(http)), source_(std::move(source)), headers_(std::move(headers)) {}

  Result<Response> send(const Request& request, const Cancellation& cancellation) override {
    const Token first = WEIR_TRY(current("", cancellation));
    Response response = WEIR_TRY(send_with(first, request, cancellation));
    if (first.value.empty() || (response.status != 401 && response.status != 419)) return response;
    // A refused request had no effect, so even a write can go again with a new token.
    const Token second = WEIR_TRY(current(first.value, cancellation));
    if (second.value == first.value) return response;
    return send_with(second, request, cancellation);
  }

 private:
  Result<Response> send_with(const Token& token, Request request,
                             const Cancellation& cancellation) const {
    request.headers.insert(headers_.begin(), headers_.end());
    request.headers.insert(token.headers.begin(), token.headers.end());
    if (!token.value.empty()) request.headers["Authorization"] = "Bearer " + token.value;
    return http_->send(request, cancellation);
  }

  Result<Token> current(const std::string& refused, const Cancellation& cancellation) {
    const std::scoped_lock lock(mutex_);
    if (token_.value != refused && steady_ms() < renew_at_ms_) return token_;
    token_ = WEIR_TRY(source_(cancellation));
    const int64_t life_ms = std::clamp<int64_t>(token_.life_seconds, 0, 86'400) * 1000;
    renew_at_ms_ = steady_ms() + life_ms - std::min<int64_t>(60'000, life_ms / 2);
    return token_;
  }

  std::shared_ptr<Http> http_;
  TokenSource source_;
  TextMap headers_;
  std::mutex mutex_;
  Token token_;
  int64_t renew_at_ms_ = 0;
};

/// What a server says in its refusal, in any of the forms that the clouds use.
std::string reason_in(const std::string& body) {
  const auto in = JsonReader::parse(body);
  if (!in || !in->is_object()) return {};
  const JsonReader error = (*in)["error"].is_object() ? (*in)["error"] : *in;
  for (const char* key : {"error_description", "errorSummary", "message", "error"}) {
    if (error[key].is_text()) return error[key].text();
  }
  return {};
}

}  // namespace

std::shared_ptr<Http> with_tokens(std::shared_ptr<Http> http, TokenSource source, TextMap headers) {
  return std::make_shared<BearerHttp>(std::move(http), std::move(source), std::move(headers));
}

TokenCall TokenCall::of_form(std::string url, TextMap form, std::string fix) {
  std::erase_if(form, [](const auto& field) { return field.second.empty(); });
  TokenCall call{.request = {.method = "POST",
                             .url = std::move(url),
                             .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
                             .body = encode_query(form)},
                 .fix = std::move(fix)};
  for (const auto& [name, value] : form) {
    if (name.ends_with("secret") || name.ends_with("assertion") || name.ends_with("token"))
      call.hidden.push_back(value);
  }
  return call;
}

Result<Token> TokenCall::send(Http& http, const Cancellation& cancellation) const {
  return read(WEIR_TRY(http.send(request, cancellation)));
}

Result<Token> TokenCall::read(const Response& response) const {
  if (const auto body = JsonReader::parse(response.body); body && response.ok()) {
    if (Token token = token_of(*body, key); !token.value.empty()) return token;
  }
  std::string reason = reason_in(response.body);
  for (const std::string& secret : hidden) reason = replace_all(reason, secret, "…");
  const Url url = parse_url(request.url).value_or(Url{});  // Its other parts can be credentials.
  const std::string message = fmt("cannot sign in at {}{}: HTTP {}{}", url.origin(), url.path,
                                  response.status, reason.empty() ? "" : ", " + in_quotes(reason));
  if (response.status == 429 || response.status >= 500)
    return fail(ErrorKind::unavailable, message);
  return fail(ErrorKind::denied, message, fix);
}

Token token_of(const JsonReader& answer, std::string_view key) {
  const auto whole_seconds = [&](const char* name) {
    const std::string text =
        answer[name].present() ? replace_all(answer[name].source(), "\"", "") : "";
    return parse_integer(text.substr(0, text.find('.')));
  };
  Token token{.value = answer[key].text_or(""),
              .refresh_token = answer["refresh_token"].text_or("")};
  // A tool repeats the `expires_in` that its cached token once had, so its `expiry` comes first.
  if (const auto end = parse_instant(answer["expiry"].text_or(answer["expireTime"].text_or("")))) {
    token.life_seconds = (*end - now_ms()) / 1000;
  } else if (const auto life = whole_seconds("expires_in")) {
    token.life_seconds = *life;
  } else if (const auto second = whole_seconds("expires_on")) {
    token.life_seconds = std::max<int64_t>(*second, 0) - now_ms() / 1000;
  }
  return token;
}

std::string to_base64_url(std::string_view bytes) {
  return replace_all(replace_all(without_trailing(to_base64(bytes), '='), "+", "-"), "/", "_");
}

std::string code_challenge(std::string_view verifier) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(verifier.begin()), verifier.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return to_base64_url(digest);
}

std::optional<int64_t> parse_instant(std::string_view text) {
  const size_t zone = text.find_first_of("Z+-", 19);
  if (zone == std::string_view::npos || text.size() != zone + (text[zone] == 'Z' ? 1 : 6))
    return std::nullopt;
  bool is_good = true;
  const auto number = [&](std::string_view digits) {
    is_good = is_good && std::ranges::all_of(digits, is_digit);
    return static_cast<int>(parse_integer(digits).value_or(0));
  };
  const auto minutes_at = [&](size_t at) {
    return int64_t{number(text.substr(at, 2))} * 60 + number(text.substr(at + 3, 2));
  };
  const CivilDate date{number(text.substr(0, 4)), number(text.substr(5, 2)),
                       number(text.substr(8, 2))};
  int64_t minutes = minutes_at(11);
  if (text[zone] != 'Z') minutes -= minutes_at(zone + 1) * (text[zone] == '-' ? -1 : 1);
  std::string fraction(zone > 20 ? text.substr(20, zone - 20) : "");
  fraction.resize(3, '0');
  const int64_t millis = int64_t{number(text.substr(17, 2))} * 1000 + number(fraction);
  if (!is_good || !is_valid(date)) return std::nullopt;
  return (int64_t{days_since_epoch(date)} * 1440 + minutes) * 60'000 + millis;
}

}  // namespace weir::net
