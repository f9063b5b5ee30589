#include "api/discovery/operations.h"
#include "api/reply_text.h"
#include "base/unicode.h"
#include "discovery/find/glossary.h"

namespace weir::api {
namespace {

struct GlossaryTerm {
  std::string term;
  std::vector<std::string> means;
  WEIR_RECORD("GlossaryTerm", term, means);

  std::string text() const { return printable(fmt("{} = {}", term, join(means, " = "))) + "\n"; }
};

struct GlossaryList {
  std::vector<GlossaryTerm> terms;
  WEIR_RECORD("", terms);

  std::string text() const {
    if (!terms.empty()) return join(each_of(terms, &GlossaryTerm::text), "");
    return fmt("No terms yet. Add one with `{} glossary set TERM MEANING`.\n", own_command());
  }
};

struct DeletedTerm {
  std::string deleted;
  WEIR_RECORD("", deleted);

  std::string text() const { return fmt("Deleted the term {}.\n", printable(deleted)); }
};

Result<GlossaryList> list_terms(const Call& call) {
  return GlossaryList{
      each_of(WEIR_TRY(discovery::GlossaryStore(call.context.database).all()),
              [](const auto& entry) { return GlossaryTerm{entry.first, entry.second}; })};
}

Result<GlossaryTerm> set_term(const Call& call) {
  GlossaryTerm given{call.input["term"].text(), call.input["means"].texts()};
  WEIR_TRY(discovery::GlossaryStore(call.context.database).set(given.term, given.means));
  return given;
}

Result<DeletedTerm> delete_term(const Call& call) {
  const std::string term = call.input["term"].text();
  WEIR_TRY(discovery::GlossaryStore(call.context.database).remove(term));
  return DeletedTerm{term};
}

}  // namespace

std::vector<Operation> glossary_operations() {
  using enum ParameterKind;
  const Parameter term{"term", text, "TERM", "A word or a phrase that your team uses", true};
  return {{.command = "glossary set",
           .summary = "Have searches take a term and its meanings for the same",
           .details = "Example:\n  weir glossary set arr \"annual recurring revenue\" \"run rate\"",
           .parameters = {term, {"means", texts, "MEANING...", "What else it is called", true}},
           .effect = Effect::saves,
           .capability = "metadata:sync",
           .route = "PUT /api/v1/glossary/{term}",
           .handler = set_term,
           .audit = "glossary/set"},
          {.command = "glossary list",
           .summary = "List the glossary's terms",
           .capability = "metadata:read",
           .route = "GET /api/v1/glossary",
           .tool = "list_glossary",
           .handler = list_terms,
           .guidance = "It tells what a team's own words mean. find_data already applies them."},
          {.command = "glossary delete",
           .summary = "Delete a term from the glossary",
           .parameters = {term},
           .effect = Effect::saves,
           .capability = "metadata:sync",
           .route = "DELETE /api/v1/glossary/{term}",
           .handler = delete_term,
           .audit = "glossary/delete"}};
}

}  // namespace weir::api
