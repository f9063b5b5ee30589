#pragma once

#include <map>
#include <string>
#include <vector>

#include "search/text/vocabulary.h"
#include "state/migrations.h"

namespace weir::discovery {

state::Migrations glossary_migrations();

/// A team's own terms, each with the words or phrases that mean the same. Terms ignore case.
class GlossaryStore {
 public:
  explicit GlossaryStore(state::Database& database) : database_(database) {}

  Result<std::map<std::string, std::vector<std::string>>> all() const;
  Result<search::Glossary> groups() const;

  /// Replaces what the term meant. Fails with `invalid` for a text that has no word or is too long.
  Status set(const std::string& term, const std::vector<std::string>& meanings) const;
  Status remove(const std::string& term) const;

 private:
  state::Database& database_;
};

}  // namespace weir::discovery
