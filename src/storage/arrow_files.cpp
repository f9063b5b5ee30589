#include "storage/arrow_files.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

#include <cstring>

#include "base/text.h"
#include "model/arrow.h"

namespace weir::storage {
namespace {

// NOLINTBEGIN(readability-identifier-naming): Arrow's names.
class ObjectOutput final : public arrow::io::OutputStream {
 public:
  explicit ObjectOutput(ObjectWriter& writer) : writer_(writer) {}

  using arrow::io::OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override {
    position_ += size;
    return to_arrow(writer_.write({static_cast<const char*>(data), static_cast<size_t>(size)}));
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

 private:
  ObjectWriter& writer_;
  int64_t position_ = 0;
};

class ObjectInput final : public arrow::io::RandomAccessFile {
 public:
  ObjectInput(ObjectStore& store, std::string location, int64_t size)
      : store_(store), location_(std::move(location)), size_(size) {}

  using arrow::io::RandomAccessFile::ReadAt;
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t offset, int64_t size) override {
    if (offset >= size_) return arrow::Buffer::FromString("");
    auto bytes = store_.read_range(location_, offset, std::min(size, size_ - offset));
    if (!bytes) return to_arrow(bytes.error());
    return arrow::Buffer::FromString(*std::move(bytes));
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    auto buffer = ReadAt(position_, size);
    if (buffer.ok()) position_ += (*buffer)->size();
    return buffer;
  }

  arrow::Result<int64_t> Read(int64_t size, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const auto buffer, Read(size));
    std::memcpy(out, buffer->data(), static_cast<size_t>(buffer->size()));
    return buffer->size();
  }

  arrow::Status Seek(int64_t position) override {
    position_ = position;
    return {};
  }
  arrow::Result<int64_t> GetSize() override { return size_; }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

 private:
  ObjectStore& store_;
  std::string location_;
  int64_t size_;
  int64_t position_ = 0;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

std::shared_ptr<arrow::io::OutputStream> as_output_stream(ObjectWriter& writer) {
  return std::make_shared<ObjectOutput>(writer);
}

Result<std::shared_ptr<arrow::io::RandomAccessFile>> open_for_arrow(ObjectStore& store,
                                                                    const std::string& location) {
  // Asked of the store, because some writers record a wrong size in their manifests.
  const auto size = WEIR_TRY(store.size_of(location));
  if (!size) return fail(ErrorKind::not_found, fmt("{} does not exist", location));
  return std::make_shared<ObjectInput>(store, location, *size);
}

}  // namespace weir::storage
