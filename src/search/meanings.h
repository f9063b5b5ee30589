#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "state/database.h"

// Embeddings of a secret's indexed documents. Only the sign of each dimension is kept, which keeps
// most of the order of cosine similarity in a 32nd of the space.
namespace weir::search {

/// An embedding, and the model that made it. Those of two models cannot be compared.
struct Meaning {
  std::string model;
  std::string signs;  // Four dimensions in each letter.

  static Meaning of(std::string model, std::span<const double> embedding);
};

/// A document that still needs an embedding.
struct Unembedded {
  int64_t id = 0;
  std::string stored;  // Tells whether the document has changed meanwhile.
  std::string text;    // Its names and comments, as a model should read them.
};

/// Up to `limit` after `after_id` that have none from `model`, in the order of their ids.
Result<std::vector<Unembedded>> unembedded(state::Database& database, const std::string& secret,
                                           const std::string& model, int64_t after_id,
                                           int64_t limit);

/// Does nothing where the document has changed or gone.
Status save_meaning(state::Database& database, const Unembedded& document, const Meaning& meaning);

struct NearEntry {
  int64_t id = 0;
  std::string key;
  double closeness = 0;  // 1 for the nearest, falling to 0 for one at the average distance.
};

/// The few entries that are nearest in meaning. It reads every embedding of the secret.
Result<std::vector<NearEntry>> nearest(state::Database& database, const std::string& secret,
                                       const Meaning& meaning);

}  // namespace weir::search
