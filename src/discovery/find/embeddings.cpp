#include "discovery/find/embeddings.h"

#include <vector>

#include "ai/chat.h"
#include "base/unicode.h"

namespace weir::discovery {
namespace {

Result<std::optional<ai::Embedder>> open_embedder(const access::Context& context) {
  const std::string& secret = context.settings.ai_secret;
  if (secret.empty()) return std::nullopt;
  // One that cannot be read is reported by what needs it: `--ai` and `--infer`.
  const auto fields = context.secrets().get(secret);
  return fields ? ai::Embedder::open(secret, *fields) : std::nullopt;
}

}  // namespace

Status embed_mirror(const access::Context& context, const std::string& secret) {
  constexpr int64_t batch_size = 64;
  const auto embedder = WEIR_TRY(open_embedder(context));
  for (int64_t after_id = 0; embedder;) {
    const auto batch = WEIR_TRY(
        search::unembedded(context.database, secret, embedder->model(), after_id, batch_size));
    if (batch.empty()) break;
    after_id = batch.back().id;
    std::vector<std::string> texts;
    texts.reserve(batch.size());
    for (const search::Unembedded& each : batch) texts.push_back(each.text);
    const auto embeddings = WEIR_TRY(embedder->embed(texts, 120'000, context.cancellation));
    WEIR_TRY(context.database.transaction([&]() -> Status {
      for (size_t i = 0; i < batch.size(); ++i) {
        WEIR_TRY(save_meaning(context.database, batch[i],
                              search::Meaning::of(embedder->model(), embeddings[i])));
      }
      return {};
    }));
  }
  return {};
}

Result<std::optional<search::Meaning>> meaning_of(const access::Context& context,
                                                  const std::string& query) {
  const auto embedder = WEIR_TRY(open_embedder(context));
  if (!embedder || trim(query).empty()) return std::nullopt;
  const auto embeddings = WEIR_TRY(
      embedder->embed({std::string(first_code_points(query, 1000))}, 5000, context.cancellation));
  return search::Meaning::of(embedder->model(), embeddings.front());
}

}  // namespace weir::discovery
