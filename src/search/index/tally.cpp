#include "search/index/tally.h"

#include <algorithm>
#include <utility>

namespace weir::search {

void Tally::add(const std::vector<EntryId>& ids, size_t term, double gain) {
  for (const EntryId id : ids) {
    Score& score = scores_[id];
    if (std::exchange(score.term, term) != term) score.of_term = 0;
    score.sum += std::max(0.0, gain - score.of_term);
    score.of_term = std::max(score.of_term, gain);
  }
}

std::vector<EntryId> Tally::all() const {
  std::vector<EntryId> ids;
  ids.reserve(scores_.size());
  for (const auto& [id, score] : scores_) ids.push_back(id);
  return ids;
}

std::vector<EntryId> Tally::best_of(const std::vector<EntryId>& ids, size_t count) const {
  std::vector<std::pair<double, EntryId>> order;
  order.reserve(ids.size());
  for (const EntryId id : ids) {
    const auto found = scores_.find(id);
    order.emplace_back(found == scores_.end() ? 0 : -found->second.sum, id);
  }
  std::vector<EntryId> best(std::min(order.size(), count));
  std::ranges::nth_element(order, order.begin() + std::ssize(best));
  for (size_t i = 0; i < best.size(); ++i) best[i] = order[i].second;
  return best;
}

double Tally::bar(size_t count) const {
  if (scores_.size() < count) return 0;
  std::vector<double> sums;
  sums.reserve(scores_.size());
  for (const auto& [id, score] : scores_) sums.push_back(score.sum);
  const auto last = sums.begin() + static_cast<ptrdiff_t>(count) - 1;
  std::ranges::nth_element(sums, last, std::greater());
  return *last;
}

}  // namespace weir::search
