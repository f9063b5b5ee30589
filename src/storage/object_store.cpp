#include "storage/object_store.h"

#include <algorithm>

#include "base/file.h"

namespace weir::storage {
namespace {

constexpr int64_t piece_size = int64_t{16} << 20;

}  // namespace

Result<std::string> ObjectStore::read_version(const ObjectInfo& object, int64_t offset,
                                              int64_t size) {
  std::string bytes = WEIR_TRY(read_range(object.location, offset, size));
  const auto now = WEIR_TRY(inspect(object.location));
  if (!now || now->version != object.version) return was_replaced(object.location);
  return bytes;
}

Result<std::optional<int64_t>> ObjectStore::size_of(const std::string& location) {
  const auto object = WEIR_TRY(inspect(location));
  return object ? std::optional(object->size) : std::nullopt;
}

Result<std::vector<std::string>> ObjectStore::locations(const std::string& folder) {
  std::vector<std::string> found;
  for (ObjectInfo& object : WEIR_TRY(list(folder))) found.push_back(std::move(object.location));
  return found;
}

std::unexpected<Error> was_replaced(const std::string& location) {
  return fail(ErrorKind::conflict, location + " was replaced during its download");
}

Result<ObjectInfo> download(ObjectStore& store, const std::string& location,
                            const std::string& path, const Cancellation& cancellation) {
  const auto object = WEIR_TRY(store.inspect(location));
  if (!object) return fail(ErrorKind::not_found, location + " does not exist");
  File file = WEIR_TRY(File::create(path));
  for (int64_t offset = 0; offset < object->size; offset += piece_size) {
    WEIR_TRY(cancellation.check());
    const int64_t wanted = std::min(piece_size, object->size - offset);
    const std::string piece = WEIR_TRY(store.read_version(*object, offset, wanted));
    if (std::ssize(piece) != wanted) return was_replaced(location);
    WEIR_TRY(file.write(piece));
  }
  return *object;
}

Status ObjectStore::move(const std::string& from, const std::string& to,
                         const Cancellation& cancellation) {
  WEIR_TRY(copy_object(*this, from, *this, to, cancellation));
  return remove(from);
}

Status copy_object(ObjectStore& from, const std::string& source, ObjectStore& to,
                   const std::string& target, const Cancellation& cancellation) {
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
