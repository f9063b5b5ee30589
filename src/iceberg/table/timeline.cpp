#include "iceberg/table/timeline.h"

#include <algorithm>
#include <ranges>
#include <tuple>

namespace weir::iceberg {
namespace {

/// A moment at which a key got some content, or lost it.
struct Turn {
  /// Of several at one moment, the highest counts.
  enum class Rank { earlier, stored, arrived };

  Int128 order = 0;
  bool ends = false;
  Rank rank = Rank::earlier;
  RowKey content;
  std::optional<int64_t> time;  // That the table has for it.
  Version version;
};

/// The stored version that was the latest at `order`, if any.
std::optional<size_t> latest_at(std::span<const StoredVersion> stored, Int128 order) {
  const auto later =
      std::ranges::find_if(stored, [&](const auto& one) { return one.order > order; });
  return later == stored.begin() ? std::nullopt : std::optional<size_t>(later - stored.begin() - 1);
}

std::vector<Turn> turns_of(std::span<const StoredVersion> stored, std::span<const Arrival> arrivals,
                           bool is_timed) {
  std::vector<Turn> turns;
  // Where the order is no time, only an earlier removal tells at which order a version ended.
  std::vector<std::optional<Int128>> ended_at(stored.size());
  for (size_t i = 0; i < arrivals.size(); ++i) {
    const auto& [event, order, content] = arrivals[i];
    const std::optional<size_t> before = latest_at(stored, order);
    if (event == RowEvent::upsert) {
      turns.push_back({order, false, Turn::Rank::arrived, content, {}, {.arrival = i}});
    } else if (event != RowEvent::earlier_upsert) {
      turns.push_back({order, true});
      if (before && event == RowEvent::earlier_removal)
        ended_at[*before] = std::min(ended_at[*before].value_or(order), order);
    } else if (before && (!is_timed || order < stored[*before].period.to.value_or(INT64_MAX))) {
      turns.push_back({order,
                       false,
                       Turn::Rank::earlier,
                       stored[*before].content,
                       {},
                       {.arrival = i, .stored = before}});
    }
  }
  for (size_t i = 0; i < stored.size(); ++i) {
    const auto& [order, content, period] = stored[i];
    turns.push_back(
        {order, false, Turn::Rank::stored, content, period.from, {.stored = i, .replaces = i}});
    if (!period.to || (i + 1 < stored.size() && stored[i + 1].period.from == period.to)) continue;
    turns.push_back({is_timed ? *period.to : ended_at[i].value_or(order),
                     true,
                     Turn::Rank::stored,
                     {},
                     period.to});
  }
  return turns;
}

/// In order, with one for each moment.
std::vector<Turn> one_for_each_moment(std::vector<Turn> turns) {
  std::ranges::stable_sort(
      turns, {}, [](const Turn& turn) { return std::tuple(turn.order, turn.ends, turn.rank); });
  std::vector<Turn> chosen;
  for (Turn& turn : turns) {
    const bool outranks =
        !chosen.empty() && chosen.back().order == turn.order && chosen.back().ends == turn.ends &&
        (turn.rank != Turn::Rank::stored || chosen.back().rank != Turn::Rank::stored);
    if (outranks && !turn.time) {
      turn.time = chosen.back().time;
      turn.version.replaces = chosen.back().version.replaces;
    }
    if (outranks) chosen.pop_back();
    chosen.push_back(turn);
  }
  return chosen;
}

/// Two stored versions stay apart, since they may differ in a column that has since been dropped.
bool changes_something(const Turn* before, const Turn& turn) {
  if (before == nullptr || before->ends) return !turn.ends;
  return turn.ends || before->content != turn.content ||
         (turn.rank == Turn::Rank::stored && before->rank != Turn::Rank::arrived);
}

}  // namespace

std::vector<Version> plan_versions(std::span<const StoredVersion> stored,
                                   std::span<const Arrival> arrivals,
                                   std::optional<int64_t> run_time) {
  const std::vector<Turn> all = one_for_each_moment(turns_of(stored, arrivals, !run_time));
  int64_t now = run_time.value_or(0);
  for (const Turn& turn : all) now = turn.time && run_time ? std::max(now, *turn.time + 1) : now;
  std::vector<Version> versions;
  std::optional<int64_t> next;
  for (size_t i = all.size(); i-- > 0;) {
    if (!changes_something(i == 0 ? nullptr : &all[i - 1], all[i])) continue;
    const int64_t start = run_time
                              ? std::min(all[i].time.value_or(now), next.value_or(INT64_MAX) - 1)
                              : static_cast<int64_t>(all[i].order);
    if (!all[i].ends) versions.emplace_back(all[i].version).period = {start, next};
    next = start;
  }
  std::ranges::reverse(versions);
  return versions;
}

}  // namespace weir::iceberg
