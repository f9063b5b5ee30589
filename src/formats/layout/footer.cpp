#include "formats/layout/footer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "base/wording.h"
#include "formats/limits.h"
#include "formats/typing/numbers.h"

namespace weir::formats {
namespace {

constexpr size_t most_footer_lines = 20;

constexpr std::string_view totals =
    "|total|totals|grand total|overall total|subtotal|sub total|sum|summe|gesamt|gesamtsumme|"
    "gesamtergebnis|insgesamt|totale|totaal|totalt|suma|somme|summa|razem|celkem|yhteensä|toplam|"
    "итого|всего|合計|合计|总计|합계|balance|saldo|solde|";
/// A statement ends in these, though its rows add up to them only from a balance of zero.
constexpr std::string_view balances =
    "|closing balance|ending balance|end balance|final balance|new balance|balance carried forward|"
    "endsaldo|schlusssaldo|neuer kontostand|kontostand|eindsaldo|solde final|saldo final|";
constexpr std::string_view statistics = "|average|avg|mean|median|count|min|max|minimum|maximum|";
constexpr std::string_view remarks =
    "|generated|exported|created|printed|downloaded|source|sources|note|notes|page|end of|eof|"
    "report|copyright|©|confidential|rows|records|row count|record count|trailer|quelle|erstellt|";

bool names_summary(std::string_view words) {
  return is_among(words, totals) || is_among(words, balances) || is_among(words, statistics);
}

bool starts_like_summary(std::string_view words) {
  return starts_with_one_of(words, totals) || starts_with_one_of(words, balances);
}

/// The first word of a line, which a total has for its label; empty where it has none.
std::string label_of(const Line& line) {
  const auto word = std::ranges::find(line.kinds, CellKind::word);
  return word == line.kinds.end() ? "" : words_of(line.cells[word - line.kinds.begin()]);
}

/// Whether a blank line sets the last line apart, in a file that has none between its rows.
bool is_set_apart(std::span<const Line> lines) {
  size_t first = lines.size() - 1;
  while (first > 0 && !lines[first].follows_gap && lines[first].filled <= 2 &&
         lines.size() - first < 5)
    --first;
  return lines[first].follows_gap &&
         (first < 2 || !lines[first - 1].follows_gap || lines[first - 1].is_ragged);
}

/// Whether the last line leaves a cell empty that no row above does.
bool lacks_usual_cell(std::span<const Line> lines) {
  const auto rows = lines.first(lines.size() - 1);
  for (size_t i = 0; i < rows.front().cells.size(); ++i) {
    const auto is_filled = [&](const Line& row) { return row.kind(i) != CellKind::blank; };
    if (!is_filled(lines.back()) && std::ranges::all_of(rows, is_filled)) return true;
  }
  return false;
}

/// Whether the last line, which starts with `words`, is a total or balance by its shape alone.
bool is_plain_summary(std::span<const Line> lines, std::string_view words, const Profile& rows) {
  const Line& line = lines.back();
  if (starts_with_one_of(words, balances) && lines.size() > 1 && lacks_usual_cell(lines))
    return true;
  const bool is_bare = line.filled == 1 && rows.is_typed(line.cells.size() - 1);
  // Max is a name too.
  return names_summary(words) && !is_among(words, statistics) &&
         (is_bare || line.is_ragged || is_set_apart(lines));
}

/// Whether the shape of the last line shows that it is no row. One that is merely short may have
/// been cut off, and stays to be refused.
bool ends_in_remark(std::span<const Line> lines) {
  const Line& line = lines.back();
  const Profile rows(lines.first(lines.size() - 1));
  const size_t column = line.first_filled();
  const std::string& first = line.cells[column];
  if (line.is_ragged && line.filled == 1 && first == "\\.") return true;  // Ends PostgreSQL's COPY.
  if (line.kinds[column] != CellKind::word) return false;
  const std::string words = words_of(first);
  const CellKind usual = rows.kind(column);
  const bool is_misplaced = usual == CellKind::number || usual == CellKind::date;
  if (is_misplaced && (starts_like_summary(words) || names_summary(words))) return true;
  if (is_plain_summary(lines, words, rows)) return true;
  if (!line.is_ragged && (line.filled > 2 || rows.fit(line).like > 0)) return false;
  const bool counts_rows = is_digit(words.empty() ? ' ' : words[0]) &&
                           (words.contains(" row") || words.contains(" record"));
  const bool is_worded =
      starts_like_summary(words) || starts_with_one_of(words, remarks) || counts_rows;
  const bool is_marked = first.starts_with('#') || first.starts_with('*') || first.contains(": ") ||
                         first.ends_with(':');
  if (line.is_ragged)
    return is_worded || is_marked || (is_set_apart(lines) && rows.fit(line).like == 0);
  if (is_misplaced) return is_worded || (line.filled == 1 && (is_marked || is_set_apart(lines)));
  return is_worded && line.filled == 1 &&
         (is_marked || (words.contains(' ') && is_set_apart(lines)));
}

/// A number under each decimal mark, as far as it is one.
std::array<std::optional<Numeral>, 2> readings_of(std::string_view text, Form form) {
  text = trim_value(text);
  const std::optional<Amount> amount = read_amount(text);
  if (amount) text = amount->number;
  return {read_numeral(text, DecimalMark::point),
          read_numeral(text, form == Form::exact ? DecimalMark::point : DecimalMark::comma)};
}

struct Sum {
  std::array<long double, 2> by_mark{};
  int64_t rows = 0;

