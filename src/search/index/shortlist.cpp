#include "search/index/shortlist.h"

#include <algorithm>
#include <functional>
#include <memory_resource>
#include <ranges>
#include <unordered_map>
#include "search/index/lookups.h"
#include "search/ranking/ranker.h"

namespace weir::search {
namespace {

constexpr size_t most_candidates = 200;
constexpr size_t longest_cut_list = 4000;
constexpr double names_budget = 12'000;  // Common terms share it by their weight.

/// Adds up each entry's best gain from each term. Requires the gains of a term to come together.
class Tally {
 public:
  void add(const std::vector<EntryId>& ids, size_t term, double gain) {
    for (const EntryId id : ids) {
      Score& score = scores_[id];
      if (std::exchange(score.term, term) != term) score.of_term = 0;
      score.sum += std::max(0.0, gain - score.of_term);
      score.of_term = std::max(score.of_term, gain);
    }
  }

  size_t size() const { return scores_.size(); }

  std::vector<EntryId> all() const {
    std::vector<EntryId> ids;
    ids.reserve(scores_.size());
    for (const auto& [id, score] : scores_) ids.push_back(id);
    return ids;
  }

  std::vector<EntryId> best_of(const std::vector<EntryId>& ids) const {
    std::vector<std::pair<double, EntryId>> order;
    order.reserve(ids.size());
    for (const EntryId id : ids) {
      const auto found = scores_.find(id);
      order.emplace_back(found == scores_.end() ? 0 : -found->second.sum, id);
    }
    std::vector<EntryId> best(std::min(order.size(), most_candidates));
    std::ranges::nth_element(order, order.begin() + std::ssize(best));
    for (size_t i = 0; i < best.size(); ++i) best[i] = order[i].second;
    return best;
  }

 private:
  struct Score {
    double sum = 0;
    double of_term = 0;
    size_t term = SIZE_MAX;
  };

  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<EntryId, Score> scores_{4 * postings_budget, &memory_};
};

/// Probes, each with what an entry gains by answering it.
class Round {
 public:
  void ask(Condition condition, size_t limit, size_t term, double gain) {
    probes_.push_back({std::move(condition), limit});
    gains_.emplace_back(term, gain);
  }

  Status add_to(Tally& tally, IndexReader& index) const {
    const auto lists = WEIR_TRY(index.matching(probes_));
    for (size_t i = 0; i < lists.size(); ++i)
      tally.add(lists[i], gains_[i].first, gains_[i].second);
    return {};
  }

 private:
  std::vector<Probe> probes_;
  std::vector<std::pair<size_t, double>> gains_;
};

/// Holds for an entry that has one of `tokens_of` each term.
Condition every_term(const std::vector<Lookup>& lookups,
                     const std::function<TokenList(const Lookup&)>& tokens_of) {
  Condition condition(lookups.back().term + 1);
  for (const Lookup& lookup : lookups) condition[lookup.term].append_range(tokens_of(lookup));
  std::erase(condition, TokenList());
  return condition;
}

/// Every entry with a rare term, and which common terms those have; and some with a common term in
/// their name.
Round likely_winners(const std::vector<Lookup>& lookups, int64_t entries) {
  TokenList rare;
  for (const Lookup& lookup : lookups) {
    if (!lookup.is_common) rare.append_range(lookup.anywhere());
  }
  Round round;
  for (const Lookup& lookup : lookups) {
    const auto ask = [&](Condition condition, size_t limit, double weight) {
      round.ask(std::move(condition), limit, lookup.term, lookup.gain * weight);
    };
    const size_t names = lookup.is_common
                             ? std::clamp(static_cast<size_t>(lookup.gain * names_budget),
                                          most_candidates, longest_cut_list)
                             : postings_budget;
    // Of a thousand names that have the word, the one that has no other must not be lost.
    ask({lookup.whole_name}, names, name_weight * 1.1);
    ask({lookup.in_name}, names, name_weight);
    if (!lookup.is_common) {
      ask({lookup.elsewhere}, postings_budget, 1);
    } else if (!rare.empty()) {
      ask({lookup.in_name, rare}, longest_cut_list, name_weight);
      // What most entries have does little to tell them apart.
      if (lookup.documents <= entries / 2) ask({lookup.elsewhere, rare}, longest_cut_list, 1);
    }
  }
  // Lists that were cut may have lost the names that have every term.
  Condition in_name = every_term(lookups, &Lookup::in_name);
  if (in_name.size() > 1 && std::ranges::any_of(lookups, &Lookup::is_common))
    round.ask(std::move(in_name), most_candidates / 2, lookups.back().term + 1, name_weight);
  return round;
}

bool has_rare_term(const std::vector<Lookup>& lookups) {
  const auto same_term = [](const Lookup& a, const Lookup& b) { return a.term == b.term; };
  return std::ranges::any_of(lookups | std::views::chunk_by(same_term), [](const auto& of_term) {
    return std::ranges::none_of(of_term, &Lookup::is_common);
  });
}

Round any_common(const std::vector<Lookup>& lookups) {
  Round round;
  for (const Lookup& lookup : lookups) {
    if (lookup.is_common) round.ask({lookup.elsewhere}, most_candidates, lookup.term, lookup.gain);
  }
  return round;
}

Result<std::vector<EntryId>> notable_entries(IndexReader& index, const std::vector<Lookup>& lookups,
                                             const Request& request) {
  std::vector<EntryId> ids = WEIR_TRY(index.named(request.notable_names));
  Condition condition(2);
  for (const std::string& key : request.notable_tag_keys)
    condition[0].push_back(index.tokens().tagged(key));
  if (condition[0].empty() || WEIR_TRY(index.matching({condition[0]}, 1)).empty()) return ids;
  for (const Lookup& lookup : lookups) condition[1].append_range(lookup.anywhere());
  ids.append_range(WEIR_TRY(index.matching(condition, longest_cut_list)));
  return ids;
}

}  // namespace

Result<Shortlist> make_shortlist(IndexReader& index, const Matcher& matcher, const Lexicon& lexicon,
                                 const Request& request) {
  Shortlist shortlist{
      WEIR_TRY(index.matching({{index.tokens().called(request.query.name)}}, most_candidates))};
  const std::vector<Lookup> lookups = plan_lookups(matcher, lexicon, index.tokens());
  if (lookups.empty()) return shortlist;

  Tally tally;
  WEIR_TRY(likely_winners(lookups, lexicon.documents).add_to(tally, index));
  if (tally.size() < most_candidates) WEIR_TRY(any_common(lookups).add_to(tally, index));
  shortlist.others = tally.all();
  shortlist.ids.append_range(tally.best_of(shortlist.others));
  shortlist.ids.append_range(tally.best_of(WEIR_TRY(notable_entries(index, lookups, request))));
  if (std::ranges::none_of(lookups, &Lookup::is_common)) return shortlist;

  int64_t commonest = 0;
  for (const auto& [word, known] : lexicon.words) {
    if (!matcher.read(word).empty()) commonest = std::max(commonest, known.documents);
  }
  shortlist.at_least = commonest;
  if (!has_rare_term(lookups)) shortlist.complete = every_term(lookups, &Lookup::anywhere);
  return shortlist;
}

}  // namespace weir::search
