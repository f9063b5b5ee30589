#include "formats/excel/workbook.h"

#include <map>

#include "base/text.h"
#include "formats/archives/archive.h"
#include "formats/excel/workbook_xml.h"
#include "formats/limits.h"

namespace weir::formats {
namespace {

/// Follows the three small parts that describe a workbook, the relationships first.
class WorkbookReader final : public XmlHandler {
 public:
  explicit WorkbookReader(const InputFile& input) : input_(input) {}

  Workbook workbook;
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
      workbook.sheets.push_back({std::string(attributes["name"]),
                                 parts_[std::string(attributes["id"])],
                                 !state.empty() && state != "visible"});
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

}  // namespace

Result<Workbook> Workbook::read(const InputFile& input, ReadContext& read_context) {
  WorkbookReader reader(input);
  for (const char* part : {"xl/_rels/workbook.xml.rels", "xl/workbook.xml"})
    WEIR_TRY(read_part(input, part, read_context, reader));
  if (reader.workbook.sheets.empty()) return damaged(input, "it has no sheet");
  // Without the styles, dates would pass for numbers.
  if (const std::string part = reader.styles_part;
      !part.empty() && !WEIR_TRY(read_part(input, part, read_context, reader)))
    return damaged(input, "it lacks its styles");
  return std::move(reader.workbook);
}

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

}  // namespace weir::formats
