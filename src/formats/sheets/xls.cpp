// The records of Excel 5 to 2003 (BIFF5 and BIFF8, in [MS-XLS]), as far as they hold values.

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <deque>
#include <map>
#include <span>

#include "base/encoding.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/archives/archive.h"
#include "formats/sheets/compound_file.h"
#include "formats/sheets/number_format.h"
#include "formats/sheets/workbook.h"

namespace weir::formats {
namespace {

constexpr int64_t largest_xls = int64_t{512} << 20;

enum class RecordType : uint16_t {
  formula = 0x06,
  end = 0x0A,
  date_system = 0x22,
  password = 0x2F,
  continuation = 0x3C,
  code_page = 0x42,
  sheet = 0x85,
  short_numbers = 0xBD,
  rich_text = 0xD6,
  style = 0xE0,
  merged_cells = 0xE5,
  shared_strings = 0xFC,
  shared_text = 0xFD,
  calculation_id = 0x1C1,
  number = 0x203,
  text = 0x204,
  boolean_or_error = 0x205,
  formula_text = 0x207,
  short_number = 0x27E,
  number_format = 0x41E,
  begin = 0x809,
};

/// Steps through records, and takes values off the current one and those that continue it. After
/// any fault it stays `is_damaged`, and yields zeros.
class BiffReader {
 public:
  explicit BiffReader(std::string_view stream) : later_(stream) {}

  RecordType type = RecordType::begin;
  bool is_damaged = false;

  /// False after a fault, which running out of records is.
  bool next() {
    uint16_t size = 0;
    is_damaged = is_damaged || later_.size() < 4;
    if (is_damaged) return false;
    std::memcpy(&type, later_.begin(), 2);
    std::memcpy(&size, &later_[2], 2);
    rest_ = later_.substr(4, size);
    later_.remove_prefix(4 + rest_.size());
    is_damaged = rest_.size() < size;
    return !is_damaged;
  }

  /// In this record, without its continuations.
  size_t left() const { return rest_.size(); }
  bool has_more() const {
    return !rest_.empty() || later_.starts_with(std::string_view("\x3C\0", 2));
  }

  std::string bytes(size_t size) {
    std::string out;
    while (out.size() < size && (!rest_.empty() || go_on())) {
      const std::string_view piece = rest_.substr(0, size - out.size());
      out += piece;
      rest_.remove_prefix(piece.size());
    }
    return out;
  }

  template <class T>
  T take() {
    T value{};
    const std::string raw = bytes(sizeof value);
    if (!is_damaged) std::memcpy(&value, raw.data(), sizeof value);
    return value;
  }

  /// BIFF8's text: UTF-16, whose high bytes are left out of each piece in which all are zero.
  std::string unicode(size_t length) {
    const auto flags = take<uint8_t>();
    const size_t runs = (flags & 8) != 0 ? take<uint16_t>() : 0;
    const size_t phonetic_bytes = (flags & 4) != 0 ? take<uint32_t>() : 0;
    std::u32string points;
    for (bool is_wide = (flags & 1) != 0; length > 0 && !is_damaged; --length) {
      if (rest_.empty() && go_on()) is_wide = (take<uint8_t>() & 1) != 0;
      const char32_t unit = is_wide ? take<uint16_t>() : take<uint8_t>();
      if (unit >> 10 == 0x37 && !points.empty() && points.back() >> 10 == 0x36) {
        points.back() = 0x10000 + ((points.back() & 0x3FF) << 10) + (unit & 0x3FF);
      } else {
        points += unit;
      }
    }
    std::ranges::replace_if(points, [](char32_t point) { return point >> 11 == 0x1B; }, U'\uFFFD');
    bytes(runs * 4 + phonetic_bytes);
    return to_utf8(points);
  }

 private:
  bool go_on() {
    const RecordType own = type;
    is_damaged = !next() || type != RecordType::continuation;
    type = own;
    if (is_damaged) rest_ = {};
    return !is_damaged;
  }

