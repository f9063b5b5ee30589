#include "search/ranking/matches.h"

#include <algorithm>

#include "base/unicode.h"
#include "search/text/words.h"

namespace weir::search {
namespace {

/// Cuts a long text down to the surroundings of its first match.
void keep_excerpt(Match& match) {
  constexpr size_t length = 160;
  constexpr size_t lead = 40;
  const std::u32string whole = to_code_points(match.text);
  if (whole.size() <= length) return;
  const size_t first = match.ranges.front().begin;
  const size_t start = first > lead ? first - lead : 0;
  const size_t end = std::max(start + length, match.ranges.front().end);
  const std::u32string before = start > 0 ? U"…" : U"";
  match.text =
      to_utf8(before + whole.substr(start, end - start) + (end < whole.size() ? U"…" : U""));
  std::erase_if(match.ranges, [&](const Range& range) { return range.end > end; });
  for (Range& range : match.ranges)
    range = {range.begin + before.size() - start, range.end + before.size() - start};
}

}  // namespace

std::vector<Match> matches_in(const Matcher& matcher, const Document& document) {
  std::vector<Match> matches;
  for_each_passage(document, [&](const Passage& passage) {
    Match match{.field = passage.field};
    for (const Word& word : words_of(passage.text)) {
      const std::span<const Expansion> expansions = matcher.expansions_matching(word.text);
      if (expansions.empty()) continue;
      match.ranges.push_back({count_code_points(passage.text.substr(0, word.begin)),
                              count_code_points(passage.text.substr(0, word.end))});
      for (const Expansion& expansion : expansions) {
        const std::string& asked = matcher.query().terms[expansion.term].word;
        if (!std::ranges::contains(match.words, asked)) match.words.push_back(asked);
        match.forgives_typo |= expansion.likeness == Likeness::typo;
      }
    }
    if (match.ranges.empty()) return;
    match.text = passage.text;
    if (passage.column != nullptr) match.column = passage.column->name;
    keep_excerpt(match);
    matches.push_back(std::move(match));
  });
  return matches;
}

}  // namespace weir::search
