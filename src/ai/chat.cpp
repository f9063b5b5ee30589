#include "ai/chat.h"

#include <algorithm>

#include "base/json_record.h"
#include "base/text.h"
#include "base/wording.h"
#include "net/url.h"

namespace weir::ai {
namespace {

/// The value of the first of `names`, which are matched ignoring case, `_` and `-`.
std::string field(const TextMap& fields, std::initializer_list<std::string_view> names) {
  for (const std::string_view wanted : names) {
    for (const auto& [name, value] : fields) {
      if (equal_ignoring_case(replace_all(replace_all(name, "_", ""), "-", ""), wanted))
        return std::string(trim(value));
    }
  }
  return {};
}

/// Takes a host, a base URL, or the whole URL of chat completions.
Result<std::string> url_of(const std::string& endpoint, std::string_view route) {
  constexpr std::string_view completions = "/chat/completions";
  const net::Url url = WEIR_TRY(net::parse_url(endpoint));
  std::string path(without_trailing(url.path, '/'));
  if (path.empty()) path = "/v1";
  if (path.ends_with(completions)) path.resize(path.size() - completions.size());
  return fmt("{}{}{}{}", url.origin(), path, route,
             url.query.empty() ? "" : "?" + net::encode_query(url.query));
}

Result<ModelEndpoint> open_endpoint(const std::string& secret, const TextMap& fields,
                                    std::string model, std::string_view route,
                                    std::shared_ptr<net::Http> http) {
  const std::string key = field(fields, {"apiKey", "token"});
  const std::string endpoint = field(fields, {"endpoint", "endpointUrl"});
  if (endpoint.empty() || model.empty()) {
    return fail(
        ErrorKind::invalid,
        fmt("secret {} has no {}", in_quotes(secret), endpoint.empty() ? "endpoint" : "model"),
        fmt("Run `weir secret set {} endpoint=URL model=NAME`.", shell_word(secret)));
  }
  if (std::ranges::any_of(key, [](unsigned char c) { return c < ' '; })) {
    return fail(ErrorKind::invalid,
                fmt("the apiKey of secret {} has a control character", in_quotes(secret)),
                "Set it again, on one line.");
  }
  const std::string url = WEIR_TRY(
      within(fmt("the endpoint of secret {}", in_quotes(secret)), url_of(endpoint, route)));
  return ModelEndpoint{std::move(http), secret, url, std::move(model), key};
}

/// Fails for any answer but a success. `what` names the model in errors.
Result<net::Response> post(const ModelEndpoint& endpoint, std::string_view what, const Json& body,
                           int64_t timeout_ms, const Cancellation& cancellation) {
  net::Request request{.method = "POST",
                       .url = endpoint.url,
                       .headers = {{"Content-Type", "application/json"}},
                       .body = to_text(body),
                       .timeout_ms = timeout_ms,
                       .time_limit_ms = timeout_ms};
  if (!endpoint.key.empty()) request.headers["Authorization"] = "Bearer " + endpoint.key;
  net::Response response = WEIR_TRY(within(what, endpoint.http->send(request, cancellation)));
  if (response.ok()) return response;
  const int status = response.status;
  const std::string message = fmt("{} answered HTTP {}", what, status);
  if (status == 429 || status >= 500)
    return fail(ErrorKind::unavailable, message, "Try again later.");
  return fail(ErrorKind::unavailable, message,
              fmt("Check the {} of secret {}.",
                  status == 401 || status == 403 ? "apiKey" : "endpoint and model",
                  in_quotes(endpoint.secret)));
}

struct EmbeddingItem {
  int64_t index = -1;
  std::vector<double> embedding;
  WEIR_RECORD("", index, embedding);
};

struct EmbeddingAnswer {
  std::vector<EmbeddingItem> data;
  WEIR_RECORD("", data);
};

}  // namespace

Result<std::optional<Embedder>> Embedder::open(const std::string& secret, const TextMap& fields,
                                               std::shared_ptr<net::Http> http) {
  const std::string model = field(fields, {"embeddingModel"});
  if (model.empty()) return std::nullopt;
  Embedder embedder;
  embedder.endpoint_ =
      WEIR_TRY(open_endpoint(secret, fields, model, "/embeddings", std::move(http)));
  return embedder;
}

Result<std::vector<std::vector<double>>> Embedder::embed(const std::vector<std::string>& texts,
                                                         int64_t timeout_ms,
                                                         const Cancellation& cancellation) const {
  const net::Response response =
      WEIR_TRY(post(endpoint_, "the embedding model", {{"model", model()}, {"input", texts}},
                    timeout_ms, cancellation));
  auto answer = read_json<EmbeddingAnswer>(parse_json(response.body).value_or(Json()));
  std::ranges::stable_sort(answer.data, {}, &EmbeddingItem::index);
  std::vector<std::vector<double>> embeddings;
  for (EmbeddingItem& item : answer.data) {
    if (!item.embedding.empty()) embeddings.push_back(std::move(item.embedding));
  }
  if (embeddings.size() == texts.size()) return embeddings;
  return fail(
      ErrorKind::unavailable, "the embedding model did not give an embedding for each text",
      fmt("Check the endpoint and embeddingModel of secret {}.", in_quotes(endpoint_.secret)));
}

Result<Chat> Chat::open(const std::string& secret, const TextMap& fields,
                        std::shared_ptr<net::Http> http) {
  Chat chat;
  chat.endpoint_ = WEIR_TRY(open_endpoint(secret, fields, field(fields, {"model"}),
                                          "/chat/completions", std::move(http)));
  return chat;
}

Result<std::string> Chat::ask(const Prompt& prompt, const Cancellation& cancellation) const {
  // No temperature or length is set: some models refuse any but their own.
  const Json body = {
      {"model", model()},
      {"messages", Json::array({{{"role", "system"}, {"content", prompt.instructions}},
                                {{"role", "user"}, {"content", prompt.question}}})}};
  const net::Response response =
      WEIR_TRY(post(endpoint_, "the language model", body, prompt.timeout_ms, cancellation));

  if (const auto in = JsonReader::parse(response.body); in && in->is_object()) {
    for (const JsonReader& choice : (*in)["choices"].items()) {
      if (choice["message"]["content"].is_text()) return choice["message"]["content"].text();
    }
  }
  return fail(ErrorKind::unavailable, "the language model's answer is not a chat completion",
              fmt("Check the endpoint of secret {}.", in_quotes(endpoint_.secret)));
}

Result<JsonReader> Chat::ask_for_json(const Prompt& prompt,
                                      const Cancellation& cancellation) const {
  const std::string answer = WEIR_TRY(ask(prompt, cancellation));
  std::string_view text = answer;
  if (const size_t thought = text.rfind("</think>"); thought != std::string_view::npos)
    text.remove_prefix(thought);
  const size_t open = text.find_first_of("{[");
  if (open != std::string_view::npos) {
    const size_t close = text.rfind(text[open] == '{' ? '}' : ']');
    if (close != std::string_view::npos && close > open) {
      if (auto json = JsonReader::parse(text.substr(open, close - open + 1))) return json;
    }
  }
  return fail(ErrorKind::unavailable, "the language model did not answer in JSON",
              "Try again, or use another model.");
}

}  // namespace weir::ai