  std::string_view rest_;
  std::string_view later_;
};

/// What the records before the sheets say of them all.
struct XlsGlobals {
  bool has_unicode = true;  // Otherwise BIFF5, whose text is in `code_page`.
  Result<Decoder> code_page = Decoder::open("CP1252");
  DateSystem date_system = DateSystem::from_1900;
  std::vector<NumberFormat> styles;
  std::vector<std::string> strings;
  bool was_calculated = false;

  std::string text(BiffReader& in, size_t length) const {
    if (has_unicode) return in.unicode(length);
    const std::string raw = in.bytes(length);
    std::string decoded;
    if (!code_page || code_page->decode(raw, decoded).value_or(0) != raw.size())
      in.is_damaged = true;
    return decoded;
  }
};

/// Gathers a sheet's cells, which the file need not have in order.
class XlsCells {
 public:
  XlsCells(const XlsGlobals& globals, BiffReader& in, SheetWriter& out)
      : globals_(globals), in_(in), out_(out) {}

  void add_record() {
    using enum RecordType;
    if (in_.type == merged_cells) add_merged();
    if (in_.type == formula_text && std::exchange(awaits_text_, false))
      add(globals_.text(in_, in_.take<uint16_t>()), Form::string);
    if (!std::ranges::contains(std::array{formula, short_numbers, rich_text, shared_text, number,
                                          text, boolean_or_error, short_number},
                               in_.type))
      return;
    if (std::exchange(awaits_text_, false)) out_.note_uncomputed(row_, column_);
    row_ = in_.take<uint16_t>() + 1U;
    column_ = in_.take<uint16_t>();
    add_value(in_.take<uint16_t>());
  }

  Status finish() {
    if (awaits_text_) out_.note_uncomputed(row_, column_);
    // Libraries that compute nothing store the empty text as every formula's result.
    if (!globals_.was_calculated && !any_result_) {
      for (const auto& [row, column] : empty_results_) out_.note_uncomputed(row, column);
    }
    std::ranges::stable_sort(cells_, {}, &Placed::place);
    for (size_t i = 0; i < cells_.size() && !out_.is_full(); ++i) {
      const auto& [place, text, form] = cells_[i];
      const Place next = i + 1 < cells_.size() ? cells_[i + 1].place : Place();
      if (next != place) WEIR_TRY(out_.add_cell(place.first, place.second, text, form));
      if (next.first != place.first) WEIR_TRY(out_.end_row(place.first));
    }
    return {};
  }

 private:
  using Place = std::pair<uint32_t, uint16_t>;  // The row from 1, and the column from 0.
  struct Placed {
    Place place;
    std::string_view text;
    Form form;
  };

  void add_value(uint16_t style) {
    switch (in_.type) {
      case RecordType::number: add_number(in_.take<double>(), style); break;
      case RecordType::short_number: add_short_number(style); break;
      case RecordType::short_numbers:
        // The last two bytes repeat the last column.
        for (add_short_number(style); in_.left() > 2 && !in_.is_damaged;) {
          ++column_;
          add_short_number(in_.take<uint16_t>());
        }
        break;
      case RecordType::shared_text: {
        const auto index = in_.take<uint32_t>();
        in_.is_damaged = in_.is_damaged || index >= globals_.strings.size();
        if (!in_.is_damaged)
          cells_.push_back({{row_, column_}, globals_.strings[index], Form::string});
        break;
      }
      case RecordType::boolean_or_error: {
        const auto value = in_.take<uint8_t>();
        add_boolean_or_error(value, in_.take<uint8_t>() != 0);
        break;
      }
      case RecordType::formula: add_result(in_.take<uint64_t>(), style); break;
      default: add(globals_.text(in_, in_.take<uint16_t>()), Form::string);
    }
  }

