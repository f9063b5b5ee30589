#include "mirror/store/reindex.h"

#include "base/digest.h"
#include "base/ids.h"
#include "mirror/store/mirror.h"
#include "mirror/store/search_document.h"
#include "search/index.h"

namespace weir::mirror {

Status clear_indexes(state::Database& database) {
  for (const MirrorStatus& status : WEIR_TRY(list_mirrors(database)))
    WEIR_TRY(search::Index(database, status.secret).clear());
  return {};
}

Status reindex(state::Database& database) {
  constexpr size_t tables_at_a_time = 500;
  for (const MirrorStatus& status : WEIR_TRY(list_mirrors(database))) {
    search::Index index(database, status.secret);
    std::vector<search::Document> documents;
    WEIR_TRY(Mirror(database, status.secret).each_table([&](const MirroredTable& mirrored) {
      if (mirrored.visible) documents.push_back(search_document(mirrored.table));
      return documents.size() < tables_at_a_time ? Status()
                                                 : index.put(std::exchange(documents, {}));
    }));
    WEIR_TRY(index.put(documents));
  }
  return {};
}

Status revoke_cursors(state::Database& database) {
  for (const MirrorStatus& status : WEIR_TRY(list_mirrors(database))) {
    WEIR_TRY(database.execute("UPDATE mirrors SET incarnation = $2 WHERE mirror = $1",
                              {status.secret, to_hex(random_bytes(4))}));
  }
  return {};
}

}  // namespace weir::mirror
