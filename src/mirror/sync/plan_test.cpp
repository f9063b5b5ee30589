#include "mirror/sync/plan.h"

#include "testing/matchers.h"

namespace weir::mirror {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr int64_t today = 1000 * day_ms;

TEST(Approach, IsFullWhereTheWatermarkCannotBeTrusted) {
  const auto why = [](const CatalogProgress& progress) {
    return choose_approach({}, progress, today, false).why_full;
  };
  EXPECT_EQ(why({today - day_ms, today, today}), "");
  EXPECT_THAT(why({}), HasSubstr("first"));
  EXPECT_THAT(why({today - 8 * day_ms, today, today}), HasSubstr("none succeeded"));
  EXPECT_THAT(why({today, today, today - 7 * day_ms}), HasSubstr("7 days old"));
  EXPECT_THAT(why({today, today, today, 3}), HasSubstr("did not finish"));
}

TEST(Approach, LooksBackByTheMarginEvenIfTheServersClockWentBack) {
  EXPECT_EQ(choose_approach({}, {today - 5, today, today}, today, false).since_ms,
            today - 5 - day_ms);
  EXPECT_EQ(choose_approach({}, {today + 9 * day_ms, today, today}, today, false).since_ms,
            today - day_ms);
}

constexpr ObjectKind table = ObjectKind::table, volume = ObjectKind::volume,
                     function = ObjectKind::function, model = ObjectKind::model;
using PlannedNames = std::vector<std::string>;

KnownObject known_as(ObjectKind kind, const std::string& schema_name, const std::string& name) {
  return {.kind = kind,
          .name = {"c", schema_name, name},
          .digest = 1,
          .altered_ms = 1,
          .seen_ms = 10,
          .seen_run = 4};
}

/// The catalog c with the schemas s and t, of which s was listed.
Observation observed_catalog() {
  return {.name = "c",
          .catalog = CatalogObject{.name = {"c"}, .kind = ObjectKind::catalog},
          .schemas = {{.name = {"c", "s"}}, {.name = {"c", "t"}}},
          .listed_kinds = {table, volume, function, model},
          .listed_schemas = {"s"}};
}

PlannedNames to_fetch(const CatalogPlan& plan) {
  PlannedNames names;
  for (const FetchGroup& group : plan.fetch) {
    for (const Wanted& each : group.wanted)
      names.push_back(fmt("{} {}", to_string(group.kind), each.name));
  }
  return names;
}

PlannedNames to_remove(const CatalogPlan& plan) {
  PlannedNames names;
  for (const KnownObject& each : plan.remove)
    names.push_back(fmt("{} {}", to_string(each.kind), each.name.table));
  return names;
}

TEST(CatalogPlan, FetchesOnlyWhatIsNotMirroredAsItStands) {
  Observation observed = observed_catalog();
  std::vector<KnownObject> mirrored;
  for (const char* name : {"altered", "back", "edited", "same", "unverified", "now_a_view", "gone"})
    mirrored.push_back(known_as(table, "s", name));
  mirrored[1].presence = Presence::withheld;
  mirrored[4].digest.reset();
  observed.stamps = {
      {{"s", table, "altered"}, {"MANAGED", 2, 1}}, {{"s", table, "back"}, {"MANAGED", 1, 1}},
      {{"s", table, "edited"}, {"MANAGED", 1, 2}},  {{"s", table, "same"}, {"MANAGED", 1, 1}},
      {{"s", table, "now_a_view"}, {"VIEW", 2, 2}}, {{"s", table, "unverified"}, {"MANAGED", 1, 1}},
      {{"s", volume, "same"}, {"MANAGED", 1, 1}}};
  const CatalogPlan plan =
      plan_catalog(Selection({.include_views = false}), observed, {}, mirrored, {5, today});
  EXPECT_THAT(to_fetch(plan), ElementsAre("table altered", "table back", "table edited",
                                          "table unverified", "volume same"));
  EXPECT_THAT(to_remove(plan), ElementsAre("table now_a_view", "table gone"));
  EXPECT_EQ(plan.remove[0].type, "VIEW");
  EXPECT_EQ(plan.when_done.watermark_ms, today);
  EXPECT_EQ(plan.while_running.watermark_ms, std::nullopt);
}

TEST(CatalogPlan, AResumedFullSyncKeepsOnlyWhatItFetchedAndVerified) {
  Observation observed = observed_catalog();
  observed.approach = {"the last full sync did not finish"};
  std::vector<KnownObject> mirrored;
  for (const char* name : {"earlier", "kept", "unverified"}) {
    mirrored.push_back(known_as(table, "s", name));
    observed.stamps[{"s", table, name}] = {"MANAGED", 1, 1};
  }
  mirrored[0].seen_run = 3;
  mirrored[2].digest.reset();
  const KnownCatalog known{{.full_since_run = 4}};
  const auto plan = [&] {
    return plan_catalog(Selection({}), observed, known, mirrored, {5, today});
  };
  EXPECT_THAT(to_fetch(plan()), ElementsAre("table earlier", "table unverified"));
  EXPECT_EQ(plan().when_done.full_since_run, std::nullopt);
  observed.approach.restarts = true;
  EXPECT_EQ(to_fetch(plan()).size(), 3);
}

TEST(CatalogPlan, RemovesOnlyFromCompleteListings) {
  Observation observed = observed_catalog();
  const std::vector mirrored = {known_as(volume, "s", "v"), known_as(function, "s", "f"),
                                known_as(table, "t", "unlisted"), known_as(model, "t", "m"),
                                known_as(volume, "u", "lost")};
  const KnownCatalog known{.digests = {{"s", 1}, {"t", 1}, {"u", 1}}};
  const auto removed = [&](const MirrorSettings& settings) {
    return to_remove(plan_catalog(Selection(settings), observed, known, mirrored, {5, today}));
  };
  EXPECT_THAT(removed({}), ElementsAre("volume v", "function f", "model m", "volume lost"));
  observed.listed_kinds = {table};
  EXPECT_THAT(removed({}), ElementsAre("volume lost"));
  EXPECT_THAT(removed({.include_models = false}), ElementsAre("model m", "volume lost"));
}

TEST(SchemasToList, FollowDigestsWhenReconcilingAndOtherwiseTheAuditLog) {
  Observation observed = observed_catalog();
  KnownCatalog known{.digests = {{"s", 1}, {"t", 1}}};
  const metadata::Digests now = {{"s", 2}, {"t", 1}};
  const metadata::Drops drops = {{{volume, "c.t.v"}, 1}, {{table, "cc.s.x"}, 1}};
  EXPECT_THAT(schemas_to_list(observed, known, now, metadata::Drops()), IsEmpty());
  EXPECT_THAT(schemas_to_list(observed, known, now, drops), ElementsAre("t"));
  EXPECT_THAT(schemas_to_list(observed, known, now, std::nullopt), ElementsAre("s", "t"));
  observed.approach.reconciles = true;
  EXPECT_THAT(schemas_to_list(observed, known, now, drops), ElementsAre("s"));
  known.digests["t"].reset();
  EXPECT_THAT(schemas_to_list(observed, known, now, drops), ElementsAre("s", "t"));
}

TEST(Removal, AsksAboutTheWidestThingThatVanished) {
  Observation observed = observed_catalog();
  const CatalogPlan plan{.lost_schemas = {"u"}};
  const auto question = [&](const KnownObject& leaving) {
    const auto asked = vanished_with(Selection({.include_models = false}), observed, plan, leaving);
    return asked ? fmt("{} {}", to_string(asked->first), full_name(asked->second)) : "";
  };
  EXPECT_EQ(question(known_as(volume, "s", "v")), "volume c.s.v");
  EXPECT_EQ(question(known_as(volume, "u", "v")), "schema c.u");
  EXPECT_EQ(question(known_as(model, "s", "m")), "");
  observed.catalog.reset();
  EXPECT_EQ(question(known_as(volume, "u", "v")), "catalog c");
}

TEST(Removal, ADropCountsForItsOwnKindOnceTheObjectWasLastSeen) {
  using enum metadata::Visibility;
  const KnownObject leaving = known_as(volume, "s", "x");
  EXPECT_EQ(verdict_on(leaving, visible, {{{volume, "c.s.x"}, 10}}), Presence::live);
  EXPECT_EQ(verdict_on(leaving, missing, {}), Presence::deleted);
  EXPECT_EQ(verdict_on(leaving, forbidden, {{{ObjectKind::schema, "c.s"}, 10}}), Presence::deleted);
  EXPECT_EQ(verdict_on(leaving, forbidden, {{{ObjectKind::schema, "c.s"}, 9}}), Presence::hidden);
  EXPECT_EQ(verdict_on(leaving, forbidden, {{{table, "c.s.x"}, 10}}), Presence::hidden);
}

TEST(MassRemoval, IsMoreThanHalfOfAHundredOrMore) {
  EXPECT_TRUE(is_mass_removal({}, 51, 100));
  EXPECT_FALSE(is_mass_removal({}, 50, 100));
  EXPECT_FALSE(is_mass_removal({}, 99, 99));
  EXPECT_FALSE(is_mass_removal({.max_delete_percent = 100}, 100, 100));
}

}  // namespace
}  // namespace weir::mirror
