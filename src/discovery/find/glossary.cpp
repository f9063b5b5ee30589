#include "discovery/find/glossary.h"

#include "base/unicode.h"
#include "base/wording.h"
#include "search/text/words.h"

namespace weir::discovery {
namespace {

Status check_glossary_text(const std::string& text) {
  constexpr size_t longest = 200;
  if (!search::words_of(text).empty() && count_code_points(text) <= longest && is_utf8(text) &&
      !text.contains('\0'))
    return {};
  return fail(ErrorKind::invalid, fmt("{} cannot be in the glossary", in_quotes(text)),
              fmt("Give a word or a phrase of at most {} characters.", longest));
}

}  // namespace

state::Migrations glossary_migrations() {
  return {"glossary",
          {"CREATE TABLE glossary (term TEXT NOT NULL, meaning TEXT NOT NULL, "
           "PRIMARY KEY (term, meaning))"}};
}

Result<std::map<std::string, std::vector<std::string>>> GlossaryStore::all() const {
  std::map<std::string, std::vector<std::string>> terms;
  for (const auto& row : WEIR_TRY(database_.query("SELECT term, meaning FROM glossary ORDER BY 2")))
    terms[row.text(0)].push_back(row.text(1));
  return terms;
}

Result<search::Glossary> GlossaryStore::groups() const {
  search::Glossary groups;
  for (auto& [term, meanings] : WEIR_TRY(all()))
    groups.emplace_back(std::move(meanings)).push_back(term);
  return groups;
}

Status GlossaryStore::set(const std::string& term, const std::vector<std::string>& meanings) const {
  WEIR_TRY(check_glossary_text(term));
  if (meanings.empty())
    return fail(ErrorKind::usage, "the term has no meaning", "Give at least one word or phrase.");
  const std::string key = unicode_lower(trim(term));
  return database_.transaction([&]() -> Status {
    WEIR_TRY(database_.execute("DELETE FROM glossary WHERE term = $1", {key}));
    for (const std::string& meaning : meanings) {
      WEIR_TRY(check_glossary_text(meaning));
      WEIR_TRY(database_.execute("INSERT INTO glossary VALUES ($1, $2) ON CONFLICT DO NOTHING",
                                 {key, trim(meaning)}));
    }
    return {};
  });
}

Status GlossaryStore::remove(const std::string& term) const {
  const std::string key = unicode_lower(trim(term));
  if (WEIR_TRY(database_.execute("DELETE FROM glossary WHERE term = $1", {key})) > 0) return {};
  return fail(ErrorKind::not_found, fmt("the glossary has no term {}", in_quotes(term)),
              "`weir glossary list` shows its terms.");
}

}  // namespace weir::discovery
