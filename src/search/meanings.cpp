#include "search/meanings.h"

#include <algorithm>
#include <bit>

#include "base/unicode.h"
#include "search/document.h"

namespace weir::search {
namespace {

constexpr const char* in_scope = "scope = (SELECT id FROM search_scopes WHERE secret = $1)";

std::string text_to_embed(const Document& document) {
  constexpr size_t longest = 1500;  // Within the 512 tokens of small models.
  std::string text = fmt("{} {} in {}. {}", to_string(document.kind), document.name.table,
                         document.name.schema, first_code_points(document.comment, longest / 2));
  for (const Column& column : document.columns)
    text += fmt("\n{}{}{}", column.name, column.comment.empty() ? "" : ": ", column.comment);
  return replace_all(first_code_points(text, longest), "_", " ");
}

int64_t differing_signs(const std::string& a, const std::string& b) {
  int64_t count = 0;
  for (size_t i = 0; i < a.size(); ++i) count += std::popcount(static_cast<uint8_t>(a[i] ^ b[i]));
  return count;
}

}  // namespace

Meaning Meaning::of(std::string model, std::span<const double> embedding) {
  std::string signs((embedding.size() + 3) / 4, '@');  // Its low four bits are clear.
  for (size_t i = 0; i < embedding.size(); ++i) {
    if (embedding[i] > 0) signs[i / 4] = static_cast<char>(signs[i / 4] | 1 << i % 4);
  }
  return {std::move(model), std::move(signs)};
}

Result<std::vector<Unembedded>> unembedded(state::Database& database, const std::string& secret,
                                           const std::string& model, int64_t after_id,
                                           int64_t limit) {
  const std::string sql = fmt(R"sql(
    SELECT id, document FROM search_entries e WHERE id > $3 AND 0 + {}
    AND NOT EXISTS (SELECT 1 FROM search_meanings m WHERE m.id = e.id AND m.model = $2)
    ORDER BY id LIMIT $4)sql",
                              in_scope);
  std::vector<Unembedded> found;
  for (const state::Row& row : WEIR_TRY(database.query(sql, {secret, model, after_id, limit})))
    found.push_back({row.integer(0), row.text(1), text_to_embed(decode(row.text(1)))});
  return found;
}

Status save_meaning(state::Database& database, const Unembedded& document, const Meaning& meaning) {
  WEIR_TRY(database.execute(R"sql(
    INSERT INTO search_meanings (id, scope, model, signs)
    SELECT id, scope, $3, $4 FROM search_entries WHERE id = $1 AND document = $2
    ON CONFLICT (id) DO UPDATE SET model = excluded.model, signs = excluded.signs)sql",
                            {document.id, document.stored, meaning.model, meaning.signs}));
  return {};
}

Result<std::vector<NearEntry>> nearest(state::Database& database, const std::string& secret,
                                       const Meaning& meaning) {
  constexpr size_t most = 10;
  const std::string page = fmt(R"sql(
    SELECT id, signs FROM search_meanings WHERE {} AND model = $2 AND id > $3
    ORDER BY id LIMIT 5000)sql",
                               in_scope);
  std::vector<std::pair<int64_t, int64_t>> distances;  // Each with its id.
  double sum = 0;
  for (int64_t after_id = 0;;) {
    const auto rows = WEIR_TRY(database.query(page, {secret, meaning.model, after_id}));
    if (rows.empty()) break;
    after_id = rows.back().integer(0);
    for (const state::Row& row : rows) {
      const std::string signs = row.text(1);
      if (signs.size() != meaning.signs.size()) continue;
      distances.emplace_back(differing_signs(signs, meaning.signs), row.integer(0));
      sum += static_cast<double>(distances.back().first);
    }
  }
  const double mean = sum / static_cast<double>(std::max<size_t>(distances.size(), 1));
  std::ranges::sort(distances);
  distances.resize(std::min(distances.size(), most));
  std::vector<NearEntry> near;
  for (const auto& [distance, id] : distances) {
    const double lead = mean - static_cast<double>(distance);
    const auto row =
        WEIR_TRY(database.query_first("SELECT name FROM search_entries WHERE id = $1", {id}));
    if (row && lead > 0)
      near.push_back({id, row->text(0), lead / (mean - static_cast<double>(distances[0].first))});
  }
  return near;
}

}  // namespace weir::search