  static Sum of(const Cell& cell) {
    const auto [point, comma] = readings_of(cell.text(), cell.form);
    const auto value_of = [](const std::optional<Numeral>& number) {
      return number ? to_double(number->plain).value_or(0) : 0;
    };
    return {{value_of(point), value_of(comma)}, point || comma ? 1 : 0};
  }

  void add(const Sum& other) {
    by_mark = {by_mark[0] + other.by_mark[0], by_mark[1] + other.by_mark[1]};
    rows += other.rows;
  }
};

/// By field.
struct Sums {
  std::vector<Sum> of_all;
  std::vector<Sum> without_subtotals;
};

/// The sums of the fields in which `line` has numbers, over the rows above `end`.
Result<Sums> sums_above(const Line& line, int64_t end, const TableFile& file) {
  const size_t fields = std::min(line.cells.size(), file.headers().size());
  Sums sums{std::vector<Sum>(fields), std::vector<Sum>(fields)};
  const auto word =
      static_cast<size_t>(std::ranges::find(line.kinds, CellKind::word) - line.kinds.begin());
  WEIR_TRY(file.read(file.data_begin(), end, [&](Block& block) {
    std::vector<bool> is_subtotal;
    for (const Cell& label : block.column(word < fields ? static_cast<int>(word) : 0)) {
      const std::string words = words_of(label.text());
      is_subtotal.push_back(starts_like_summary(words) || words.ends_with("total"));
    }
    for (size_t field = 0; field < fields; ++field) {
      if (line.kinds[field] != CellKind::number) continue;
      const std::span<const Cell> cells = block.column(static_cast<int>(field));
      for (size_t row = 0; row < cells.size(); ++row) {
        const Sum one = Sum::of(cells[row]);
        sums.of_all[field].add(one);
        if (!is_subtotal[row]) sums.without_subtotals[field].add(one);
      }
    }
    return Status();
  }));
  return sums;
}

/// How a line's numbers compare with the sums of their columns.
struct Tally {
  size_t numbers = 0;
  size_t equal = 0;     // But for rounding.
  size_t telling = 0;   // Equal, and with too many digits or rows for that to be chance.
  size_t as_large = 0;  // As a total would be, of these rows and more.
  int64_t rows = 0;

