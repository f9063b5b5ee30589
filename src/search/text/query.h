#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weir::search {

/// Another word for a term.
struct Alias {
  std::string word;
  std::string stem;
  double quality = 1;  // What a match on it is worth, where one on the term itself is worth 1.
};

/// One word of a query that is looked for.
struct Term {
  std::string word;
  std::string stem;
  /// Below 1 for a word that more often says what to compute than where the data is.
  double weight = 1;
  /// It and a neighbour as one word, since catalogs lose the capitals of "OrderLines".
  std::vector<std::string> compounds;
  std::vector<Alias> aliases;

  bool may_be_mistyped() const;
};

/// A question, taken apart. Any text is one: nothing in it is an operator.
struct Query {
  /// Uses the first 1,000 characters, and the first 24 terms.
  static Query parse(std::string_view whole);

  std::string name;  // The whole text read as a name: in lower case, and without quotes.
  std::vector<Term> terms;
};

/// Without a final s, where at least three letters remain.
std::string_view singular(std::string_view word);

}  // namespace weir::search
