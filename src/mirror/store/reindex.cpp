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
  constexpr size_t batch_size = 500;
  for (const MirrorStatus& status : WEIR_TRY(list_mirrors(database))) {
    search::Index index(database, status.secret);
    std::vector<search::Document> documents;
    const auto add = [&](const MirroredObject& mirrored) {
      if (mirrored.visible) documents.push_back(search_document(mirrored.object));
      return documents.size() < batch_size ? Status() : index.put(std::exchange(documents, {}));
    };
    for (const ObjectKind kind : schema_member_kinds)
      WEIR_TRY(Mirror(database, status.secret).each_object(kind, add));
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
