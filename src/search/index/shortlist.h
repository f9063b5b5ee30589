#pragma once

#include <optional>
#include <vector>

#include "search/index/index_reader.h"
#include "search/search.h"

namespace weir::search {

/// Holds for the entries that have all of some terms.
struct Conjunction {
  std::vector<size_t> terms;
  Condition condition;
};

struct Shortlist {
  std::vector<EntryId> ids;     // Worth loading and ranking.
  std::vector<EntryId> others;  // The other matches that were seen.
  /// Set where a word was too common to see all its matches: how many there are at least.
  std::optional<int64_t> at_least;
  /// Common terms whose entries may deserve a place that `ids` does not give them.
  std::optional<Conjunction> unasked;
};

/// Picks candidates by a rough score, from the inverted index alone. The work is bounded whatever
/// the index's size: a common word is looked up in full only together with the rare ones.
Result<Shortlist> make_shortlist(IndexReader& index, const Matcher& matcher, const Lexicon& lexicon,
                                 const Request& request);

}  // namespace weir::search
