#include "formats/parts.h"

#include <random>

#include "formats/csv/csv_block.h"
#include "formats/csv/csv_file.h"
#include "formats/csv/csv_records.h"
#include "formats/test_input.h"

namespace weir::formats {
namespace {

using namespace std::string_literals;
using Table = std::vector<Texts>;

void append_rows(Block& block, size_t fields, Table& table) {
  const size_t first = table.size();
  table.resize(first + block.rows());
  for (size_t field = 0; field < fields; ++field) {
    size_t row = first;
    for (const Cell& cell : block.column(static_cast<int>(field))) {
      table[row++].emplace_back(cell.text());
    }
  }
}

class CsvPartsTest : public ::testing::Test {
 protected:
  void given(const Texts& contents) {
    files_.clear();
    const ReadOptions options{.delimiter = ',',
                              .insist_on_delimiter = true,
                              .header_rows = 1,
                              .escapes = Escapes::none,
                              .skip_rows = 0,
                              .skip_footer = 0};
    for (const InputFile& input : write_inputs(folder_, contents)) {
      files_.push_back(must(open_csv(input, options, {}, read_context_)));
    }
  }

  Result<Table> read_in(size_t count) const {
    Parts parts(files_, count);
    Table table;
    for (size_t part = 0; part < count; ++part) {
      WEIR_TRY(parts.read(part, [&](size_t file, Block& block) {
        append_rows(block, files_[file]->headers().size(), table);
        return Status();
      }));
    }
    return table;
  }

 private:
  TestFolder folder_;
  ReadContext read_context_{folder_.scratch(), Cancellation::never()};
  TableFiles files_;
};

TEST(CsvRecords, EndAtTheLastLineBreakOutsideQuotes) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"a,b\nc", "a,b\n"},        {"a\r\nb\r", "a\r\n"},         {"a\rb\rc", "a\rb\r"},
      {"a\n\"b\nc", "a\n"},       {"\"a\nb\"\nc", "\"a\nb\"\n"}, {"5\" nail\nb", "5\" nail\n"},
      {"a\n\"b\"\"\nc\n", "a\n"}, {"\"a\" ,b\nc", "\"a\" ,b\n"}, {"no break", ""}};
  for (const auto& [text, whole] : cases) {
    const WholeRecords found = whole_records(text, {}, /*is_end=*/false);
    EXPECT_EQ(text.substr(0, found.size), whole);
    EXPECT_FALSE(found.fault) << text;
  }
}

TEST(CsvRecords, ReportAQuoteThatIsLeftOpenOrClosedEarly) {
  const WholeRecords open = whole_records("a\nb,\"c\nd", {}, /*is_end=*/true);
  EXPECT_EQ(open.size, 2U);
  EXPECT_EQ(open.fault.value().opened_at, 4U);
  EXPECT_TRUE(open.fault.value().unclosed);
  EXPECT_FALSE(whole_records("\"a\"b\n", {}, false).fault.value().unclosed);
  EXPECT_FALSE(whole_records("\"a\"b\n", {.quotes = false}, true).fault);
}

TEST_F(CsvPartsTest, ACutAtAnyByteGivesTheSameRows) {
  const std::vector<std::pair<Texts, Table>> cases = {
      {{"a,b\n1,\"x\n2,y\n\"\n3,\"\"\"\n\"\"\"\n"}, {{"1", "x\n2,y\n"}, {"3", "\"\n\""}}},
      {{"a,b\r\n1,\"x\r\ny\"\r\n\r\n,\r\n2,\r\n"}, {{"1", "x\r\ny"}, {"2", ""}}},
      {{"a,b\r1,2\r3,4"}, {{"1", "2"}, {"3", "4"}}},
      {{"a,b\n5\" nail,x\"\n6,\"y\nz\"\n"}, {{"5\" nail", "x\""}, {"6", "y\nz"}}},
      {{"a\r\n1\r\n\r\n\r\n\"\"\r\n2\r\n\r\n"}, {{"1"}, {""}, {""}, {""}, {"2"}}},
      {{"a\n\n1\n\n2"}, {{""}, {"1"}, {""}, {"2"}}},
      {{"", "a,b\n1,2", "a,b\n", "a\n3\n4\n", ""}, {{"1", "2"}, {"3"}, {"4"}}}};
  for (const auto& [contents, rows] : cases) {
    given(contents);
    for (size_t count = 1; count < 40; ++count) {
      ASSERT_EQ(must(read_in(count)), rows) << count << " parts of " << join(contents, "");
    }
  }
}

