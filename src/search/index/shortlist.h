#pragma once

#include <optional>
#include <vector>

#include "search/index/index_reader.h"
#include "search/search.h"

namespace weir::search {

struct Shortlist {
  std::vector<EntryId> ids;     // Worth loading and ranking.
  std::vector<EntryId> others;  // The other matches that were seen.
  /// Set where a word was too common to see all its matches: how many there are at least.
  std::optional<int64_t> at_least;
  /// Set where all terms are that common, so `ids` may lack entries that have them all.
  std::optional<Condition> complete;
};

/// Picks candidates by a rough score, from the inverted index alone. The work is bounded whatever
/// the index's size: a common word is looked up only in names, and together with the rare ones.
Result<Shortlist> make_shortlist(IndexReader& index, const Matcher& matcher, const Lexicon& lexicon,
                                 const Request& request);

}  // namespace weir::search
