#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "search/document.h"
#include "search/meanings.h"
#include "search/text/fields.h"
#include "search/text/query.h"
#include "state/database.h"

namespace weir::search {

/// What the asker makes of a document, whatever its score.
enum class Standing { excluded, ordinary, favoured };

/// How far the whole query is the document's name.
enum class Exactness { none, same_words, exact };

struct Request {
  Query query;
  size_t limit = 10;
  /// Unset, all are ordinary.
  std::function<Standing(const Document&)> standing;
  /// Where to look for those that are not ordinary, however low they score.
  std::vector<TableName> notable_names;
  std::vector<std::string> notable_tag_keys;
  /// Whether a document gains from the matches of others in its schema.
  bool schemas_count = true;
  /// These two count only in an index. `reads` tells how often each of some tables was read lately.
  std::optional<Meaning> meaning;
  std::function<Result<std::map<std::string, int64_t>>(const std::vector<std::string>&)> reads;
};

/// In code points.
struct Range {
  size_t begin = 0;
  size_t end = 0;

  bool operator==(const Range&) const = default;
};

/// A text in which words of the query were found.
struct Match {
  Field field = Field::name;
  std::string column;
  std::string text;  // An excerpt, if it is long.
  std::vector<Range> ranges;
  std::vector<std::string> words;  // The query's.
  bool forgives_typo = false;
};

/// A foreign key between a hit and another table.
struct Join {
  TableName table;
  std::vector<std::string> own_columns;
  std::vector<std::string> its_columns;
  bool is_parent = false;  // Whether the hit refers to that table, and not the reverse.
};

struct Hit {
  Document document;
  Standing standing = Standing::ordinary;
  Exactness exactness = Exactness::none;
  double score = 0;
  std::vector<Match> matches;
  std::vector<Join> joins;
  /// Set for a table that matches nothing itself, but joins one that matches well.
  std::optional<TableName> joined_to;
  /// The part of the score that is the document's own, which can be compared between searches.
  double own_score = 0;
  bool is_near_in_meaning = false;
  int64_t reads = 0;
};

/// The greater comes first.
inline auto precedence(Standing standing, bool matches, Exactness exactness, double score) {
  return std::tuple(matches && standing == Standing::favoured, exactness, score);
}

inline auto precedence(const Hit& hit) {
  return precedence(hit.standing, !hit.joined_to, hit.exactness, hit.score);
}

struct Results {
  std::vector<Hit> hits;  // By `precedence`, and then by name.
  int64_t total = 0;
  bool total_is_exact = true;  // Otherwise there are at least that many.
};

/// Searches what `Index` holds for a secret.
Result<Results> search_index(state::Database& database, const std::string& secret,
                             const Request& request);

/// Searches documents at hand: all of a set of `size`, or those that may match.
Results search_documents(std::vector<Document> documents, int64_t size, const Request& request);

}  // namespace weir::search
