#include "search/index/index_reader.h"

#include <algorithm>

#include "base/unicode.h"
#include "search/index/batch.h"
#include "search/text/words.h"

namespace weir::search {
namespace {

/// Collects known words from the table of a secret's words.
class WordSearch {
 public:
  WordSearch(state::Database& database, int64_t scope, Lexicon& lexicon)
      : database_(database), scope_(scope), lexicon_(lexicon) {}

  Status same_stems(const Query& query) {
    state::Parameters stems;
    for (const Term& term : query.terms) {
      stems.emplace_back(term.stem);
      for (const Alias& alias : term.aliases) stems.emplace_back(alias.stem);
      for (const std::string& compound : term.compounds) stems.emplace_back(stem_of(compound));
    }
    return among("stem", std::move(stems));
  }

  Status in_part(const Term& term, bool is_known) {
    if (std::ranges::all_of(term.word, is_digit)) return {};
    const std::string_view wanted = singular(term.word);
    if (term.word.size() >= shortest_prefix) WEIR_TRY(starting("word", prefix_of(term)));
    if (wanted.size() >= shortest_suffix) WEIR_TRY(ending(wanted));
    state::Parameters pieces;
    for (size_t cut = 3; cut < term.word.size(); ++cut) {
      if (!is_utf8(term.word.substr(cut))) continue;
      pieces.emplace_back(term.word.substr(0, cut));
      if (!is_known) pieces.emplace_back(term.word.substr(cut));
    }
    return among("word", std::move(pieces));
  }

  /// One slip leaves a word's first half whole, or else its second.
  Status mistyped(const Term& term) {
    const std::u32string letters = to_code_points(singular(term.word));
    const size_t half = (letters.size() - 1) / 2;
    const Lengths lengths = {letters.size() - 1, letters.size() + 2, 2000};
    WEIR_TRY(starting("word", to_utf8(letters.substr(0, half)), lengths));
    return ending(to_utf8(letters.substr(half + 1)), lengths);
  }

 private:
  struct Lengths {
    size_t shortest;
    size_t longest;
    size_t most_words;
  };
  static constexpr Lengths any_length = {0, 1000, 50};

  Status among(std::string_view column, state::Parameters values) {
    const std::string sql =
        fmt("SELECT word, stem, entries FROM search_words WHERE scope = $1 AND {} IN ({})", column,
            "{}");
    keep(WEIR_TRY(run_batch(database_, {sql, "?", {scope_}}, std::move(values))));
    return {};
  }

  Status starting(std::string_view column, std::string_view start, Lengths lengths = any_length) {
    const std::string sql = fmt(R"sql(
      SELECT word, stem, entries FROM search_words
      WHERE scope = $1 AND {} >= $2 AND {} < $3 AND length(word) BETWEEN $4 AND $5
      ORDER BY entries DESC, word LIMIT $6)sql",
                                column, column);
    keep(WEIR_TRY(database_.query(sql, {scope_, start, fmt("{}\U0010FFFF", start), lengths.shortest,
                                        lengths.longest, lengths.most_words})));
    return {};
  }

  /// With or without a further s.
  Status ending(std::string_view end, Lengths lengths = any_length) {
    WEIR_TRY(starting("reversed", reversed(end), lengths));
    return starting("reversed", "s" + reversed(end), lengths);
  }

  void keep(const std::vector<state::Row>& rows) {
    for (const state::Row& row : rows) lexicon_.words[row.text(0)] = {row.text(1), row.integer(2)};
  }

  state::Database& database_;
  int64_t scope_;
  Lexicon& lexicon_;
};

}  // namespace

Result<std::optional<IndexReader>> IndexReader::open(state::Database& database,
                                                     const std::string& secret) {
  const auto row = WEIR_TRY(
      database.query_first("SELECT id, entries FROM search_scopes WHERE secret = $1", {secret}));
  if (!row) return std::nullopt;
  return IndexReader(database, row->integer(0), row->integer(1));
}

Result<Lexicon> IndexReader::words_like(const Query& query) {
  Lexicon lexicon{.documents = size_};
  WordSearch search(*database_, scope_, lexicon);
  WEIR_TRY(search.same_stems(query));
  for (const Term& term : query.terms) {
    const bool is_known = lexicon.has_stem(term.stem);
    WEIR_TRY(search.in_part(term, is_known));
    if (!is_known && term.may_be_mistyped()) WEIR_TRY(search.mistyped(term));
  }
  return lexicon;
}

Result<std::vector<EntryId>> IndexReader::matching(Condition condition, size_t limit) {
  return std::move(WEIR_TRY(matching({Probe{std::move(condition), limit}})).front());
}

Result<std::vector<EntryId>> IndexReader::named(const std::vector<TableName>& names) {
  state::Parameters values;
  for (const TableName& name : names) values.emplace_back(name.qualified());
  const Batch select = {
      "SELECT id FROM search_entries WHERE scope = $1 AND name IN ({})", "?", {scope_}};
  std::vector<EntryId> ids;
  for (const state::Row& row : WEIR_TRY(run_batch(*database_, select, std::move(values))))
    ids.push_back(row.integer(0));
  return ids;
}

Result<std::vector<Document>> IndexReader::load_new(const std::vector<EntryId>& ids) {
  state::Parameters values;
  for (const EntryId id : ids) {
    if (loaded_.insert(id).second) values.emplace_back(id);
  }
  const Batch select = {"SELECT document FROM search_entries WHERE id IN ({})", "?"};
  std::vector<Document> documents;
  for (const state::Row& row : WEIR_TRY(run_batch(*database_, select, std::move(values))))
    documents.push_back(decode(row.text(0)));
  return documents;
}

}  // namespace weir::search
