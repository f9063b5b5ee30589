#pragma once

#include <cstdint>
#include <memory_resource>
#include <unordered_map>
#include <vector>
#include "search/index/postings.h"

namespace weir::search {

/// Adds up each entry's best gain from each term. A term's gains should come together, or else an
/// entry gains from it again.
class Tally {
 public:
  explicit Tally(size_t expected) : scores_(expected, &memory_) {}

  void add(const std::vector<EntryId>& ids, size_t term, double gain);

  std::vector<EntryId> all() const;
  std::vector<EntryId> best_of(const std::vector<EntryId>& ids, size_t count) const;
  /// What an entry has to exceed to be among the best `count`.
  double bar(size_t count) const;

 private:
  struct Score {
    double sum = 0;
    double of_term = 0;
    size_t term = SIZE_MAX;
  };

  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<EntryId, Score> scores_;
};

}  // namespace weir::search