  void add(std::string text, Form form) {
    cells_.push_back({{row_, column_}, texts_.emplace_back(std::move(text)), form});
  }

  void add_number(double value, uint16_t style) {
    const NumberFormat format =
        style < globals_.styles.size() ? globals_.styles[style] : NumberFormat{};
    std::array<char, 32> digits{};
    const bool is_whole = std::abs(value) < 1e15 && value == std::trunc(value);
    const auto written =
        is_whole ? std::to_chars(digits.begin(), digits.end(), static_cast<int64_t>(value))
                 : std::to_chars(digits.begin(), digits.end(), value);
    add(format.text_of({digits.begin(), written.ptr}, globals_.date_system),
        format.is_text ? Form::string : Form::exact);
  }

  /// An integer of 30 bits or the top of a double, and perhaps in hundredths.
  void add_short_number(uint16_t style) {
    const auto bits = in_.take<uint32_t>();
    const double value = (bits & 2) != 0 ? static_cast<int32_t>(bits) >> 2
                                         : std::bit_cast<double>(uint64_t{bits & ~3U} << 32);
    add_number((bits & 1) != 0 ? value / 100 : value, style);
  }

  void add_boolean_or_error(uint8_t value, bool is_error) {
    static const std::map<uint8_t, const char*> errors = {
        {0x00, "#NULL!"}, {0x07, "#DIV/0!"}, {0x0F, "#VALUE!"}, {0x17, "#REF!"},
        {0x1D, "#NAME?"}, {0x24, "#NUM!"},   {0x2A, "#N/A"}};
    if (is_error) {
      add(errors.contains(value) ? errors.at(value) : "#ERROR!", Form::exact);
    } else {
      add(value != 0 ? "true" : "false", Form::exact);
    }
  }

  /// A formula's stored result is a double, unless its top bits are all set.
  void add_result(uint64_t bits, uint16_t style) {
    const auto kind = static_cast<uint8_t>(bits);
    if (bits >> 48 != 0xFFFF) {
      add_number(std::bit_cast<double>(bits), style);
    } else if (kind == 0) {
      awaits_text_ = true;
    } else if (kind < 3) {
      add_boolean_or_error(static_cast<uint8_t>(bits >> 16), kind == 2);
    } else {
      empty_results_.emplace_back(row_, column_);
      return;
    }
    any_result_ = true;
  }

  void add_merged() {
    for (auto count = in_.take<uint16_t>(); count > 0 && !in_.is_damaged; --count) {
      const auto [top, bottom, left, right] = in_.take<std::array<uint16_t, 4>>();
      out_.note_merged(top + 1U,
                       fmt("{}:{}", cell_name(top + 1U, left), cell_name(bottom + 1U, right)));
    }
  }

  const XlsGlobals& globals_;
  BiffReader& in_;
  SheetWriter& out_;
  std::vector<Placed> cells_;
  std::deque<std::string> texts_;
  uint32_t row_ = 0;
  uint16_t column_ = 0;
  bool awaits_text_ = false;  // Which follows the formula in a record of its own.
  bool any_result_ = false;
  std::vector<Place> empty_results_;
};

class XlsWorkbook final : public Workbook {
 public:
  XlsWorkbook(InputFile input, std::string stream)
      : input_(std::move(input)), stream_(std::move(stream)) {}

  Status open() {
    BiffReader in(stream_);
    const uint16_t version = in.next() && in.type == RecordType::begin ? in.take<uint16_t>() : 0;
    if (version != 0x500 && version != 0x600) {
      return fail(ErrorKind::unsupported,
                  fmt("{} is not a workbook of Excel 5 or later", input_.name),
                  "Save it as xlsx or CSV.");
    }
    globals_.has_unicode = version == 0x600;
    while (in.next() && in.type != RecordType::end) {
      if (in.type == RecordType::password) return has_password(input_);
      add_global(in);
    }
    if (in.is_damaged)
      return damaged(input_, "its list of sheets, styles and texts cannot be read");
    return {};
  }

