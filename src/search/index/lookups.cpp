#include "search/index/lookups.h"

#include <algorithm>

namespace weir::search {

TokenList Lookup::anywhere() const {
  TokenList all = in_name;
  all.append_range(elsewhere);
  return all;
}

std::vector<Lookup> plan_lookups(const Matcher& matcher, const Lexicon& lexicon,
                                 const Tokens& tokens) {
  std::vector<Lookup> lookups;
  for (size_t term = 0; term < matcher.query().terms.size(); ++term) {
    for (const bool is_loose : {false, true}) {
      Lookup lookup{term};
      for (const Expansion& expansion : matcher.expansions(term)) {
        if ((expansion.quality < 0.75) != is_loose) continue;
        lookup.gain = std::max(lookup.gain, matcher.share(term) * expansion.quality);
        lookup.documents += expansion.documents;
        for (const auto& [word, known] : lexicon.words) {
          if (known.stem != expansion.stem) continue;
          lookup.whole_name.push_back(tokens.called(word));
          lookup.documents_at_least = std::max(lookup.documents_at_least, known.documents);
        }
        lookup.in_name.push_back(tokens.stem(Zone::name, expansion.stem));
        lookup.elsewhere.push_back(tokens.stem(Zone::place, expansion.stem));
        lookup.elsewhere.push_back(tokens.stem(Zone::body, expansion.stem));
      }
      if (!lookup.in_name.empty()) lookups.push_back(std::move(lookup));
    }
  }
  std::ranges::stable_sort(lookups, {}, &Lookup::documents);
  int64_t planned = 0;
  for (Lookup& lookup : lookups) {
    planned += lookup.documents;
    lookup.is_common = planned > postings_budget;
  }
  std::ranges::sort(lookups, {}, [](const Lookup& one) { return std::pair(one.term, -one.gain); });
  return lookups;
}

}  // namespace weir::search
