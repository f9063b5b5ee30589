// Excel's zipped XML, which streams through in flat memory.

#include <algorithm>
#include <map>
#include <optional>

#include "base/text.h"
#include "formats/archives/archive.h"
#include "formats/limits.h"
#include "formats/sheets/number_format.h"
#include "formats/sheets/workbook.h"
#include "formats/sheets/workbook_xml.h"

namespace weir::formats {
namespace {

/// What the file says about its sheets.
struct XlsxIndex {
  std::vector<Sheet> sheets;
  std::vector<std::string> sheet_parts;
  DateSystem date_system = DateSystem::from_1900;
  std::vector<NumberFormat> styles;
  std::string strings_part;
};

/// Follows the three small parts that describe a workbook, the relationships first.
class WorkbookReader final : public XmlHandler {
 public:
  explicit WorkbookReader(const InputFile& input) : input_(input) {}

  XlsxIndex workbook;
  std::string styles_part;

  Status open(std::string_view name, const XmlAttributes& attributes) override {
    if (++elements_ > 5'000'000) return damaged(input_, "it has too many sheets or styles");
    const int64_t format_id = parse_integer(attributes["numFmtId"]).value_or(0);
    if (name == "Relationship") {
      add_relationship(attributes);
    } else if (name == "workbookPr" && !attributes["date1904"].empty()) {
      if (attributes["date1904"] == "1" || attributes["date1904"] == "true")
        workbook.date_system = DateSystem::from_1904;
    } else if (name == "sheet") {
      const std::string_view state = attributes["state"];
      workbook.sheets.push_back({std::string(attributes["name"]), workbook.sheets.size(),
                                 !state.empty() && state != "visible"});
      workbook.sheet_parts.push_back(parts_[std::string(attributes["id"])]);
    } else if (name == "numFmt") {
      formats_.emplace(format_id, NumberFormat::parse(attributes["formatCode"]));
    } else if (name == "cellXfs") {
      in_cell_styles_ = true;
    } else if (name == "xf" && in_cell_styles_) {
      workbook.styles.push_back(formats_.contains(format_id) ? formats_[format_id]
                                                             : NumberFormat::built_in(format_id));
    }
    return {};
  }

  Status close(std::string_view name, std::string_view) override {
    if (name == "cellXfs") in_cell_styles_ = false;
    return {};
  }

 private:
  void add_relationship(const XmlAttributes& attributes) {
    const std::string_view target = attributes["Target"];
    const std::string part =
        target.starts_with('/') ? std::string(target.substr(1)) : fmt("xl/{}", target);
    parts_[std::string(attributes["Id"])] = part;
    if (attributes["Type"].ends_with("/styles")) styles_part = part;
    if (attributes["Type"].ends_with("/sharedStrings")) workbook.strings_part = part;
  }

  const InputFile& input_;
  std::map<std::string, std::string> parts_;  // By the id of their relationship.
  std::map<int64_t, NumberFormat> formats_;
  bool in_cell_styles_ = false;
  int64_t elements_ = 0;
};

Result<XlsxIndex> read_xlsx_index(const InputFile& input, ReadContext& read_context) {
  WorkbookReader reader(input);
  for (const char* part : {"xl/_rels/workbook.xml.rels", "xl/workbook.xml"})
    WEIR_TRY(read_part(input, part, read_context, reader));
  // Without the styles, dates would pass for numbers.
  if (const std::string part = reader.styles_part;
      !part.empty() && !WEIR_TRY(read_part(input, part, read_context, reader)))
    return damaged(input, "it lacks its styles");
  return std::move(reader.workbook);
}

/// The texts that cells refer to by number. All but the first few megabytes stay on disk.
class SharedStrings {
 public:
  static Result<SharedStrings> read(const InputFile& input, const std::string& part,
                                    ReadContext& read_context);

  /// Nothing for a number that has no text.
  Result<std::optional<std::string>> at(int64_t index) const;

 private:
  class Reader;

  std::string first_bytes_;
  std::optional<File> later_bytes_;
  std::vector<int64_t> starts_ = {0};
};

class SharedStrings::Reader final : public XmlHandler {
 public:
  Reader(const InputFile& input, SharedStrings& strings) : input_(input), strings_(strings) {}

  Status open(std::string_view name, const XmlAttributes&) override {
    if (name == "rPh") in_reading_aid_ = true;
    return {};
  }

  Status close(std::string_view name, std::string_view text) override {
    if (name == "rPh") in_reading_aid_ = false;
    if (name == "t" && !in_reading_aid_) append_unescaped(text, text_);
    if (text_.size() > longest_record || strings_.starts_.size() > 30'000'000)
      return damaged(input_, "it has more text than a workbook can");
    if (name != "si") return {};
    const bool is_early = strings_.starts_.back() < int64_t{32} << 20;
    strings_.starts_.push_back(strings_.starts_.back() + std::ssize(text_));
    if (!is_early) return strings_.later_bytes_->write(std::exchange(text_, {}));
    strings_.first_bytes_ += std::exchange(text_, {});
    return {};
  }

