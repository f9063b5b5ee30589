#include "discovery/find/live_search.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "databricks/browsing/table_search.h"
#include "search/ranking/matcher.h"

namespace weir::discovery {
namespace {

std::string forms_of(const std::string& word, std::string_view root) {
  // The last letter of these stems is not in every form: "citi" is also "city", "make" "making".
  if (root.size() > 3 && (root.ends_with('i') || root.ends_with('e'))) root.remove_suffix(1);
  return word.starts_with(root) ? std::string(root) : fmt("{}|{}", root, word);
}

/// Finds at least what the ranker takes for the term; the ranker then drops the rest. Words have
/// only letters and digits, so they need no escaping.
databricks::WordPattern pattern_of(const search::Term& term) {
  const std::string close = forms_of(term.word, term.stem);
  std::vector<std::string> loose = {close};
  for (const search::Alias& alias : term.aliases) loose.push_back(forms_of(alias.word, alias.stem));
  if (term.may_be_mistyped()) {
    const std::u32string letters = to_code_points(search::singular(term.word));
    loose.push_back(to_utf8(letters.substr(0, search::shortest_abbreviation)));
    for (size_t i = 0; i < letters.size(); ++i) {
      loose.push_back(to_utf8(letters.substr(0, i) + U".{0,2}" + letters.substr(i + 1)));
      if (i == 0) continue;
      std::u32string swapped = letters;
      std::swap(swapped[i - 1], swapped[i]);
      loose.push_back(to_utf8(swapped));
    }
  }
  return {close, join(loose, "|")};
}

search::Document document_of(CatalogObject table) {
  search::Document document{table.name, table.comment.value_or(""), std::move(table.tags)};
  for (CatalogColumn& column : table.columns)
    document.columns.push_back({std::move(column.name), column.comment.value_or("")});
  for (CatalogKey& key : table.keys) {
    std::vector<std::string> parent = split(key.parent_table, '.');
    parent.resize(3);
    document.foreign_keys.push_back(
        {std::move(key.columns), {parent[0], parent[1], parent[2]}, std::move(key.parent_columns)});
  }
  return document;
}

}  // namespace

Result<search::Results> search_live(const pipeline::Context& context, const WorkspaceSecret& secret,
                                    const search::Request& request) {
  const auto warehouse = WEIR_TRY(choose_warehouse(context, secret));
  if (!warehouse) {
    return fail(ErrorKind::invalid, "no SQL warehouse is known",
                fmt("Run `weir secret set {} warehouse=ID`, or mirror it with `weir sync {}`.",
                    shell_word(secret.name), shell_word(secret.name)));
  }
  if (request.query.name.empty()) return search::Results();

  databricks::TableSearch wanted{.exact_name = request.query.name,
                                 .notable_tag_keys = request.notable_tag_keys};
  for (const search::Term& term : request.query.terms) wanted.words.push_back(pattern_of(term));
  for (const TableName& name : request.notable_names)
    wanted.notable_names.push_back(name.qualified());

  const TimeLimit limit(context.cancellation, context.settings.search_timeout_seconds);
  auto found = databricks::search_tables(
      {secret.open(context.settings, limit.cancellation(), warehouse->as_named), warehouse->id},
      wanted);
  if (!found) return fail(limit.explain(found.error()));

  std::vector<search::Document> documents;
  for (CatalogObject& table : found->tables) documents.push_back(document_of(std::move(table)));
  search::Results results = search::search_documents(std::move(documents), found->visible, request);
  results.total_is_exact = !found->truncated;
  return results;
}

}  // namespace weir::discovery