  void add(const std::string& cell, const Sum& sum) {
    bool is_equal = false;
    bool is_large = false;
    const auto readings = readings_of(cell, Form::written);
    for (size_t mark = 0; mark < 2; ++mark) {
      if (!readings.at(mark)) continue;
      const long double value = to_double(readings.at(mark)->plain).value_or(0);
      const long double wanted = sum.by_mark.at(mark);
      // Each row may have been rounded to the digits that the total has.
      const int scale = readings.at(mark)->size().written_scale;
      const long double rounding =
          scale == 0 ? 0 : std::pow(10.0L, -scale) * static_cast<long double>(sum.rows) / 2;
      const long double slack =
          std::min(rounding, std::abs(wanted) / 1000) + std::abs(wanted) * 1e-12L + 1e-9L;
      is_equal = is_equal || std::abs(value - wanted) <= slack;
      is_large = is_large || (sum.rows > 1 && std::abs(value) >= std::abs(wanted) * 0.9L);
    }
    ++numbers;
    equal += is_equal ? 1 : 0;
    telling +=
        is_equal && sum.rows > 1 && std::ranges::count_if(cell, is_digit) + sum.rows > 5 ? 1 : 0;
    as_large += is_large ? 1 : 0;
    rows = std::max(rows, sum.rows);
  }
};

Tally tally_of(const Line& line, const std::vector<Sum>& sums) {
  Tally tally;
  // A number in front is the row's own, such as its rank.
  for (size_t field = 1; field < sums.size(); ++field) {
    if (line.kinds[field] == CellKind::number) tally.add(line.cells[field], sums[field]);
  }
  return tally;
}

enum class Verdict { row, total, doubtful };

/// Judges a line that has the shape of a row.
Verdict judge(const Line& line, const std::vector<Sum>& sums) {
  const std::string label = label_of(line);
  const Tally tally = tally_of(line, sums);
  const bool all_add_up = tally.numbers > 0 && tally.equal == tally.numbers;
  if (names_summary(label) || starts_with_one_of(label, balances)) {
    if (tally.equal * 2 > tally.numbers || tally.telling > 0) return Verdict::total;
    const bool could_be = tally.equal + tally.as_large > 0 || starts_with_one_of(label, balances) ||
                          (label.contains(' ') && tally.numbers > 0);
    return could_be && line.kinds[0] != CellKind::number ? Verdict::doubtful : Verdict::row;
  }
  if (starts_like_summary(label))
    return tally.telling > 0 || (all_add_up && tally.rows > 1) ? Verdict::total : Verdict::row;
  if (!all_add_up || tally.telling == 0) return Verdict::row;
  if (label.empty()) return Verdict::total;
  return tally.telling > 1 && tally.rows > 2 ? Verdict::doubtful : Verdict::row;
}

/// Whether `line` is the total of the rows above `end`. Sets `refusal` where it may be one.
Result<bool> is_total(const Line& line, int64_t end, const TableFile& file,
                      std::optional<Error>& refusal) {
  const std::string label = label_of(line);
  const bool is_unlabelled = line.kinds[0] == CellKind::blank && label.empty();
  // Only a short file is added up for a line that does not call itself a total.
  const bool is_worth_a_sum =
      line.kinds[0] == CellKind::word && file.data_end() - file.data_begin() < piece_size;
  if (is_among(label, statistics) ||
      (!starts_like_summary(label) && !is_unlabelled && !is_worth_a_sum))
    return false;
  const Sums sums = WEIR_TRY(sums_above(line, end, file));
  const Verdict verdict = judge(line, sums.of_all);
  if (verdict == Verdict::total || refusal) return verdict == Verdict::total;
  const auto refuse = [&](std::string_view problem, std::string fix) {
    refusal = {ErrorKind::bad_data,
               fmt("{}: {} {}", file.place(line.offset), in_quotes(line.text()), problem),
               std::move(fix)};
  };
  if (judge(line, sums.without_subtotals) == Verdict::total) {
    refuse("is a total, and there are subtotals among the rows above it",
           "Save the file without them. Or pass --skip-footer 0 to load every line, and leave them "
           "out with transformation.sql.");
  } else if (verdict == Verdict::doubtful) {
    refuse("could be a row, or a total or balance",
           "If it is a row, pass --skip-footer 0. If not, give --skip-footer the number of lines "
           "from there to the end.");
  }
  return false;
}

/// Where the totals at the end of `lines` start: the fewest lines, one of which adds up the rest.
Result<size_t> find_totals(std::span<const Line> lines, const TableFile& file) {
  constexpr size_t most_totals = 6;
  if (lines.back().is_ragged || !std::ranges::contains(lines.back().kinds, CellKind::number))
    return lines.size();
  std::optional<Error> refusal;
  for (size_t count = 1; count <= std::min(lines.size(), most_totals); ++count) {
    const auto last = lines.last(count);
    const auto is_named = [](const Line& line) { return names_summary(label_of(line)); };
    if (count > 1 && !std::ranges::all_of(last, is_named)) break;
    for (const Line& line : last) {
      if (WEIR_TRY(is_total(line, last.front().offset, file, refusal))) return lines.size() - count;
    }
  }
  if (refusal) return fail(*refusal);
  return lines.size();
}

}  // namespace

size_t footer_lines_wanted(const ReadOptions& options) {
  return options.skip_footer ? static_cast<size_t>(*options.skip_footer) : most_footer_lines + 30;
}

Result<size_t> find_footer(std::span<const Line> lines, const TableFile& file,
                           const ReadOptions& options) {
  if (options.skip_footer)
    return lines.size() - std::min(lines.size(), static_cast<size_t>(*options.skip_footer));
  size_t end = lines.size();
  if (options.keeps_bare_rows || file.headers().size() < 2) return end;
  while (end > 0 && lines.size() - end < most_footer_lines && ends_in_remark(lines.first(end)))
    --end;
  return end == 0 ? end : find_totals(lines.first(end), file);
}

}  // namespace weir::formats
