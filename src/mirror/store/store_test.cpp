#include "base/clock.h"
#include "mirror/store/migrations.h"
#include "mirror/store/object_writer.h"
#include "search/index.h"
#include "state/test_database.h"

namespace weir::mirror {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

FetchedObject fetched(const std::string& name, const std::string& id) {
  return {{.name = {"c", "s", name}, .id = id, .columns = {{"id", "int"}}}};
}

class MirrorStore : public state::DatabaseTest {
 protected:
  void SetUp() override {
    DatabaseTest::SetUp();
    if (IsSkipped()) return;
    must(state::migrate(database(), {mirror_migrations(), search::index_migrations()}));
    must(sync_state().save_settings("{}"));
  }

  Mirror mirror() { return {database(), "dbx"}; }
  SyncState sync_state() { return SyncState(mirror()); }

  Status write(const std::function<Status(ObjectWriter&)>& work) {
    const Mirror target = mirror();
    return database().transaction([&]() -> Status {
      ObjectWriter writer = WEIR_TRY(ObjectWriter::begin(target, {}));
      WEIR_TRY(work(writer));
      return writer.finish().transform([](const ChangeCounts&) {});
    });
  }

  void put(const std::vector<FetchedObject>& tables) {
    must(write([&](ObjectWriter& writer) { return writer.put_displacing(tables); }));
  }

  void remove_first(Presence presence) {
    const KnownObject table = must(sync_state().objects_in("c", "s")).front();
    must(write([&](ObjectWriter& writer) { return writer.remove(table, presence); }));
  }

  std::vector<std::string> indexed() {
    std::vector<std::string> names;
    for (const auto& row : must(database().query("SELECT name FROM search_entries ORDER BY name")))
      names.push_back(row.text(0));
    return names;
  }

  std::vector<std::string> feed(const std::string& cursor = {}) {
    std::vector<std::string> lines;
    for (const Change& change : must(read_feed(mirror(), {cursor})).changes)
      lines.push_back(fmt("{} {}", to_string(change.kind), change.table));
    return lines;
  }
};

TEST_P(MirrorStore, RowsFeedAndIndexCommitTogetherOrNotAtAll) {
  const Status failed = database().transaction([&]() -> Status {
    put({fetched("a", "1")});
    return fail(ErrorKind::io, "the disk is full");
  });
  EXPECT_TRUE(fails_with(failed, ErrorKind::io));
  EXPECT_EQ(must(mirror().count_tables()), 0);
  EXPECT_THAT(feed(), IsEmpty());
  EXPECT_THAT(indexed(), IsEmpty());

  put({fetched("a", "1")});
  EXPECT_EQ(must(mirror().table({"c", "s", "a"}))->object, fetched("a", "1").object);
  EXPECT_THAT(indexed(), ElementsAre("c.s.a"));
}

TEST_P(MirrorStore, ANameIsGivenUpBeforeItIsTaken) {
  put({fetched("a", "1"), fetched("b", "2"), fetched("c", "3")});
  const std::string cursor = must(read_feed(mirror(), {})).next_cursor;
  put({fetched("b", "1"), fetched("c", "2")});
  EXPECT_THAT(feed(cursor), ElementsAre("deleted c.s.c", "renamed c.s.c", "renamed c.s.b"));
  EXPECT_THAT(indexed(), ElementsAre("c.s.b", "c.s.c"));
}

TEST_P(MirrorStore, AWithheldTableCannotBeFoundUntilItReturns) {
  put({fetched("a", "1")});
  remove_first(Presence::withheld);
  EXPECT_FALSE(must(mirror().table({"c", "s", "a"}))->visible);
  EXPECT_THAT(indexed(), IsEmpty());
  put({fetched("a", "1")});
  EXPECT_THAT(indexed(), ElementsAre("c.s.a"));
  EXPECT_THAT(feed(), ElementsAre("created c.s.a"));
}

TEST_P(MirrorStore, ACursorExpiresOnlyOnceAnEntryAfterItHas) {
  put({fetched("a", "1")});
  const std::string behind = must(read_feed(mirror(), {})).next_cursor;
  remove_first(Presence::deleted);
  const std::string level = must(read_feed(mirror(), {})).next_cursor;
  must(sync_state().expire_changes(0));
  EXPECT_THAT(feed(behind), ElementsAre("deleted c.s.a"));

  must(sync_state().expire_changes(now_ms() + 1));
  EXPECT_TRUE(fails_with(read_feed(mirror(), {behind}), ErrorKind::invalid, "has expired"));
  EXPECT_THAT(must(database().query("SELECT id FROM mirror_documents")), IsEmpty());
  put({fetched("b", "2")});
  EXPECT_THAT(feed(level), ElementsAre("created c.s.b"));
}

INSTANTIATE_TEST_SUITE_P(On, MirrorStore, state::both_databases(), state::database_name);

}  // namespace
}  // namespace weir::mirror
