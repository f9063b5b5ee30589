#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "http/message.h"

namespace weir::http {

/// The boundary that a Content-Type of multipart/form-data names, which is empty if it names none.
/// Nothing for any other type.
std::optional<std::string> form_boundary(std::string_view content_type);

/// Parses multipart/form-data (RFC 7578) in pieces of any size, and in flat memory.
class MultipartParser {
 public:
  /// Is told of each part as it begins, and returns where its bytes go. A plain field has no file
  /// name.
  using PartOpener =
      std::function<Result<ByteSink>(const std::string& field, const std::string& file_name)>;

  MultipartParser(const std::string& boundary, PartOpener open)
      : delimiter_("\r\n--" + boundary), open_(std::move(open)) {}

  /// Must not be called again after a failure.
  Status take(std::string_view bytes);
  /// Fails unless the closing boundary has come.
  Status finish() const;

 private:
  enum class State { content, headers, ended };

  /// Both consume the start of `rest`, and return false where they need more bytes.
  Result<bool> read_content(std::string_view& rest);
  Result<bool> read_headers(std::string_view& rest);
  Status skip(size_t count);

  std::string delimiter_;
  PartOpener open_;
  State state_ = State::content;
  ByteSink part_;              // Empty before the first part.
  std::string held_ = "\r\n";  // So that a boundary at the very start is found like any other.
  size_t skipped_ = 0;
};

}  // namespace weir::http
