#include "model/rows.h"

#include <arrow/record_batch.h>

#include <atomic>

#include "base/parallel.h"

namespace weir {

Status for_each_part(RowSource& source,
                     const std::function<Status(size_t, const PartFeed&)>& read_part) {
  std::atomic<size_t> first_failed = source.parts();
  return parallel_for(source.parts(), [&](size_t part) {
    const Status status = read_part(part, [&](const BatchSink& sink) {
      return source.read(part, [&](const Batch& batch) -> Status {
        if (first_failed < part) return fail(ErrorKind::cancelled, "an earlier part failed");
        return sink(batch);
      });
    });
    if (!status && part < first_failed) first_failed = part;
    return status;
  });
}

Result<int64_t> count_rows(RowSource& source) {
  std::atomic<int64_t> rows = 0;
  WEIR_TRY(for_each_part(source, [&](size_t, const PartFeed& feed) {
    return feed([&](const Batch& batch) -> Status {
      rows += batch->num_rows();
      return {};
    });
  }));
  return rows.load();
}

}  // namespace weir
