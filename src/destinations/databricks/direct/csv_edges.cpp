#include "destinations/databricks/direct/csv_edges.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.h"
#include "base/wording.h"
#include "destinations/databricks/direct/refusals.h"
#include "formats/layout/footer.h"
#include "formats/typing/numbers.h"

namespace weir::destinations::direct {
namespace {

constexpr int64_t head_lines = 20;
constexpr int64_t tail_lines = 12;

using ByFile = std::map<std::string, std::vector<std::string>>;

/// For a query whose first column is the file.
Result<ByFile> ask_by_file(const Ask& ask, const databricks::Sql& query) {
  ByFile rows;
  for (const auto& row : WEIR_TRY(ask(query)).rows) rows[row.at(0)] = {row.begin() + 1, row.end()};
  return rows;
}

std::string as_lines(auto&& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

Status check_start(const CsvEdges& edges, std::string_view head) {
  const formats::CsvLayout& layout = edges.layout;
  if (head.contains("\xEF\xBF\xBD") || head.contains('\0'))
    return cannot(fmt("read {}, which is not UTF-8", edges.file), "Convert it");
  if (layout.header.refusal) {
    return cannot(fmt("read {}: {}", edges.file, layout.header.refusal->message),
                  "If its first line is its whole header, pass --header-rows 1");
  }
  if (!trim(head.substr(0, layout.header_offset)).empty())
    return cannot(fmt("leave out the lines above the header of {}", edges.file));
  if (layout.header.end > 1) {
    return cannot(fmt("leave out {}, which is part of the header of {}",
                      in_quotes(layout.lines[1].text()), edges.file),
                  "If it is a row, pass --header-rows 1");
  }
  if (layout.padded)
    return cannot(fmt("read {}, which has spaces after its delimiters", edges.file));
  return {};
}

/// Rows that add up as a file's rows do: the first holds each sum, and the others zeros or blanks.
class SummedRows final : public formats::Block {
 public:
  void add_field(double sum, int64_t count) {
    constexpr int64_t enough_rows = 1000;  // More would change no verdict.
    sums_.emplace_back(std::to_string(sum), std::clamp<int64_t>(count, 0, enough_rows));
    rows_ = std::max(rows_, static_cast<size_t>(sums_.back().second));
  }

  std::span<const formats::Cell> column(int field) override {
    const auto& [sum, count] = sums_.at(static_cast<size_t>(field));
    cells_.assign(static_cast<size_t>(count), formats::Cell::of("0", formats::Form::exact));
    if (count > 0) cells_.front() = formats::Cell::of(sum, formats::Form::exact);
    cells_.resize(rows_, formats::Cell::of("", formats::Form::exact));
    return cells_;
  }
  size_t rows() const override { return rows_; }
  int64_t offset_of(size_t) override { return 0; }
  std::string text_of(size_t) override { return {}; }

 private:
  std::vector<std::pair<std::string, int64_t>> sums_;
  std::vector<formats::Cell> cells_;
  size_t rows_ = 0;
};

/// A file of which only the last lines and the sums of its columns are known.
class SummedFile final : public formats::TableFile {
 public:
  /// Each field's sum and count over the whole file.
  using Sums = std::function<Result<std::vector<std::string>>()>;

  /// `times_counted` is 2 for a file whose subtotals repeat each amount.
  SummedFile(const CsvEdges& edges, std::span<const formats::Line> tail, Sums sums,
             int times_counted)
      : edges_(edges), tail_(tail), sums_(std::move(sums)), times_counted_(times_counted) {}

  const std::string& name() const override { return edges_.file; }
  formats::FileFacts facts() const override { return {.name = edges_.file}; }
  const std::vector<std::string>& headers() const override { return edges_.layout.headers; }
  int64_t data_begin() const override { return 0; }
  int64_t data_end() const override { return edges_.size; }
  int64_t line_of(int64_t) const override { return edges_.lines; }
  std::string place(int64_t) const override { return "the end of " + edges_.file; }

  Result<int64_t> read(int64_t, int64_t limit, const BlockUser& use) const override {
    const std::vector<std::string> sums = WEIR_TRY(sums_());
    SummedRows block;
    for (size_t field = 0; field < headers().size(); ++field) {
      double sum = formats::to_double(sums.at(2 * field)).value_or(0);
      int64_t count = parse_integer(sums.at((2 * field) + 1)).value_or(0);
      for (const formats::Line& line : tail_) {
        if (line.offset < limit || line.kind(field) != formats::CellKind::number) continue;
        const auto number = formats::to_double(line.cells[field]);
        sum -= number.value_or(0);
        count -= number ? 1 : 0;
      }
      block.add_field(sum / times_counted_, count);
    }
    WEIR_TRY(use(block));
    return limit;
  }

 private:
  const CsvEdges& edges_;
  std::span<const formats::Line> tail_;
  Sums sums_;
  int times_counted_;
};

}  // namespace

Result<std::vector<CsvEdges>> check_headers(const Ask& ask, const CloudFiles& files,
                                            const formats::ReadOptions& options,
                                            const Columns& known) {
  ByFile heads = WEIR_TRY(ask_by_file(ask, select_edge_lines(files, head_lines, Edge::first)));
  std::vector<CsvEdges> all;
  bool has_quoted_lines = false;
  for (const auto& [file, counts] : WEIR_TRY(ask_by_file(ask, count_lines(files)))) {
    CsvEdges edges{file, parse_integer(counts.at(0)).value_or(0),
                   parse_integer(counts.at(1)).value_or(0)};
    const std::string head = as_lines(heads[file] | std::views::take(edges.lines));
    edges.layout = formats::find_layout(head, edges.lines <= head_lines, options, known);
    if (edges.layout.headers.empty()) continue;
    WEIR_TRY(check_start(edges, head));
    // Databricks would take the rest of the file for one value, and report nothing.
    const int64_t odd_lines = parse_integer(counts.at(2)).value_or(0);
    has_quoted_lines = has_quoted_lines || odd_lines > 0;
    if (odd_lines % 2 != 0)
      return cannot(fmt("read {}, which has a quote without a partner", file), "Correct it");
    if (edges.layout.headers.size() == 1 && counts.at(3) != "0")
      return cannot(fmt("take the empty lines of {}, which has one column, for nulls", file));
    edges.header_lines = std::ranges::count(head.substr(0, edges.layout.data_offset), '\n');
    const CsvEdges& first = all.empty() ? edges : all.front();
    if (edges.layout.headers != first.layout.headers ||
        edges.layout.dialect.delimiter != first.layout.dialect.delimiter) {
      return cannot(fmt("read {} together with {}, whose header differs", first.file, file),
                    "Name only files that share a header");
    }
    all.push_back(std::move(edges));
    all.back().layout.lines.clear();
  }
  const ByFile with_crlf =
      has_quoted_lines ? WEIR_TRY(ask_by_file(ask, select_quoted_crlf(files))) : ByFile();
  if (!with_crlf.empty())
    return cannot(fmt("keep the CRLF inside a quoted value of {}", with_crlf.begin()->first));
  if (!all.empty()) return all;
  return fail(ErrorKind::bad_data, fmt("{} has no header", files.label()), "Check the location.");
}

Status check_footers(const Ask& ask, const SurveyedFiles& source,
                     const std::vector<CsvEdges>& edges, const formats::ReadOptions& options) {
  if (options.skip_footer || source.fields.size() < 2) return {};
  ByFile tails =
      WEIR_TRY(ask_by_file(ask, select_edge_lines(source.files, tail_lines, Edge::last)));
  std::optional<ByFile> sums;  // They take a pass over the files, which few last lines call for.
  for (const CsvEdges& file : edges) {
    const int64_t below_header = file.lines - file.header_lines;
    const std::string tail =
        as_lines(tails[file.file] | std::views::take(below_header) | std::views::reverse);
    const std::vector<formats::Line> lines = formats::last_lines(
        tail, file.size - std::ssize(tail), below_header <= tail_lines, file.layout, tail_lines);
    const auto sums_of_file = [&]() -> Result<std::vector<std::string>> {
      if (!sums) sums = WEIR_TRY(ask_by_file(ask, sum_fields(source)));
      (*sums)[file.file].resize(2 * source.fields.size());
      return (*sums)[file.file];
    };
    const char* if_row = "If it is a row, pass --skip-footer 0";
    Result<size_t> footer =
        formats::find_footer(lines, SummedFile(file, lines, sums_of_file, 1), options);
    if (footer == lines.size())
      footer = formats::find_footer(lines, SummedFile(file, lines, sums_of_file, 2), options);
    if (!footer && footer.error().kind == ErrorKind::bad_data)
      return cannot("judge " + footer.error().message, if_row);
    if (WEIR_TRY(footer) < lines.size()) {
      return cannot(fmt("leave out {}, a total or remark at the end of {}",
                        in_quotes(lines[*footer].text()), file.file),
                    if_row);
    }
  }
  return {};
}

}  // namespace weir::destinations::direct
