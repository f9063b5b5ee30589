#include "storage/transfer.h"

#include <algorithm>

namespace weir::storage {

Status copy_object(ObjectStore& from, const std::string& source, ObjectStore& to,
                   const std::string& target, const Cancellation& cancellation) {
  constexpr int64_t piece_size = int64_t{16} << 20;
  const auto size = WEIR_TRY(from.size_of(source));
  if (!size) return fail(ErrorKind::not_found, source + " does not exist");
  const auto writer = WEIR_TRY(to.create(target));
  for (int64_t offset = 0; offset < *size; offset += piece_size) {
    WEIR_TRY(cancellation.check());
    const int64_t wanted = std::min(piece_size, *size - offset);
    const std::string piece = WEIR_TRY(from.read_range(source, offset, wanted));
    if (std::ssize(piece) != wanted)
      return fail(ErrorKind::io, source + " changed while it was being copied");
    WEIR_TRY(writer->write(piece));
  }
  return writer->finish();
}

}  // namespace weir::storage
