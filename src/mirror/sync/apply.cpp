#include "mirror/sync/apply.h"

#include <algorithm>
#include <map>

#include "base/assert.h"
#include "base/parallel.h"
#include "base/wording.h"
#include "mirror/store/references.h"
#include "mirror/sync/fetch.h"

namespace weir::mirror {
namespace {

/// A schema's digest goes before any of its objects is written. Were it kept, a run that ends
/// early, followed by an edit that undoes the change, would leave the schema looking untouched.
Status begin_catalog(SyncWriter& writer, const Observation& observed, const CatalogPlan& plan) {
  return writer.write([&](ObjectWriter& objects) -> Status {
    WEIR_TRY(objects.put_folders(observed.catalog.value(), observed.schemas));
    for (const std::string& schema : observed.listed_schemas)
      WEIR_TRY(writer.state().save_digest(observed.name, schema, std::nullopt));
    return writer.state().save_progress(observed.name, plan.while_running);
  });
}

/// An undescribed object is to be removed if it is no longer listed either, and else is warned of.
Status settle_undescribed(const Upstream& upstream, const Observation& observed,
                          const std::vector<Undescribed>& objects, Remainder& remainder) {
  std::set<std::string> schemas;
  for (const Undescribed& each : objects) schemas.insert(each.key.schema);
  for (const std::string& schema : schemas) remainder.digests.erase(schema);
  metadata::Stamps stamps;
  if (observed.views) {
    const metadata::Survey all{metadata::Survey::Rows::altered_objects};
    stamps = WEIR_TRY(observed.views->survey({schemas.begin(), schemas.end()}, all)).stamps;
  }
  std::vector<std::string> names;
  for (const auto& [key, known] : objects) {
    if (!observed.views || stamps.contains(key))
      names.push_back(TableName{observed.name, key.schema, key.name}.qualified());
    if (known && !stamps.contains(key)) remainder.remove.push_back(*known);
  }
  std::ranges::sort(names);
  if (!names.empty()) {
    upstream.messages.warn(
        fmt("Databricks listed {}, but would not describe {}. Check the secret's grants, and sync "
            "again.",
            listed(names), names.size() == 1 ? "it" : "them"));
  }
  return {};
}

/// Asks Databricks about each of them, with one question for all that vanished together.
Result<std::vector<Presence>> verdicts_on(const Upstream& upstream, const Observation& observed,
                                          const CatalogPlan& plan,
                                          const std::vector<KnownObject>& leaving,
                                          const metadata::Drops& drops) {
  std::vector<std::pair<ObjectKind, TableName>> questions;
  std::map<std::pair<ObjectKind, std::string>, size_t> places;
  std::vector<std::optional<size_t>> question_of;
  for (const KnownObject& each : leaving) {
    const auto vanished = vanished_with(upstream.selection, observed, plan, each);
    question_of.push_back(vanished.transform([&](const auto& question) {
      const auto [place, is_new] =
          places.try_emplace({question.first, full_name(question.second)}, questions.size());
      if (is_new) questions.push_back(question);
      return place->second;
    }));
  }
  std::vector<metadata::Visibility> answers(questions.size());
  const auto ask = [&](size_t i) -> Status {
    const auto& [kind, name] = questions[i];
    answers[i] =
        WEIR_TRY(within(full_name(name), metadata::visibility_of(upstream.workspace, kind, name)));
    return {};
  };
  WEIR_TRY(parallel_for(questions.size(), ask, upstream.threads()));

  std::vector<std::string> contradicted;
  for (const auto& [question, place] : places) {
    if (answers[place] == metadata::Visibility::visible) contradicted.push_back(question.second);
  }
  if (!contradicted.empty()) {
    upstream.messages.warn(
        fmt("Databricks did not list {}, yet describes it when asked. Nothing of it was removed "
            "or updated. Sync again.",
            listed(contradicted)));
  }
  std::vector<Presence> verdicts;
  verdicts.reserve(question_of.size());
  for (const std::optional<size_t> place : question_of) {
    verdicts.push_back(verdict_on(leaving[verdicts.size()],
                                  place ? answers[*place] : metadata::Visibility::forbidden,
                                  drops));
  }
  return verdicts;
}

/// In the order in which they can go: after their objects, and the catalog last.
std::vector<KnownObject> lost_folders(const Observation& observed, const CatalogPlan& plan) {
  const int64_t seen_ms = plan.while_running.watermark_ms.value_or(0);
  std::vector<KnownObject> folders;
  folders.reserve(plan.lost_schemas.size() + 1);
  for (const std::string& schema : plan.lost_schemas)
    folders.push_back(
        {.kind = ObjectKind::schema, .name = {observed.name, schema}, .seen_ms = seen_ms});
  if (!observed.catalog)
    folders.push_back({.kind = ObjectKind::catalog, .name = {observed.name}, .seen_ms = seen_ms});
  return folders;
}

/// A drop can reach the audit log after its object was already taken for hidden.
Status delete_hidden_on_record(const Mirror& mirror, const std::string& catalog,
                               const metadata::Drops& drops, ObjectWriter& objects) {
  if (drops.empty()) return {};
  for (const auto& each : WEIR_TRY(SyncState(mirror).objects_that_are(Presence::hidden, catalog))) {
    if (was_dropped(each, drops) && !WEIR_TRY(mirror.object(each.kind, each.name)))
      WEIR_TRY(objects.remove(each, Presence::deleted));
  }
  return {};
}

Status carry_out(const KnownObject& leaving, Presence verdict, ObjectWriter& objects) {
  if (verdict == Presence::live) return {};
  return leaving.kind < ObjectKind::table ? objects.remove_folder(leaving.name, verdict)
                                          : objects.remove(leaving, verdict);
}

Status end_catalog(const SyncState& state, const Observation& observed, const CatalogPlan& plan,
                   const metadata::Digests& digests) {
  for (const auto& [schema, digest] : digests)
    WEIR_TRY(state.save_digest(observed.name, schema, digest));
  for (const std::string& schema : plan.lost_schemas)
    WEIR_TRY(state.save_digest(observed.name, schema, std::nullopt));
  return observed.catalog ? state.save_progress(observed.name, plan.when_done) : Status();
}

}  // namespace

Result<Remainder> apply_fetches(const Upstream& upstream, SyncWriter& writer,
                                const Observation& observed, const CatalogPlan& plan) {
  Remainder remainder{plan.remove, observed.digests};
  if (observed.catalog) WEIR_TRY(begin_catalog(writer, observed, plan));
  if (plan.fetch.empty()) return remainder;
  WEIR_ASSERT(observed.catalog.has_value());
  int64_t expected = 0;
  for (const FetchGroup& group : plan.fetch) expected += std::ssize(group.wanted);
  Committer committer(upstream, writer, observed, expected);
  const auto undescribed = fetch_objects(upstream, observed, plan, committer);
  const auto digests = committer.finish(undescribed.has_value());  // What came counts either way.
  if (!undescribed) return fail(undescribed.error());
  if (!digests) return fail(digests.error());
  remainder.digests = *digests;
  WEIR_TRY(settle_undescribed(upstream, observed, *undescribed, remainder));
  return remainder;
}

Result<std::vector<KnownObject>> still_leaving(const SyncWriter& writer,
                                               const std::vector<KnownObject>& candidates) {
  std::vector<KnownObject> leaving;
  for (const KnownObject& each : candidates) {
    if (WEIR_TRY(writer.state().is_untouched(each.row, writer.run().number)))
      leaving.push_back(each);
  }
  return leaving;
}

Status apply_removals(const Upstream& upstream, SyncWriter& writer, const Observation& observed,
                      const CatalogPlan& plan, Remainder remainder, const metadata::Drops& drops,
                      bool withholds) {
  const std::vector<KnownObject> withheld =
      withholds ? std::exchange(remainder.remove, {}) : std::vector<KnownObject>();
  std::vector<KnownObject>& leaving = remainder.remove;
  leaving.append_range(lost_folders(observed, plan));
  const auto verdicts = WEIR_TRY(verdicts_on(upstream, observed, plan, leaving, drops));
  for (size_t i = 0; i < leaving.size(); ++i) {
    if (verdicts[i] == Presence::live) remainder.digests.erase(leaving[i].name.schema);
  }
  return writer.write([&](ObjectWriter& objects) -> Status {
    for (const KnownObject& each : withheld) WEIR_TRY(objects.remove(each, Presence::withheld));
    for (size_t i = 0; i < leaving.size(); ++i)
      WEIR_TRY(carry_out(leaving[i], verdicts[i], objects));
    WEIR_TRY(delete_hidden_on_record(writer.mirror(), observed.name, drops, objects));
    return end_catalog(writer.state(), observed, plan, remainder.digests);
  });
}

Status refresh_foreign_keys(const Upstream& upstream, SyncWriter& writer) {
  const std::vector<int64_t> rows = WEIR_TRY(stale_children(writer.mirror()));
  const auto refresh = [&](size_t i) -> Status {
    const auto found = WEIR_TRY(writer.mirror().objects_at({rows[i]}));
    if (found.empty() || !found.front().visible) return {};
    const CatalogObject& child = found.front().object;
    const auto now =
        WEIR_TRY(within(fmt("the keys of {}", child.name.qualified()),
                        metadata::get_object(upstream.workspace, child.kind, child.name)));
    if (!now || now->id != child.id) return {};
    // All else about the keys is under the table's digest.
    std::vector<CatalogKey> keys = child.keys;
    for (CatalogKey& key : keys) {
      const auto same = std::ranges::find(now->keys, key.name, &CatalogKey::name);
      if (same != now->keys.end() && same->columns == key.columns) key = *same;
    }
    return writer.write(
        [&](ObjectWriter& objects) { return objects.put_keys(found.front(), keys); });
  };
  return parallel_for(rows.size(), refresh, upstream.threads());
}

}  // namespace weir::mirror
