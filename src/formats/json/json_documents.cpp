#include "formats/json/json_documents.h"

#include "base/json_nesting.h"
#include "base/json_reader.h"
#include "base/text.h"
#include "base/wording.h"
#include "formats/text/text_file.h"

namespace weir::formats {
namespace {

bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

class Separator {
 public:
  explicit Separator(std::optional<std::string> records) : records_(std::move(records)) {}

  Status pass(char c, std::string& out) {
    // People add lines that start with # or //.
    const bool ends_line = c == '\n' || c == '\r';
    in_comment_ = !ends_line && (in_comment_ || (at_line_start_ && (c == '#' || c == '/')));
    at_line_start_ = !nesting_.in_string && (ends_line || (at_line_start_ && is_json_space(c)));
    line_ += c == '\n' ? 1 : 0;
    if (in_comment_) return {};
    const bool is_plain = !nesting_.in_string;
    const int64_t depth = nesting_.depth;
    nesting_.pass(c);
    if (is_plain && is_json_space(c)) {
      out += c;
    } else if (c == document_separator) {  // RFC 7464 starts each document with one.
      if (depth > 0) return fail(ErrorKind::bad_data, "the JSON holds a control character", fix);
    } else if (list_depth_ > 0) {
      if (records_ && list_depth_ == 1 && depth == 2 && follows_key(c, is_plain) && c == '[') {
        return fail(ErrorKind::bad_data,
                    fmt("the lists under the key {} are inside the items of an array",
                        in_quotes(*records_)),
                    "To load their rows, unwrap the array, as with jq -c '.[]'. To load its items "
                    "as rows, leave out --records.");
      }
      return pass_in_list(c, is_plain && depth == list_depth_, out);
    } else if (depth == 0) {
      return pass_between_documents(c, out);
    } else if (records_) {
      look_for_records(c, is_plain, depth);
    } else {
      out += c;
      if (nesting_.depth == 0) out += document_separator;
    }
    return {};
  }

  Status finish(const std::string& name) const {
    if (nesting_.depth != 0) {
      return fail(ErrorKind::bad_data, fmt("{} ends before its JSON is closed", name),
                  "Check that the file is complete, and that no quote or bracket is left open.");
    }
    if (!records_ || (found_list_ && !line_without_list_)) return {};
    const std::string lacks = fmt("{} has no list under the key {}", name, in_quotes(*records_));
    if (!found_list_) {
      return fail(ErrorKind::bad_data, lacks,
                  "Name a key of its outermost object with --records, or leave that out.");
    }
    return fail(ErrorKind::bad_data, fmt("{} in the object on line {}", lacks, *line_without_list_),
                "Rows may be missing there. Fetch that part again, or remove it.");
  }

 private:
  static constexpr const char* fix = "Correct it. Weir reads JSON Lines, or an array of objects.";

  Status pass_in_list(char c, bool is_outermost, std::string& out) {
    if (!is_outermost || (c != ',' && c != ']' && c != '}')) {
      out += c;
      has_item_ = true;
      return {};
    }
    if (c == '}' || (c == ',' && !has_item_))
      return fail(ErrorKind::bad_data, fmt("the JSON has a stray \"{}\"", c), fix);
    if (std::exchange(has_item_, false)) out += document_separator;
    if (c == ']') list_depth_ = 0;
    return {};
  }

  Status pass_between_documents(char c, std::string& out) {
    if (c == '[') {
      list_depth_ = 1;
      found_list_ = true;
    } else if (c == '{') {
      if (!records_) out += c;
      object_line_ = line_;
      has_list_ = false;
    } else if (c != ',' && c != '\x1A') {  // Old DOS's end mark.
      return fail(ErrorKind::bad_data,
                  fmt("the JSON has {} outside any object", in_quotes({&c, 1})), fix);
    }
    return {};
  }

  void look_for_records(char c, bool is_plain, int64_t depth) {
    if (depth != 1) return;
    if (follows_key(c, is_plain)) {
      has_list_ = true;
      found_list_ = true;
      if (c == '[') list_depth_ = 2;
    } else if (nesting_.depth == 0 && !has_list_ && !line_without_list_) {
      line_without_list_ = object_line_;
    }
  }

  /// Given each character of an object's own level: whether it starts a list, or a null, under the
  /// key of the records.
  bool follows_key(char c, bool is_plain) {
    constexpr size_t longest_escape = 6;
    if (is_plain && c == '"') {
      last_string_.clear();
    } else if (nesting_.in_string && last_string_.size() <= longest_escape * records_->size()) {
      last_string_ += c;
    }
    if (!is_plain || (c != '[' && c != 'n')) return false;
    if (!last_string_.contains('\\')) return last_string_ == *records_;
    const auto key = JsonReader::parse(fmt("\"{}\"", last_string_));
    return key && key->text() == *records_;
  }

  std::optional<std::string> records_;
  JsonNesting nesting_;
  int64_t list_depth_ = 0;  // Of the items of the array of rows, while inside it.
  bool at_line_start_ = true;
  bool in_comment_ = false;
  bool has_item_ = false;
  bool found_list_ = false;
  bool has_list_ = false;  // Of the object that began on `object_line_`.
  int64_t line_ = 1;
  int64_t object_line_ = 1;
  std::optional<int64_t> line_without_list_;
  std::string last_string_;
};

}  // namespace

bool starts_with_object_line(std::string_view start) {
  start = trim(start);
  const std::string_view line = trim(start.substr(0, start.find('\n')));
  if (!line.starts_with('{')) return false;
  JsonNesting nesting;
  for (size_t i = 0; i < line.size(); ++i) {
    nesting.pass(line[i]);
    if (nesting.depth == 0) return i + 1 == line.size();
  }
  // The first line may be a bad one, and the second then shows what the file is.
  return !std::string_view("[,:").contains(line.back()) &&
         start.substr(std::min(start.find('\n'), start.size())).starts_with("\n{");
}

Result<InputFile> separated(const InputFile& input, int64_t begin,
                            const std::optional<std::string>& records, ReadContext& read_context) {
  Separator separator(records);
  InputFile copy = WEIR_TRY(rewritten(
      input, begin, read_context, [&](std::string_view piece, std::string& out) -> Result<size_t> {
        for (const char c : piece) WEIR_TRY(separator.pass(c, out));
        return piece.size();
      }));
  WEIR_TRY(separator.finish(input.name));
  return copy;
}

}  // namespace weir::formats
