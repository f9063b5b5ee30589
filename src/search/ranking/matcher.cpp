#include "search/ranking/matcher.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "base/text.h"
#include "base/unicode.h"
#include "search/text/fields.h"
#include "search/text/words.h"

namespace weir::search {
namespace {

constexpr size_t most_expansions = 12;

/// The same for a word and its stem, where the word has four letters or more.
size_t beginning_of(std::string_view word) {
  const auto letter = [&](size_t at) { return at < word.size() ? word[at] & 31U : 0; };
  return letter(0) << 5 | letter(1);
}

/// Whether one letter was changed, added or left out, or two neighbours were swapped.
bool within_one_edit(std::string_view first, std::string_view second) {
  const std::u32string a = to_code_points(first);
  const std::u32string b = to_code_points(second);
  const auto same = static_cast<size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  const auto rest = [&](std::u32string_view text, size_t skipped) {
    return text.substr(std::min(same + skipped, text.size()));
  };
  if (a.size() != b.size())
    return a.size() > b.size() ? rest(a, 1) == rest(b, 0) : rest(a, 0) == rest(b, 1);
  return rest(a, 1) == rest(b, 1) ||
         (a[same] == b[same + 1] && a[same + 1] == b[same] && rest(a, 2) == rest(b, 2));
}

/// Tells how far each known word resembles one term.
class Comparison {
 public:
  Comparison(const Term& term, const Lexicon& lexicon)
      : term_(term), is_number_(std::ranges::all_of(term.word, is_digit)) {
    for (const std::string& compound : term.compounds) compounds_.insert(stem_of(compound));
    const bool is_known = lexicon.has_stem(term.stem);
    forgives_ = !is_known && term.may_be_mistyped();
    for (size_t cut = 3; !is_known && !is_number_ && cut + 2 <= term.word.size(); ++cut) {
      const std::string start = term.word.substr(0, cut);
      const std::string end = term.word.substr(cut);
      if (lexicon.words.contains(start) && lexicon.words.contains(end)) halves_ = {start, end};
    }
  }

  std::optional<std::pair<Likeness, double>> with(const std::string& word,
                                                  const std::string& stem) const {
    using enum Likeness;
    const std::string_view wanted = singular(term_.word);
    if (stem == term_.stem || compounds_.contains(stem)) return {{same, 1}};
    if (is_number_) return std::nullopt;
    const auto found = in_spelling(word, wanted);
    const auto other = std::ranges::find(term_.aliases, stem, &Alias::stem);
    if (other == term_.aliases.end() || (found && found->second >= other->quality)) return found;
    return {{alias, other->quality}};
  }

 private:
  std::optional<std::pair<Likeness, double>> in_spelling(const std::string& word,
                                                         std::string_view wanted) const {
    using enum Likeness;
    if (forgives_ && (within_one_edit(term_.word, word) ||
                      (wanted.size() >= 4 && within_one_edit(wanted, singular(word)))))
      return {{typo, 0.8}};
    if (halves_.contains(word)) return {{part, 0.7}};
    if (term_.word.size() >= shortest_prefix && word.starts_with(prefix_of(term_)))
      return {{part, 0.6}};
    if (wanted.size() >= shortest_suffix && word.size() >= wanted.size() + 3 &&
        singular(word).ends_with(wanted))
      return {{part, 0.5}};
    if (word.size() >= shortest_abbreviation && term_.word.starts_with(word)) return {{part, 0.4}};
    return std::nullopt;
  }

  const Term& term_;
  bool is_number_;
  bool forgives_ = false;
  std::set<std::string> compounds_;
  std::set<std::string> halves_;  // Of "orderid", which no document has as one word.
};

/// The best first, and then the most common.
std::vector<Expansion> expansions_of(size_t index, const Term& term, const Lexicon& lexicon) {
  const Comparison comparison(term, lexicon);
  std::map<std::string, Expansion> by_stem;
  for (const auto& [word, known] : lexicon.words) {
    const auto likeness = comparison.with(word, known.stem);
    if (!likeness) continue;
    Expansion& expansion = by_stem[known.stem];
    if (expansion.documents == 0 || likeness->second > expansion.quality)
      expansion = {index, known.stem, likeness->first, likeness->second, expansion.documents};
    expansion.documents += known.documents;
  }
  std::vector<Expansion> expansions;
  expansions.reserve(by_stem.size());
  for (auto& [stem, expansion] : by_stem) expansions.push_back(std::move(expansion));
  std::ranges::stable_sort(expansions, std::greater(), [](const Expansion& expansion) {
    return std::pair(expansion.quality, expansion.documents);
  });
  expansions.resize(std::min(expansions.size(), most_expansions));
  return expansions;
}

}  // namespace

std::string_view prefix_of(const Term& term) {
  const bool stem_will_do = term.stem.size() >= 5 && term.word.starts_with(term.stem);
  if (stem_will_do) return term.stem;
  return term.word.size() > 4 ? singular(term.word) : term.word;
}

Lexicon Lexicon::of(const std::vector<Document>& documents) {
  Lexicon lexicon{.documents = std::ssize(documents)};
  for (const Document& document : documents) {
    std::set<std::string> own;
    for_each_passage(document, [&](const Passage& passage) {
      for (Word& word : words_of(passage.text)) own.insert(std::move(word.text));
    });
    for (const std::string& word : own) {
      KnownWord& known = lexicon.words[word];
      if (known.documents++ == 0) known.stem = stem_of(word);
    }
  }
  return lexicon;
}

bool Lexicon::has_stem(const std::string& stem) const {
  return std::ranges::any_of(words, [&](const auto& known) { return known.second.stem == stem; });
}

Matcher::Matcher(const Query& query, const Lexicon& lexicon) : query_(query) {
  const auto all = static_cast<double>(std::max<int64_t>(lexicon.documents, 1));
  double sum = 0;
  for (size_t i = 0; i < query.terms.size(); ++i) {
    double having = 0;
    for (const Expansion& expansion :
         expansions_.emplace_back(expansions_of(i, query.terms[i], lexicon))) {
      having += expansion.quality * static_cast<double>(expansion.documents);
      by_stem_[expansion.stem].push_back(expansion);
      beginnings_.set(beginning_of(expansion.stem));
    }
    const double rarity = std::log(1 + all / (1 + std::min(having, all)));
    sum += shares_.emplace_back(query.terms[i].weight * std::pow(rarity, 1.25));
  }
  for (double& share : shares_) share /= sum;
}

std::span<const Expansion> Matcher::expansions_matching(const std::string& word) const {
  if (word.size() > 3 && !beginnings_[beginning_of(word)]) return {};
  const auto [entry, is_new] = by_word_.try_emplace(word);
  if (is_new) {
    if (const auto found = by_stem_.find(stem_of(word)); found != by_stem_.end())
      entry->second = found->second;
  }
  return entry->second;
}

}  // namespace weir::search
