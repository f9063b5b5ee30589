#include "databricks/read_only.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/unicode.h"

namespace weir::databricks {
namespace {

constexpr std::array<std::string_view, 5> reading_verbs = {"select", "with", "show", "describe",
                                                           "desc"};

/// Verbs that may follow WITH or FROM, and functions that reach beyond the data.
constexpr std::array<std::string_view, 9> refused_words = {
    "insert",  "update",      "delete",       "merge",   "java_method",
    "reflect", "try_reflect", "http_request", "ai_query"};

std::unexpected<Error> refuse(std::string problem) {
  return fail(ErrorKind::invalid, std::move(problem),
              "A query is one read-only SELECT, WITH, SHOW or DESCRIBE. Put backticks around a "
              "name that is a keyword.");
}

bool is_word_part(char c) { return is_ascii_letter(c) || is_digit(c) || c == '_'; }

/// The position after the quoted text that starts at `at`.
Result<size_t> skip_quoted(std::string_view text, size_t at, bool has_escapes) {
  const char quote = text[at];
  for (++at; at < text.size(); ++at) {
    if (text[at] == quote) return at + 1;
    if (text[at] == '\\' && has_escapes) ++at;
  }
  return refuse("the query has a quote that is never closed");
}

/// The words outside quotes, in lower case. Comments are refused: they nest, and can hide a quote.
Result<std::vector<std::string>> bare_words(std::string_view text) {
  std::vector<std::string> words;
  bool follows_raw_prefix = false;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const bool is_raw = std::exchange(follows_raw_prefix, false);
    if (rest.starts_with(';')) return refuse("the query has several statements");
    if (rest.starts_with("--") || rest.starts_with("/*")) return refuse("the query has a comment");
    if (rest[0] == '\'' || rest[0] == '"' || rest[0] == '`') {
      at = WEIR_TRY(skip_quoted(text, at, rest[0] != '`' && !is_raw));
    } else if (is_word_part(rest[0])) {
      words.push_back(ascii_lower({rest.begin(), std::ranges::find_if_not(rest, is_word_part)}));
      at += words.back().size();
      follows_raw_prefix = words.back() == "r";
    } else {
      ++at;
    }
  }
  return words;
}

}  // namespace

Result<Sql> check_read_only(const std::string& text) {
  const std::string_view query = trim(without_trailing(trim(text), ';'));
  if (!is_utf8(query) || query.contains("${"))
    return refuse("the query has ${, which Databricks would expand, or is not valid text");
  const std::vector<std::string> words = WEIR_TRY(bare_words(query));
  if (words.empty() || !std::ranges::contains(reading_verbs, words.front()))
    return refuse("the query is not a SELECT");
  for (const std::string& word : words) {
    if (std::ranges::contains(refused_words, word))
      return refuse(fmt("a query cannot use {}", ascii_upper(word)));
  }
  return Sql::verbatim(std::string(query));
}

}  // namespace weir::databricks