  Status read(const Sheet& sheet, SheetWriter& out) const override {
    BiffReader in(std::string_view(stream_).substr(std::min(starts_[sheet.index], stream_.size())));
    in.is_damaged = !in.next() || in.type != RecordType::begin;
    XlsCells cells(globals_, in, out);
    // A chart in the sheet has records of the same types, between a begin and an end of its own.
    for (int depth = 1; depth > 0 && in.next();) {
      depth += (in.type == RecordType::begin ? 1 : 0) - (in.type == RecordType::end ? 1 : 0);
      if (depth == 1) cells.add_record();
    }
    if (in.is_damaged)
      return damaged(input_, fmt("the cells of sheet {} cannot be read", printable(sheet.name)));
    return cells.finish();
  }

 private:
  void add_global(BiffReader& in) {
    switch (in.type) {
      case RecordType::calculation_id: globals_.was_calculated = true; break;
      case RecordType::date_system:
        if (in.take<uint16_t>() == 1) globals_.date_system = DateSystem::from_1904;
        break;
      case RecordType::code_page: {
        const auto page = in.take<uint16_t>();
        const bool is_mac = page == 10'000 || page == 32'768;
        globals_.code_page =
            Decoder::open(is_mac ? "MACINTOSH" : fmt("CP{}", page == 32'769 ? 1252 : page));
        break;
      }
      case RecordType::number_format: {
        const auto id = in.take<uint16_t>();
        const size_t length = globals_.has_unicode ? in.take<uint16_t>() : in.take<uint8_t>();
        formats_[id] = NumberFormat::parse(globals_.text(in, length));
        break;
      }
      case RecordType::style: {
        const auto [font, id] = in.take<std::array<uint16_t, 2>>();
        globals_.styles.push_back(formats_.contains(id) ? formats_[id]
                                                        : NumberFormat::built_in(id));
        break;
      }
      case RecordType::shared_strings:
        in.take<uint64_t>();  // Their counts, which some writers get wrong.
        while (in.has_more() && !in.is_damaged)
          globals_.strings.push_back(in.unicode(in.take<uint16_t>()));
        break;
      case RecordType::sheet: add_sheet(in); break;
      default: break;
    }
  }

  void add_sheet(BiffReader& in) {
    const auto start = in.take<uint32_t>();
    const auto [visibility, kind, length] = in.take<std::array<uint8_t, 3>>();
    std::string name = globals_.text(in, length);
    if (kind != 0) return;  // A chart or a macro.
    sheets.push_back({std::move(name), sheets.size(), (visibility & 3) != 0});
    starts_.push_back(start);
  }

  InputFile input_;
  std::string stream_;
  XlsGlobals globals_;
  std::map<uint16_t, NumberFormat> formats_;
  std::vector<size_t> starts_;  // By sheet.
};

}  // namespace

Result<std::unique_ptr<Workbook>> open_xls(const InputFile& input) {
  if (input.size > largest_xls) {
    return fail(ErrorKind::unsupported, fmt("{} is over 512 MiB, the limit for xls", input.name),
                "Save it as xlsx or CSV.");
  }
  const std::string file = WEIR_TRY(read_slice(input, 0, input.size));
  for (const char* name : {"Workbook", "Book"}) {
    auto stream = WEIR_TRY(read_stream(input, file, name));
    if (!stream) continue;
    auto workbook = std::make_unique<XlsWorkbook>(input, *std::move(stream));
    WEIR_TRY(workbook->open());
    return workbook;
  }
  // An xlsx file with a password is wrapped in the older container.
  if (WEIR_TRY(read_stream(input, file, "EncryptionInfo"))) return has_password(input);
  return fail(ErrorKind::unsupported,
              fmt("{} is an office document, but not a workbook", input.name),
              "Save it as xlsx or CSV.");
}

}  // namespace weir::formats
