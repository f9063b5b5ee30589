#include "search/index.h"

#include <set>

#include "search/index/batch.h"
#include "search/index/postings.h"
#include "search/index/tokens.h"
#include "search/text/words.h"

namespace weir::search {
namespace {

/// `bytewise` makes a column compare by bytes, which the ranges that find prefixes rely on.
std::string index_tables(std::string_view bytewise, std::string_view tokens) {
  return replace_all(R"sql(
    CREATE TABLE search_scopes (
      id {serial_key},
      secret TEXT NOT NULL UNIQUE,
      entries BIGINT NOT NULL
    );
    CREATE TABLE search_entries (
      id {serial_key},
      scope BIGINT NOT NULL,
      name TEXT {bytewise} NOT NULL,
      document TEXT NOT NULL,
      UNIQUE (scope, name)
    );
    CREATE TABLE search_words (
      scope BIGINT NOT NULL,
      word TEXT {bytewise} NOT NULL,
      stem TEXT {bytewise} NOT NULL,
      reversed TEXT {bytewise} NOT NULL,
      entries BIGINT NOT NULL,
      PRIMARY KEY (scope, word)
    );
    CREATE INDEX search_words_by_stem ON search_words (scope, stem);
    CREATE INDEX search_words_by_end ON search_words (scope, reversed);)sql",
                     "{bytewise}", bytewise)
      .append(tokens);
}

/// One change to a secret's entries, which keeps their tokens and the counts of words in step.
class IndexChange {
 public:
  static Result<IndexChange> begin(state::Database& database, const std::string& secret) {
    constexpr const char* find = "SELECT id FROM search_scopes WHERE secret = $1";
    constexpr const char* create =
        "INSERT INTO search_scopes (secret, entries) VALUES ($1, 0) RETURNING id";
    auto row = WEIR_TRY(database.query_first(find, {secret}));
    if (!row) row = WEIR_TRY(database.query_first(create, {secret}));
    return IndexChange(database, row->integer(0));
  }

  /// Rows of id, name and document.
  Result<std::vector<state::Row>> saved(state::Parameters names) {
    return run_batch(
        database_,
        {"SELECT id, name, document FROM search_entries WHERE scope = $1 AND name IN ({})",
         "?",
         {scope_}},
        std::move(names));
  }

  Status remove(const std::vector<state::Row>& saved) {
    std::vector<EntryId> ids;
    for (const state::Row& row : saved) {
      ids.push_back(row.integer(0));
      analyser_.analyse(decode(row.text(2)), -1);
      --entries_;
    }
    for (const char* sql : {"DELETE FROM search_entries WHERE id IN ({})",
                            "DELETE FROM search_meanings WHERE id IN ({})"})
      WEIR_TRY(run_batch(database_, {sql, "?"}, {ids.begin(), ids.end()}));
    return Postings::of(database_)->remove(ids);
  }

  /// Takes encoded documents by name.
  Status add(const TextMap& documents) {
    state::Parameters values;
    for (const auto& [name, document] : documents) values.insert(values.end(), {name, document});
    const Batch insert = {
        "INSERT INTO search_entries (scope, name, document) VALUES {} RETURNING id, name",
        "($1, ?, ?)",
        {scope_}};
    std::vector<Postings::Entry> entries;
    for (const state::Row& row : WEIR_TRY(run_batch(database_, insert, std::move(values)))) {
      // From the stored form, so that removing it later takes back exactly these words.
      entries.push_back({row.integer(0), analyser_.analyse(decode(documents.at(row.text(1))), 1)});
      ++entries_;
    }
    return Postings::of(database_)->add(std::move(entries));
  }

