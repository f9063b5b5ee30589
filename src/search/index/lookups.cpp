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
    for (const bool in_part : {false, true}) {
      Lookup lookup{term};
      for (const Reading& reading : matcher.readings(term)) {
        if ((reading.likeness == Likeness::part) != in_part) continue;
        lookup.gain = std::max(lookup.gain, matcher.share(term) * reading.quality);
        lookup.documents += reading.documents;
        for (const auto& [word, known] : lexicon.words) {
          if (known.stem != reading.stem) continue;
          lookup.whole_name.push_back(tokens.called(word));
          lookup.documents_at_least = std::max(lookup.documents_at_least, known.documents);
        }
        lookup.in_name.push_back(tokens.stem(Zone::name, reading.stem));
        lookup.elsewhere.push_back(tokens.stem(Zone::place, reading.stem));
        lookup.elsewhere.push_back(tokens.stem(Zone::body, reading.stem));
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
