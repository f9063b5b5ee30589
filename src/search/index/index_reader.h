#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "search/index/postings.h"
#include "search/index/tokens.h"
#include "search/ranking/matcher.h"

namespace weir::search {

/// Reads one secret's index, for one search. It takes no lock: an entry that a sync removes
/// meanwhile is simply not loaded.
class IndexReader {
 public:
  /// Nothing where the secret has no index.
  static Result<std::optional<IndexReader>> open(state::Database& database,
                                                 const std::string& secret);

  Tokens tokens() const { return Tokens(scope_); }

  /// The words that a `Matcher` might take for the query's.
  Result<Lexicon> words_like(const Query& query);

  Result<std::vector<std::vector<EntryId>>> matching(const std::vector<Probe>& probes) {
    return postings_->matching(probes);
  }
  Result<std::vector<EntryId>> matching(Condition condition, size_t limit);
  Result<std::vector<EntryId>> named(const std::vector<TableName>& names);

  /// Those that it has not given before.
  Result<std::vector<Document>> load_new(const std::vector<EntryId>& ids);
  bool has_loaded(EntryId id) const { return loaded_.contains(id); }

 private:
  IndexReader(state::Database& database, int64_t scope, int64_t size)
      : database_(&database), postings_(Postings::of(database)), scope_(scope), size_(size) {}

  state::Database* database_;
  std::unique_ptr<Postings> postings_;
  int64_t scope_;
  int64_t size_;
  std::unordered_set<EntryId> loaded_;
};

}  // namespace weir::search
