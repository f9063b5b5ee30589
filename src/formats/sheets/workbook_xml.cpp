#include "formats/sheets/workbook_xml.h"

#include <expat.h>

#include <charconv>

#include "base/text.h"
#include "base/unicode.h"
#include "formats/archives/archive.h"
#include "formats/limits.h"

namespace weir::formats {
namespace {

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

class XmlStream {
 public:
  XmlStream(const InputFile& workbook, XmlHandler& handler)
      : workbook_(workbook), handler_(handler), parser_(XML_ParserCreate(nullptr), XML_ParserFree) {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), on_open, on_close);
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
      static_cast<XmlStream*>(self)->text_.append(text, static_cast<size_t>(size));
    });
    // Only a document type can declare entities, and no spreadsheet writes one.
    XML_SetStartDoctypeDeclHandler(
        parser_.get(), [](void* self, const char*, const char*, const char*, int) {
          auto& stream = *static_cast<XmlStream*>(self);
          stream.follow(damaged(stream.workbook_, "its XML declares a document type"));
        });
  }

  Status feed(std::string_view piece, bool is_last) {
    since_tag_ += piece.size();
    if (since_tag_ > longest_record) return damaged(workbook_, "a cell is longer than 64 MiB");
    const auto parsed =
        XML_Parse(parser_.get(), piece.begin(), static_cast<int>(piece.size()), is_last);
    if (parsed == XML_STATUS_OK || !status_ || handler_.is_done) return status_;
    return damaged(workbook_, XML_ErrorString(XML_GetErrorCode(parser_.get())));
  }

 private:
  static void on_open(void* self, const char* name, const char** attributes) {
    auto& stream = *static_cast<XmlStream*>(self);
    stream.follow(stream.open(local_name(name), XmlAttributes(attributes)));
  }

  static void on_close(void* self, const char* name) {
    auto& stream = *static_cast<XmlStream*>(self);
    --stream.depth_;
    if (stream.status_ && !stream.handler_.is_done) stream.follow(stream.close(local_name(name)));
  }

  Status open(std::string_view name, const XmlAttributes& attributes) {
    if (++depth_ > deepest_nesting) return damaged(workbook_, "its XML is nested too deeply");
    if (!text_.empty()) WEIR_TRY(handler_.add_text(text_));
    return handler_.open(name, attributes);
  }

  Status close(std::string_view name) {
    if (!text_.empty()) WEIR_TRY(handler_.add_text(text_));
    return handler_.close(name, text_);
  }

  void follow(Status status) {
    text_.clear();
    since_tag_ = 0;
    status_ = std::move(status);
    if (!status_ || handler_.is_done) XML_StopParser(parser_.get(), XML_FALSE);
  }

  const InputFile& workbook_;
  XmlHandler& handler_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_;
  Status status_;
  std::string text_;
  size_t since_tag_ = 0;
  int depth_ = 0;
};

}  // namespace

std::string_view XmlAttributes::operator[](std::string_view name) const {
  for (const char** pair = pairs_; *pair != nullptr; pair += 2) {
    if (local_name(*pair) == name) return pair[1];
  }
  return {};
}

Result<bool> read_part(const InputFile& workbook, const std::string& part,
                       ReadContext& read_context, XmlHandler& handler) {
  Archive archive = WEIR_TRY(Archive::open(workbook, read_context));
  while (const auto name = WEIR_TRY(archive.next())) {
    if (!equal_ignoring_case(*name, part)) continue;
    XmlStream stream(workbook, handler);
    const Status read = archive.read([&](std::string_view piece) -> Status {
      WEIR_TRY(stream.feed(piece, false));
      return handler.is_done ? fail(ErrorKind::cancelled, "read enough") : Status();
    });
    if (!handler.is_done) WEIR_TRY(read.and_then([&] { return stream.feed({}, true); }));
    return true;
  }
  return false;
}

void append_unescaped(std::string_view text, std::string& out) {
  for (size_t at = text.find("_x"); at != std::string_view::npos; at = text.find("_x")) {
    const std::string_view rest = text.substr(at);
    uint16_t code = 0;
    const bool is_escape = rest.size() >= 7 && rest[6] == '_' &&
                           std::from_chars(&rest[2], &rest[6], code, 16).ptr == &rest[6] &&
                           (code < 0xD800 || code > 0xDFFF);
    out += text.substr(0, at);
    out += is_escape ? to_utf8(std::u32string(1, code)) : "_x";
    text = rest.substr(is_escape ? 7 : 2);
  }
  out += text;
}

}  // namespace weir::formats