TEST_F(CsvPartsTest, ALineBreakSplitAtABlocksEdgeIsOneLineBreak) {
  constexpr size_t block = size_t{256} << 10;
  for (size_t size = block - 6; size <= block; ++size) {
    const std::string filler(size, 'x');
    given({"a\r\n1\r\n" + filler + "\r\n2\r\n3\r\n"});
    EXPECT_TRUE(must(read_in(1)) == (Table{{"1"}, {filler}, {"2"}, {"3"}})) << size;
  }
}

// Arrow turns to a faster scan after some 32,000 values of a block, if they were long.
TEST(CsvBlock, KeepsNulBytesInsideLongFields) {
  const std::string filler = repeated("aaaaaaaaaaaaaaaa,bbbbbbbbbbbbbbbb\n", 17'000);
  std::string text = filler;
  Table expected;
  for (size_t before = 0; before < 17; ++before) {
    const std::string value = std::string(before, 'x') + "\0y"s;
    text += fmt("{},{}\n\"{}\",\"{}\"\"\"\n", value, value, value, value);
    expected.push_back({value, value});
    expected.push_back({value, value + '"'});
  }
  CsvBlock block({}, 2);
  must(block.parse(text, 0));
  ASSERT_TRUE(block.ragged().empty());
  Table table;
  append_rows(block, 2, table);
  ASSERT_EQ(table.size(), 17'000 + expected.size());
  EXPECT_EQ(Table(table.begin() + 17'000, table.end()), expected);
}

TEST_F(CsvPartsTest, ALineOfCountlessDelimitersIsNoRowUnlessItHoldsAValue) {
  const std::string start = "a,b\n" + repeated("1,2\n", 60) + std::string(100'000, ',');
  given({start + "\n3,4\n"});
  const Table table = must(read_in(1));
  EXPECT_EQ(table.size(), 61U);
  EXPECT_EQ(table.back(), (Texts{"3", "4"}));
  given({start + "x\n"});
  EXPECT_TRUE(fails_with(read_in(1), ErrorKind::bad_data, "line 62: the row has 100,001 fields"));
}

TEST_F(CsvPartsTest, AFaultIsPlacedOnItsLineHoweverTheFileIsCut) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"3,\"open\n4,5\n", "1.csv line 4: the quote that opens \"open\" is never closed"},
      {"3,\"a\"b\n4,5\n", R"(1.csv line 4: the quote that opens "a"b" is not closed at the end)"},
      {"3,4,5\n6,7\n", "1.csv line 4: the row has 3 fields where the header has 2: \"3,4,5\""},
      {"3\0,4,5"s, R"(line 4: the row has 3 fields where the header has 2: "3\x00,4,5")"},
      {"3", "1.csv line 4: the row has 1 field where"}};
  for (const auto& [tail, message] : cases) {
    given({"a,b\r\n1,\"x\ny\"\r\n" + tail});
    for (size_t count = 1; count < 25; ++count) {
      ASSERT_TRUE(fails_with(read_in(count), ErrorKind::bad_data, message)) << count;
    }
  }
}

/// A random table, and one of the ways to write it.
struct Sample {
  explicit Sample(uint32_t seed) : random(seed) {
    const size_t width = 1 + below(4);
    const std::string line_break = Texts{"\n", "\r\n", "\r"}[below(3)];
    text = join(Texts(width, "name"), ",");
    table.resize(1 + below(12), Texts(width));
    for (Texts& row : table) {
      Texts written;
      for (std::string& value : row) {
        value = any_value();
        // Unquoted, an empty first field could make a blank line, which is no row.
        const bool needs_quotes = value.find_first_of(",\r\n") != std::string::npos ||
                                  value.starts_with('"') || (value.empty() && written.empty());
        const bool quote = needs_quotes || below(4) == 0;
        written.push_back(quote ? fmt("\"{}\"", replace_all(value, "\"", "\"\"")) : value);
      }
      text += line_break + join(written, ",");
    }
    text += repeated(line_break, below(3));
  }

  size_t below(size_t bound) { return random() % bound; }

  std::string any_value() {
    const Texts pieces = {"a", "word", "é", ",", "\"", "\n", "\r", "\r\n", " ", "\\", "x\0yz"s};
    std::string value;
    for (size_t left = below(5); left > 0; --left) value += pieces[below(pieces.size())];
    return value;
  }

  std::mt19937 random;
  Table table;
  std::string text;
};

TEST_F(CsvPartsTest, AnyTableIsReadBackAsItWasWritten) {
  for (uint32_t seed = 0; seed < 150; ++seed) {
    Sample sample(seed);
    given({sample.text});
    for (const size_t count : {size_t{1}, 2 + sample.below(6), 8 + sample.below(60)}) {
      ASSERT_EQ(must(read_in(count)), sample.table) << "seed " << seed << ", parts " << count;
    }
  }
}

}  // namespace
}  // namespace weir::formats
