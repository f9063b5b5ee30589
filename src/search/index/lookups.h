#pragma once

#include <string>
#include <vector>
#include "search/index/tokens.h"
#include "search/ranking/matcher.h"

namespace weir::search {

using TokenList = std::vector<std::string>;

/// How many ids the lists that are read whole may have between them. PostgreSQL visits a row for
/// each, which takes about a microsecond.
constexpr int64_t postings_budget = 3'000;

/// The expansions of one term that are close to it, or those that are not.
struct Lookup {
  size_t term = 0;
  double gain = 0;
  int64_t documents = 0;  // At most: one can have several of the words.
  int64_t documents_at_least = 0;
  TokenList whole_name;
  TokenList in_name;
  TokenList elsewhere;
  bool is_common = false;  // Rarer ones use up the budget.

  TokenList anywhere() const;
};

/// In the order of the query's terms, and for each the greater gain first.
std::vector<Lookup> plan_lookups(const Matcher& matcher, const Lexicon& lexicon,
                                 const Tokens& tokens);

}  // namespace weir::search
