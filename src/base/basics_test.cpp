#include <atomic>

#include "base/clock.h"
#include "base/digest.h"
#include "base/ids.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "testing/files.h"
#include "testing/matchers.h"

namespace weir {
namespace {

/// Pairs of what came out and what should have.
void expect_texts(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [actual, expected] : cases) EXPECT_EQ(actual, expected);
}

TEST(Text, IsFormattedSplitAndEscaped) {
  expect_texts({{fmt("{}{{}} {}{}", "{}", -1, 'c', std::string()), "{}{-1} c"},
                {join(split("a,,b,", ','), "|"), "a||b|"},
                {replace_all("aaa", "a", "aa"), "aaaaaa"},
                {replace_all("abc", "", "x"), "abc"},
                {zero_padded(-7, 3), "-007"},
                {percent_encode("a b/é~"), "a%20b%2F%C3%A9~"}});
}

TEST(Text, AnIntegerIsTheWholeText) {
  EXPECT_EQ(parse_integer("-9223372036854775808"), INT64_MIN);
  for (const char* text : {"", "1 ", "1.0", "9223372036854775808"}) {
    EXPECT_FALSE(parse_integer(text)) << text;
  }
}

TEST(Unicode, SnakeCaseFindsWordsInAnyScript) {
  expect_texts({{snake_case(" Order  ID "), "order_id"},
                {snake_case("HTTPServer"), "http_server"},
                {snake_case("userIDs"), "user_ids"},
                {snake_case("Cafe\u0301 (€)"), "café"},
                {snake_case("ДатаЗаказа"), "дата_заказа"},
                {snake_case("%"), ""}});
}

TEST(Unicode, MeasuresAndValidates) {
  EXPECT_EQ(display_width("名e\u0301"), 3U);
  EXPECT_EQ(first_code_points("äöü", 2), "äö");
  for (const char* text : {"é\xC3", "é\xC0\x80", "é\xED\xA0\x80"}) {
    EXPECT_EQ(valid_utf8_prefix(text), 2U);
  }
}

TEST(Wording, ReadsAsPeopleWrite) {
  expect_texts({{with_commas(-123'456), "-123,456"},
                {count_of(1, "row"), "1 row"},
                {count_of(1200, "row"), "1,200 rows"},
                {byte_size(999), "999 B"},
                {byte_size(1'450'000), "1.4 MB"},
                {duration_text(2150), "2.1 s"},
                {duration_text(200'000), "3 min 20 s"},
                {in_quotes("a\n\x1B\xFF"), R"("a\n\x1b\xff")"},
                {in_quotes(std::string(81, 'x')), fmt("\"{}…\"", std::string(80, 'x'))},
                {listed({"a", "b", "c"}, "or"), "a, b or c"},
                {listed(std::vector<std::string>(27, "a")).substr(57), "a and 7 more"},
                {did_you_mean("NMAE", {"type", "name"}), "Did you mean \"name\"?"},
                {suggest_one_of("colour", {"type", "name"}), "Use type or name."},
                {shell_word("a=b.csv"), "a=b.csv"},
                {shell_word("it's"), R"('it'\''s')"}});
}

TEST(Clock, WritesTimesOnBothSidesOf1970) {
  expect_texts({{iso_date(days_since_epoch({2024, 2, 29})), "2024-02-29"},
                {iso_local_time(0), "1970-01-01T00:00:00"},
                {iso_local_time(-500'000), "1969-12-31T23:59:59.5"},
                {iso_instant(-1), "1969-12-31T23:59:59.999Z"}});
  EXPECT_FALSE(is_valid({1900, 2, 29}));
  EXPECT_FALSE(is_valid({2024, 257, 1}));
}

TEST(Digest, MatchesThePublishedVectors) {
  expect_texts({{sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
                {to_base64("fooba"), "Zm9vYmE="},
                {must(from_base64("Zm9v\nYmE=\n")), "fooba"},
                {uuid_text("0123456789abcdef"), "30313233-3435-3637-3839-616263646566"}});
  EXPECT_TRUE(fails_with(from_base64("Zm9v!"), ErrorKind::invalid));
}

TEST(Parallel, DoesAllTheWorkOrReturnsTheEarliestFailure) {
  std::atomic<size_t> sum = 0;
  const auto add = [&](size_t i) -> Status {
    if (i >= 100) throw std::runtime_error(fmt("item {}", i));
    sum += i;
    return {};
  };
  must(parallel_for(100, add, 4));
  EXPECT_EQ(sum, 4950U);
  EXPECT_TRUE(fails_with(parallel_for(200, add, 4), ErrorKind::internal, "item 100"));
}

TEST(Folder, SplitsPaths) {
  expect_texts({{parent_folder("/a/b/"), "/a"},
                {parent_folder("/a"), "/"},
                {parent_folder("a"), "."},
                {absolute_path("/a/../b/"), "/b"}});
}

TEST(Folder, AnAtomicWriteReplacesOnlyWhenAsked) {
  const TestFolder folder;
  const std::string path = folder.write("a/b", "old");
  EXPECT_TRUE(fails_with(write_atomically(path, "new", /*replace=*/false), ErrorKind::conflict));
  EXPECT_EQ(must(read_file(path)), "old");
  must(write_atomically(path, "new", /*replace=*/true));
  EXPECT_EQ(must(read_file(path)), "new");
}

TEST(Folder, NewScratchSweepsOnlyAbandonedScratch) {
  const TestFolder folder;
  const auto living = must(Scratch::create(folder.path()));
  const std::string abandoned = folder.write("scratch-dead/1", "");
  const std::string foreign = folder.write("other/1", "");
  const std::string ended = must(Scratch::create(folder.path()))->path();
  EXPECT_TRUE(is_folder(living->path()));
  EXPECT_TRUE(read_file(foreign));
  EXPECT_TRUE(fails_with(read_file(abandoned), ErrorKind::not_found));
  EXPECT_FALSE(is_folder(ended));
}

}  // namespace
}  // namespace weir
