#include "mirror/sync/plan.h"

#include <algorithm>

#include "base/wording.h"

namespace weir::mirror {
namespace {

std::string why_full(const MirrorSettings& settings, const CatalogProgress& progress,
                     int64_t server_ms, bool full_asked) {
  if (full_asked) return "it was asked for";
  if (progress.full_since_run) return "the last full sync did not finish";
  if (!progress.watermark_ms) return "it is the first with these settings";
  if (!settings.incremental) return "incremental.enabled is false";
  if (server_ms - *progress.watermark_ms > settings.lookback_days * day_ms)
    return fmt("none succeeded in the last {}", count_of(settings.lookback_days, "day"));
  const int64_t every = settings.full_sync_every_days;
  if (every > 0 && server_ms - progress.full_ms >= every * day_ms)
    return fmt("the last full one is over {} old", count_of(every, "day"));
  return "";
}

void plan_progress(const Observation& observed, SyncId run, CatalogPlan& plan) {
  const Approach& approach = observed.approach;
  plan.while_running.missing_views = observed.missing_views;
  // A catalog that is read over REST starts over each time, so it has nothing to resume.
  if (approach.is_full() && observed.views &&
      (approach.restarts || !plan.while_running.full_since_run))
    plan.while_running.full_since_run = run.number;
  plan.when_done = plan.while_running;
  plan.when_done.watermark_ms = run.server_ms;
  plan.when_done.full_since_run.reset();
  if (approach.is_full()) plan.when_done.full_ms = run.server_ms;
  if (approach.is_full() || approach.reconciles) plan.when_done.reconciled_ms = run.server_ms;
}

/// Whether the observation would have a stamp for the object, were it there and wanted.
bool is_covered(const Selection& selection, const Observation& observed, const KnownObject& known) {
  if (!selection.has_kind(known.kind)) return true;
  return observed.listed_kinds.contains(known.kind) &&
         (known.kind == ObjectKind::model || observed.listed_schemas.contains(known.name.schema));
}

}  // namespace

Approach choose_approach(const MirrorSettings& settings, const CatalogProgress& progress,
                         int64_t server_ms, bool full_asked) {
  Approach approach{why_full(settings, progress, server_ms, full_asked), full_asked};
  if (approach.is_full()) return approach;
  approach.reconciles =
      settings.reconcile == Reconcile::always ||
      (settings.reconcile == Reconcile::daily && server_ms - progress.reconciled_ms >= day_ms);
  approach.since_ms =
      std::min(progress.watermark_ms.value_or(0), server_ms) - settings.safety_margin_days * day_ms;
  return approach;
}

std::set<std::string> schemas_to_list(const Observation& observed, const KnownCatalog& known,
                                      const metadata::Digests& digests,
                                      const std::optional<metadata::Drops>& drops) {
  const bool reconciles = observed.approach.reconciles;
  const bool lists_all =
      !reconciles && (!drops || drops->contains({ObjectKind::catalog, observed.name}));
  std::set<std::string> suspects = known.withholding;
  if (!reconciles && drops) {
    for (const auto& [dropped, time] : *drops) {
      if (dropped.second.starts_with(observed.name + "."))
        suspects.insert(split(dropped.second, '.').at(1));
    }
  }
  std::set<std::string> to_list;
  for (const CatalogObject& each : observed.schemas) {
    const std::string& schema = each.name.schema;
    const auto saved = known.digests.find(schema);
    if (lists_all || suspects.contains(schema) || saved == known.digests.end() || !saved->second ||
        (reconciles && saved->second != digests.at(schema)))
      to_list.insert(schema);
  }
  return to_list;
}

std::set<std::string> lost_schemas(const Observation& observed, const KnownCatalog& known) {
  std::set<std::string> lost;
  for (const auto& [schema, digest] : known.digests) lost.insert(schema);
  for (const CatalogObject& schema : observed.schemas) lost.erase(schema.name.schema);
  return lost;
}

bool FetchGroup::is_bulk() const {
  constexpr int64_t page_size = 50;
  constexpr int64_t few = 3;
  // A listing of functions need not have their parameters.
  return kind != ObjectKind::function &&
         std::ssize(wanted) > std::max(few, 2 * (size / page_size + 1));
}

bool needs_fetch(const KnownObject* known, const metadata::Stamp& stamp, int64_t refetch_before) {
  return known == nullptr || known->presence != Presence::live ||
         known->seen_run < refetch_before || known->altered_ms != stamp.altered_ms ||
         (stamp.digest && known->digest != stamp.digest);
}

CatalogPlan plan_catalog(const Selection& selection, const Observation& observed,
                         const KnownCatalog& known, const std::vector<KnownObject>& mirrored,
                         SyncId run) {
  CatalogPlan plan{.lost_schemas = lost_schemas(observed, known), .while_running = known.progress};
  plan_progress(observed, run, plan);
  const int64_t refetch_before =
      observed.approach.restarts ? run.number : plan.while_running.full_since_run.value_or(0);

  std::map<metadata::ObjectKey, const KnownObject*> unmatched;
  for (const KnownObject& each : mirrored)
    unmatched[metadata::ObjectKey::of(each.kind, each.name)] = &each;
  for (const auto& [key, stamp] : observed.stamps) {
    if (plan.fetch.empty() || plan.fetch.back().schema != key.schema ||
        plan.fetch.back().kind != key.kind)
      plan.fetch.push_back({key.schema, key.kind});
    FetchGroup& group = plan.fetch.back();
    ++group.size;
    const auto match = unmatched.extract(key);
    const KnownObject* own = match ? match.mapped() : nullptr;
    if (!selection.has_object(key.kind, {observed.name, key.schema, key.name}, stamp.type)) {
      // A table may have been replaced by a view.
      if (own != nullptr) plan.remove.emplace_back(*own).type = stamp.type;
    } else if (needs_fetch(own, stamp, refetch_before)) {
      group.wanted.push_back({key.name, stamp.altered_ms, stamp.digest});
      if (own != nullptr) group.wanted.back().known = *own;
    }
  }
  std::erase_if(plan.fetch, [](const FetchGroup& group) { return group.wanted.empty(); });
  for (const auto& [key, each] : unmatched) {
    if (plan.lost_schemas.contains(key.schema) || is_covered(selection, observed, *each))
      plan.remove.push_back(*each);
  }
  return plan;
}

bool is_mass_removal(const MirrorSettings& settings, int64_t removals, int64_t mirrored) {
  constexpr int64_t smallest_guarded = 100;
  return mirrored >= smallest_guarded && removals * 100 > mirrored * settings.max_delete_percent;
}

std::optional<std::pair<ObjectKind, TableName>> vanished_with(const Selection& selection,
                                                              const Observation& observed,
                                                              const CatalogPlan& plan,
                                                              const KnownObject& leaving) {
  const TableName& name = leaving.name;
  if (!selection.has_object(leaving.kind, name, leaving.type)) return std::nullopt;
  if (!observed.catalog) return {{ObjectKind::catalog, {name.catalog}}};
  if (plan.lost_schemas.contains(name.schema))
    return {{ObjectKind::schema, {name.catalog, name.schema}}};
  return {{leaving.kind, name}};
}

bool was_dropped(const KnownObject& known, const metadata::Drops& drops) {
  const auto is_on_record = [&](ObjectKind kind, const TableName& name) {
    const auto drop = drops.find({kind, full_name(name)});
    return drop != drops.end() && drop->second >= known.seen_ms;
  };
  const TableName& name = known.name;
  return is_on_record(known.kind, name) ||
         is_on_record(ObjectKind::schema, {name.catalog, name.schema}) ||
         is_on_record(ObjectKind::catalog, {name.catalog});
}

Presence verdict_on(const KnownObject& leaving, metadata::Visibility answer,
                    const metadata::Drops& drops) {
  if (answer == metadata::Visibility::visible) return Presence::live;
  const bool is_gone = answer == metadata::Visibility::missing || was_dropped(leaving, drops);
  return is_gone ? Presence::deleted : Presence::hidden;
}

}  // namespace weir::mirror
