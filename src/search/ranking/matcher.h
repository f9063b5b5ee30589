#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "search/document.h"
#include "search/text/query.h"

namespace weir::search {

struct KnownWord {
  std::string stem;
  int64_t documents = 0;  // How many have it.
};

/// The words of a set of documents, or at least those that resemble a query's.
struct Lexicon {
  std::map<std::string, KnownWord> words;
  int64_t documents = 0;

  static Lexicon of(const std::vector<Document>& documents);
  bool has_stem(const std::string& stem) const;
};

// The shortest words that match in part, in bytes.
constexpr size_t shortest_prefix = 3;
constexpr size_t shortest_suffix = 4;
constexpr size_t shortest_abbreviation = 4;

/// What a longer word must start with to match `term`.
std::string_view prefix_of(const Term& term);

/// How a document's word resembles a term: it has the same stem, differs by a typo, has or is a
/// part of it, or is one of its aliases.
enum class Likeness { same, typo, part, alias };

/// A stem that the documents have, and that a search accepts in place of one of the query's terms.
struct Expansion {
  size_t term = 0;  // Its index in the query.
  std::string stem;
  Likeness likeness = Likeness::same;
  double quality = 1;     // What a match on it is worth, where one on the term itself is worth 1.
  int64_t documents = 0;  // At most this many have the stem.
};

/// Expands a query's terms into the stems of one set of documents, and weighs each term by its
/// rarity there. Not safe to share between threads.
class Matcher {
 public:
  /// The query must outlive it.
  Matcher(const Query& query, const Lexicon& lexicon);

  const Query& query() const { return query_; }

  /// A term's share of a score: greater for a rarer one. The shares add up to 1.
  double share(size_t term) const { return shares_[term]; }
  /// The best first.
  const std::vector<Expansion>& expansions(size_t term) const { return expansions_[term]; }

  /// The expansions that have this word's stem; none where it matches no term. Requires a word as
  /// `words_of` gives it. The result is valid while the matcher lives.
  std::span<const Expansion> expansions_matching(const std::string& word) const;

 private:
  const Query& query_;
  std::vector<double> shares_;
  std::vector<std::vector<Expansion>> expansions_;
  std::unordered_map<std::string, std::vector<Expansion>> by_stem_;
  std::bitset<1024> beginnings_;  // Of the stems. Most words are ruled out by theirs.
  mutable std::unordered_map<std::string, std::span<const Expansion>> by_word_;
};

}  // namespace weir::search