 private:
  const InputFile& input_;
  SharedStrings& strings_;
  std::string text_;
  bool in_reading_aid_ = false;  // Japanese text carries its pronunciation.
};

Result<SharedStrings> SharedStrings::read(const InputFile& input, const std::string& part,
                                          ReadContext& read_context) {
  SharedStrings strings;
  const std::string path = read_context.scratch.new_path(".strings");
  strings.later_bytes_ = WEIR_TRY(File::create(path));
  Reader reader(input, strings);
  if (!part.empty()) WEIR_TRY(read_part(input, part, read_context, reader));
  strings.later_bytes_ = WEIR_TRY(File::open(path));
  return strings;
}

Result<std::optional<std::string>> SharedStrings::at(int64_t index) const {
  if (index < 0 || index >= std::ssize(starts_) - 1) return std::nullopt;
  const int64_t start = starts_[static_cast<size_t>(index)];
  const auto size = static_cast<size_t>(starts_[static_cast<size_t>(index) + 1] - start);
  if (start < std::ssize(first_bytes_))
    return first_bytes_.substr(static_cast<size_t>(start), size);
  return WEIR_TRY(later_bytes_->read_range(start - std::ssize(first_bytes_), size));
}

/// Takes the letters off a reference such as "AB12", and returns their column, from 0.
size_t take_column(std::string_view& reference) {
  size_t column = 0;
  for (; !reference.empty() && is_ascii_letter(reference[0]); reference.remove_prefix(1))
    column = std::min(column * 26 + (reference[0] & 0x1F), widest_sheet + 1);
  return column - 1;
}

class XlsxCells final : public XmlHandler {
 public:
  XlsxCells(const InputFile& input, const XlsxIndex& index, const SharedStrings& strings,
            SheetWriter& out)
      : input_(input), index_(index), strings_(strings), out_(out) {}

  Status open(std::string_view name, const XmlAttributes& attributes) override {
    if (name == "c") {
      std::string_view reference = attributes["r"];
      column_ = reference.empty() ? column_ + 1 : take_column(reference);
      type_ = attributes["t"];
      style_ = static_cast<size_t>(parse_integer(attributes["s"]).value_or(0));
      value_.clear();
      has_formula_ = false;
    } else if (name == "row") {
      row_ = static_cast<uint32_t>(parse_integer(attributes["r"]).value_or(row_ + 1));
      column_ = SIZE_MAX;
    } else if (name == "rPh") {
      in_reading_aid_ = true;
    } else if (name == "mergeCell") {
      std::string_view rest = attributes["ref"];
      take_column(rest);
      const int64_t row = parse_integer(rest.substr(0, rest.find(':'))).value_or(0);
      out_.note_merged(static_cast<uint32_t>(row), attributes["ref"]);
    }
    return {};
  }

  Status close(std::string_view name, std::string_view text) override {
    if (name == "v" || (name == "t" && !in_reading_aid_)) append_unescaped(text, value_);
    if (name == "f") has_formula_ = true;
    if (name == "rPh") in_reading_aid_ = false;
    if (value_.size() > longest_record)
      return damaged(input_, fmt("row {} is longer than 64 MiB", row_));
    if (name == "c") return end_cell();
    if (name == "row") WEIR_TRY(out_.end_row(row_));
    is_done = out_.is_full();
    return {};
  }

 private:
  Status end_cell() {
    if (value_.empty() && has_formula_ && type_ != "str") out_.note_uncomputed(row_, column_);
    if (value_.empty()) return {};
    const bool is_number = type_.empty() || type_ == "n";
    const NumberFormat style =
        style_ < index_.styles.size() ? index_.styles[style_] : NumberFormat{};
    const bool is_text = is_number ? style.is_text : type_ != "b" && type_ != "e" && type_ != "d";
    if (type_ == "s") {
      const auto text = WEIR_TRY(strings_.at(parse_integer(trim(value_)).value_or(-1)));
      if (!text) return damaged(input_, fmt("a cell in row {} has lost its text", row_));
      value_ = *text;
    } else if (type_ == "b") {
      value_ = value_ == "0" || value_ == "false" ? "false" : "true";
    } else if (is_number) {
      value_ = style.text_of(trim(value_), index_.date_system);
    }
    return out_.add_cell(row_, column_, value_, is_text ? Form::string : Form::exact);
  }

  const InputFile& input_;
  const XlsxIndex& index_;
  const SharedStrings& strings_;
  SheetWriter& out_;
  uint32_t row_ = 0;
  size_t column_ = 0;
  std::string type_;
  size_t style_ = 0;
  std::string value_;
  bool has_formula_ = false;
  bool in_reading_aid_ = false;
};

class XlsxWorkbook final : public Workbook {
 public:
  XlsxWorkbook(InputFile input, XlsxIndex index, SharedStrings strings, ReadContext& read_context)
      : input_(std::move(input)),
        index_(std::move(index)),
        strings_(std::move(strings)),
        read_context_(read_context) {
    sheets = index_.sheets;
  }

  Status read(const Sheet& sheet, SheetWriter& out) const override {
    XlsxCells cells(input_, index_, strings_, out);
    if (WEIR_TRY(read_part(input_, index_.sheet_parts[sheet.index], read_context_, cells)))
      return {};
    return damaged(input_, fmt("it lacks the cells of sheet {}", sheet.name));
  }

 private:
  InputFile input_;
  XlsxIndex index_;
  SharedStrings strings_;
  ReadContext& read_context_;
};

}  // namespace

Result<std::unique_ptr<Workbook>> open_xlsx(const InputFile& input, ReadContext& read_context) {
  XlsxIndex index = WEIR_TRY(read_xlsx_index(input, read_context));
  SharedStrings strings = WEIR_TRY(SharedStrings::read(input, index.strings_part, read_context));
  return std::make_unique<XlsxWorkbook>(input, std::move(index), std::move(strings), read_context);
}

}  // namespace weir::formats