  Status finish() {
    state::Parameters values;
    state::Parameters fewer;
    for (const auto& [word, use] : analyser_.words()) {
      if (use.change == 0) continue;
      values.insert(values.end(), {word, use.stem, reversed(word), use.change});
      if (use.change < 0) fewer.emplace_back(word);
    }
    constexpr const char* upsert = R"sql(
      INSERT INTO search_words (scope, word, stem, reversed, entries) VALUES {}
      ON CONFLICT (scope, word) DO UPDATE SET entries = search_words.entries + excluded.entries)sql";
    constexpr const char* forget =
        "DELETE FROM search_words WHERE scope = $1 AND entries <= 0 AND word IN ({})";
    WEIR_TRY(run_batch(database_, {upsert, "($1, ?, ?, ?, ?)", {scope_}}, std::move(values)));
    WEIR_TRY(run_batch(database_, {forget, "?", {scope_}}, std::move(fewer)));
    WEIR_TRY(database_.execute("UPDATE search_scopes SET entries = entries + $2 WHERE id = $1",
                               {scope_, entries_}));
    return {};
  }

 private:
  IndexChange(state::Database& database, int64_t scope)
      : database_(database), scope_(scope), analyser_(Tokens(scope)) {}

  state::Database& database_;
  int64_t scope_;
  Analyser analyser_;
  int64_t entries_ = 0;
};

}  // namespace

state::Migrations index_migrations() {
  constexpr const char* fts5_table = R"sql(
    CREATE VIRTUAL TABLE search_tokens USING fts5(
      tokens, content = '', contentless_delete = 1, detail = none, tokenize = ascii
    ))sql";
  // Every search reads the whole list of pending tokens, so it is kept short.
  constexpr const char* tsvector_table = R"sql(
    CREATE TABLE search_tokens (id BIGINT PRIMARY KEY, tokens tsvector NOT NULL);
    CREATE INDEX search_tokens_inverted ON search_tokens USING gin (tokens)
      WITH (gin_pending_list_limit = 512))sql";
  constexpr const char* meanings = R"sql(
    CREATE TABLE search_meanings (
      id BIGINT PRIMARY KEY,
      scope BIGINT NOT NULL,
      model TEXT NOT NULL,
      signs TEXT NOT NULL
    ))sql";
  return {.module = "search",
          .steps = {index_tables("", fts5_table), meanings},
          .postgres_steps = {index_tables("COLLATE \"C\"", tsvector_table), meanings}};
}

Status Index::put(const std::vector<Document>& documents) {
  if (documents.empty()) return {};
  TextMap wanted;
  state::Parameters names;
  for (const Document& document : documents) {
    const std::string name = document.key();
    if (wanted.insert_or_assign(name, encode(document)).second) names.emplace_back(name);
  }
  return database_.transaction([&]() -> Status {
    IndexChange change = WEIR_TRY(IndexChange::begin(database_, secret_));
    std::vector<state::Row> outdated;
    for (state::Row& row : WEIR_TRY(change.saved(std::move(names)))) {
      const auto same = wanted.find(row.text(1));
      if (same != wanted.end() && same->second == row.text(2)) {
        wanted.erase(same);
      } else {
        outdated.push_back(std::move(row));
      }
    }
    WEIR_TRY(change.remove(outdated));
    WEIR_TRY(change.add(wanted));
    return change.finish();
  });
}

Status Index::remove(const std::vector<std::string>& keys) {
  if (keys.empty()) return {};
  const std::set<std::string> distinct(keys.begin(), keys.end());
  return database_.transaction([&]() -> Status {
    IndexChange change = WEIR_TRY(IndexChange::begin(database_, secret_));
    WEIR_TRY(change.remove(WEIR_TRY(change.saved({distinct.begin(), distinct.end()}))));
    return change.finish();
  });
}

Status Index::compact() { return Postings::of(database_)->compact(); }

Status Index::clear() {
  return database_.transaction([&]() -> Status {
    const auto scope = WEIR_TRY(database_.query_first(
        "DELETE FROM search_scopes WHERE secret = $1 RETURNING id", {secret_}));
    if (!scope) return {};
    WEIR_TRY(database_.execute("DELETE FROM search_words WHERE scope = $1", {scope->integer(0)}));
    WEIR_TRY(
        database_.execute("DELETE FROM search_meanings WHERE scope = $1", {scope->integer(0)}));
    std::vector<EntryId> ids;
    for (const state::Row& row : WEIR_TRY(database_.query(
             "DELETE FROM search_entries WHERE scope = $1 RETURNING id", {scope->integer(0)}))) {
      ids.push_back(row.integer(0));
    }
    return Postings::of(database_)->remove(ids);
  });
}

}  // namespace weir::search
