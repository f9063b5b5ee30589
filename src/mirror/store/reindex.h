#pragma once

#include "state/database.h"

namespace weir::mirror {

/// Empties the search index of every mirror.
Status clear_indexes(state::Database& database);

/// Puts every object that a mirror's secret sees into its search index.
Status reindex(state::Database& database);

/// Makes every feed refuse the cursors that it has given out, since its positions may be used
/// again.
Status revoke_cursors(state::Database& database);

}  // namespace weir::mirror
