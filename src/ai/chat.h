#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "base/json_reader.h"
#include "net/http.h"

namespace weir::ai {

struct Prompt {
  std::string instructions;
  std::string question;
  int64_t timeout_ms = 30'000;
};

/// One route of an OpenAI-compatible server, with the model to ask there.
struct ModelEndpoint {
  std::shared_ptr<net::Http> http;
  std::string secret;
  std::string url;
  std::string model;
  std::string key;
};

/// A language model behind an OpenAI-compatible endpoint. Safe to share between threads.
class Chat {
 public:
  /// From a secret's `endpoint`, `model` and optional `apiKey`. Makes no network call.
  static Result<Chat> open(const std::string& secret, const TextMap& fields,
                           std::shared_ptr<net::Http> http = net::make_http());

  const std::string& model() const { return endpoint_.model; }

  /// One attempt. An error never repeats the server's words, which can echo the key.
  Result<std::string> ask(const Prompt& prompt, const Cancellation& cancellation) const;

  /// The JSON object or array in the answer, whatever the model wrote around it.
  Result<JsonReader> ask_for_json(const Prompt& prompt, const Cancellation& cancellation) const;

 private:
  ModelEndpoint endpoint_;
};

/// An embedding model behind such an endpoint. Safe to share between threads.
class Embedder {
 public:
  /// From the same secret's `embeddingModel`; nothing where it has none. Makes no network call.
  static Result<std::optional<Embedder>> open(const std::string& secret, const TextMap& fields,
                                              std::shared_ptr<net::Http> http = net::make_http());

  const std::string& model() const { return endpoint_.model; }

  /// One attempt, which gives an embedding for each text, in their order.
  Result<std::vector<std::vector<double>>> embed(const std::vector<std::string>& texts,
                                                 int64_t timeout_ms,
                                                 const Cancellation& cancellation) const;

 private:
  ModelEndpoint endpoint_;
};

}  // namespace weir::ai
