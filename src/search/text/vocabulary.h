#pragma once

#include <string>
#include <vector>

#include "search/text/query.h"

namespace weir::search {

/// Groups of words or phrases that mean the same.
using Glossary = std::vector<std::vector<std::string>>;

/// The query with what else its words may be called: by the `glossary`, by the abbreviations that
/// are common in names, and by WordNet's synonyms.
Query expanded(Query query, const Glossary& glossary);

}  // namespace weir::search
