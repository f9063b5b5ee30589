#include "pipeline/repeats/table_history.h"

#include <algorithm>

#include "pipeline/definition_store.h"
#include "pipeline/run_store.h"
#include "pipeline/target.h"

namespace weir::pipeline {
namespace {

/// Runs that each replaced some partitions. An empty list of partitions stands for unknown ones.
class Overwrites {
 public:
  using Partitions = std::vector<std::string>;

  void add(const std::string& run_id, const Partitions& partitions) {
    any_ = run_id;
    if (partitions.empty()) unknown_ = run_id;
    for (const std::string& partition : partitions) by_partition_[partition] = run_id;
  }

  bool cover(const Partitions& partitions) const {
    return !partitions.empty() && std::ranges::all_of(partitions, [&](const std::string& one) {
      return by_partition_.contains(one);
    });
  }

  /// Empty where it is certain that none does.
  std::string one_touching(const Partitions& partitions) const {
    for (const std::string& partition : partitions) {
      if (by_partition_.contains(partition)) return by_partition_.at(partition);
    }
    return partitions.empty() ? any_ : unknown_;
  }

 private:
  std::map<std::string, std::string> by_partition_;
  std::string any_;
  std::string unknown_;
};

}  // namespace

Result<bool> was_taken_back(const Context& context, Destination& destination,
                            const std::string& run_id, const TableRef& written) {
  for (const Run& undo : WEIR_TRY(RunStore(context.database).undos_of(run_id))) {
    if (!WEIR_TRY(destination.was_rolled_back(undo.written.table))) return true;
  }
  return destination.was_rolled_back(written);
}

Replaces replaced_by(const Definition& definition, WriteMode mode) {
  if (mode != WriteMode::overwrite) return Replaces::nothing;
  return definition.writing.partition_by.empty() ? Replaces::everything : Replaces::partitions;
}

TableHistory::TableHistory(const Context& context, const Definition& definition,
                           Destination& destination)
    : context_(context), definition_(definition), destination_(destination) {}

Result<int64_t> TableHistory::newest() {
  int64_t position = 0;
  WEIR_TRY(walk(0, [&](const Landing& landing, Replaces) {
    position = landing.position;
    return false;
  }));
  return position;
}

Result<std::map<int64_t, Standing>> TableHistory::since(int64_t position) {
  std::map<int64_t, Standing> standing;
  Overwrites overwrites;
  WEIR_TRY(walk(position, [&](const Landing& landing, Replaces replaces) {
    const std::vector<std::string> partitions =
        landing.placement ? landing.placement->partitions : std::vector<std::string>{};
    if (!overwrites.cover(partitions))
      standing[landing.position] = {landing, overwrites.one_touching(partitions)};
    if (replaces == Replaces::partitions) overwrites.add(landing.run_id, partitions);
    return replaces != Replaces::everything;
  }));
  return standing;
}

Status TableHistory::walk(int64_t oldest,
                          const std::function<bool(const Landing&, Replaces)>& visit) {
  LandingStore store(context_.database, definition_.name);
  const std::string place = place_of(definition_);
  // Asking the table can mean reading it, so a run that stands vouches for the one that it
  // followed.
  std::optional<int64_t> followed;
  bool has_undo = false;  // Of a run that later ones vouch for all the same.
  int64_t end = INT64_MAX;
  for (int64_t page_size = 4;; page_size = std::min<int64_t>(page_size * 8, 2048)) {
    const std::vector<Landing> page = WEIR_TRY(store.before(end, page_size));
    for (const Landing& landing : page) {
      if (landing.position < oldest) return {};
      end = landing.position;
      if (followed && landing.position > *followed) continue;
      const Placement placement = WEIR_TRY(placement_of(landing));
      if (placement.place != place) continue;
      has_undo = has_undo || landing.mode == undo_mode;
      if ((has_undo || followed != landing.position) &&
          WEIR_TRY(was_taken_back(context_, destination_, landing.run_id, landing.written.table)))
        continue;
      const bool emptied =
          landing.written.rows == 0 && landing.mode == spelling(WriteMode::overwrite);
      if (!visit(landing, emptied ? Replaces::everything : placement.replaces)) return {};
      followed = placement.follows;
    }
    if (std::ssize(page) < page_size) return {};
  }
}

/// Where none was saved, the definition of the time tells.
Result<Placement> TableHistory::placement_of(const Landing& landing) {
  if (landing.placement) return *landing.placement;
  if (!versions_.contains(landing.definition_version)) {
    auto then = DefinitionStore(context_.database)
                    .get_version(definition_.name, landing.definition_version);
    // A pipeline that was deleted without its data has lost its versions.
    if (!then && then.error().kind != ErrorKind::not_found) return fail(then.error());
    versions_.emplace(landing.definition_version, then.value_or(definition_));
  }
  const Definition& then = versions_.at(landing.definition_version);
  if (landing.mode.empty()) return Placement{place_of(then), Replaces::partitions};
  const bool overwrote = landing.mode == spelling(WriteMode::overwrite);
  return Placement{place_of(then),
                   replaced_by(then, overwrote ? WriteMode::overwrite : WriteMode::append)};
}

}  // namespace weir::pipeline
