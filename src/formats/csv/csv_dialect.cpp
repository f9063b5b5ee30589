#include "formats/csv/csv_dialect.h"

#include <algorithm>

#include "base/text.h"
#include "formats/csv/csv_escapes.h"
#include "formats/limits.h"
#include "formats/text/line_index.h"

namespace weir::formats {
namespace {

constexpr size_t nowhere = std::string_view::npos;
constexpr std::string_view line_breaks = "\r\n";

/// Programs that write these mostly know nothing of quoting.
bool may_lack_quoting(char delimiter, const ReadOptions& options) {
  return (delimiter == '\t' || delimiter == '|') && options.quotes && !options.insist_on_quotes;
}

bool is_boundary(std::string_view text, size_t at, char delimiter) {
  return at >= text.size() || text[at] == delimiter || line_breaks.contains(text[at]);
}

/// Gives `use` whole lines, with their offset. It returns how many of their bytes it took.
Status for_each_run_of_lines(
    const CsvSpan& span, const Cancellation& cancellation,
    const std::function<size_t(std::string_view, int64_t, bool is_end)>& use) {
  int64_t offset = span.begin;
  WEIR_TRY(for_each_piece(
      span.file, offset, span.file.size, [&](std::string_view piece) -> Result<size_t> {
        WEIR_TRY(cancellation.check());
        const bool is_end =
            offset + std::ssize(piece) == span.file.size || piece.size() >= longest_record;
        const size_t used = use(
            is_end ? piece : piece.substr(0, piece.find_last_of(line_breaks) + 1), offset, is_end);
        offset += static_cast<int64_t>(used);
        return used;
      }));
  return {};
}

struct Backslashes {
  bool null_marker = false;
  bool escaped_quote = false;
  bool escaped_delimiter = false;
  std::optional<int64_t> first_plain;  // One that is no escape, as in a Windows path.

  void scan(std::string_view text, int64_t offset, char delimiter) {
    for (size_t at = text.find('\\'); at != nowhere; at = text.find('\\', at + 2)) {
      const char next = at + 1 < text.size() ? text[at + 1] : ' ';
      const bool starts_field = at == 0 || is_boundary(text, at - 1, delimiter);
      const bool follows_drive = at >= 2 && text[at - 1] == ':' && is_ascii_letter(text[at - 2]) &&
                                 (at == 2 || !is_ascii_letter(text[at - 3])) && next != '\\';
      if (next == '.' && starts_field && is_boundary(text, at + 2, delimiter))
        continue;  // Ends a COPY.
      if (next == 'N' && starts_field && is_boundary(text, at + 2, delimiter)) {
        null_marker = true;
      } else if (!is_escape(next, delimiter) || follows_drive) {
        if (!first_plain) first_plain = offset + static_cast<int64_t>(at);
      } else {
        escaped_quote |= next == '"';
        escaped_delimiter |= next == delimiter || line_breaks.contains(next);
      }
    }
  }
};

/// Whether every record is well quoted and has the fields of a row, but for a few that could be
/// titles or a footer. Those must have no backslash.
Result<bool> reads_well(const CsvSpan& span, Dialect dialect, const Cancellation& cancellation) {
  bool is_well = true;
  WEIR_TRY(
      for_each_run_of_lines(span, cancellation, [&](std::string_view lines, int64_t, bool is_end) {
        if (!is_well) return lines.size();
        const std::string copy =
            dialect.has_escapes ? masked(lines, dialect.delimiter) : std::string(lines);
        const WholeRecords whole = whole_records(copy, dialect, is_end);
        is_well = !whole.fault;
        for (std::string_view rest = std::string_view(copy).substr(0, whole.size);
             !rest.empty() && is_well;) {
          const std::string_view record = take_record(rest, dialect);
          is_well = !record.contains('\\') || record == "\\." ||
                    count_fields(record, dialect) == span.fields;
        }
        return is_well ? whole.size : lines.size();
      }));
  return is_well;
}

Status settle_escapes(const CsvSpan& span, const ReadOptions& options,
                      const Cancellation& cancellation, Dialect& dialect) {
  if (options.escapes == Escapes::none) return {};
  Backslashes found;
  WEIR_TRY(
      for_each_run_of_lines(span, cancellation, [&](std::string_view lines, int64_t offset, bool) {
        found.scan(lines, offset, span.delimiter);
        return lines.size();
      }));
  Dialect escaping = dialect;
  escaping.has_escapes = escaping.has_null_marker = true;
  // The JSON in an ordinary CSV file has escaped quotes too, but that reads well as it is.
  const bool needs_escapes = (found.escaped_quote || found.escaped_delimiter) &&
                             !WEIR_TRY(reads_well(span, dialect, cancellation)) &&
                             WEIR_TRY(reads_well(span, escaping, cancellation));
  const bool is_dump = needs_escapes || found.null_marker;
  if (options.escapes && found.first_plain && !is_dump) {
    return fail(ErrorKind::bad_data,
                fmt("{} line {}: a backslash is no escape, though the pipeline's files are dumps",
                    span.file.name, LineIndex().line_at(span.file, *found.first_plain)),
                "To keep this file's backslashes as they are, pass --escapes none.");
  }
  dialect.marks_all_nulls = found.null_marker;
  dialect.has_null_marker = is_dump || options.escapes;
  dialect.has_escapes =
      options.escapes || (is_dump && !found.first_plain &&
                          (needs_escapes || WEIR_TRY(reads_well(span, escaping, cancellation))));
  return {};
}

/// What the quotes of a file show, field by field.
struct Quotes {
  char delimiter;
  size_t fields;
  std::optional<int64_t> first_stray;  // Read as quoting, it would break or join whole rows.
  bool any_quoting = false;            // Only a writer that quotes could have made it.
  bool any_inside = false;  // In a field that is not quoted, which no such writer leaves.

  size_t scan(std::string_view text, int64_t offset, bool is_end) {
    for (size_t at = text.find('"'); at != nowhere; at = text.find('"', at + 1)) {
      if (at > 0 && !is_boundary(text, at - 1, delimiter)) {
        any_inside = true;
        continue;
      }
      const size_t line = at == 0 ? 0 : text.find_last_of(line_breaks, at) + 1;
      const size_t closing = closing_quote(text, at);
      if (closing == nowhere && !is_end && text.size() - at < 32 * static_cast<size_t>(piece_size))
        return line;
      if (closing != nowhere && encloses_field(text, line, at, closing)) {
        at = closing;
      } else if (!first_stray) {
        first_stray = offset + static_cast<int64_t>(at);
      }
    }
    return text.size();
  }

  bool encloses_field(std::string_view text, size_t line, size_t opening, size_t closing) {
    if (!is_boundary(text, text.find_first_not_of(' ', closing + 1), delimiter)) return false;
    const std::string_view inside = text.substr(opening + 1, closing - opening - 1);
    if (inside.find_first_of(std::string{delimiter, '\r', '\n'}) == nowhere) {
      any_quoting |= inside.contains('"');
      return true;
    }
    const Dialect plain{delimiter, false};
    const size_t end = std::min(text.find_first_of(line_breaks, closing), text.size());
    for (std::string_view rest = text.substr(line, end - line); !rest.empty();) {
      const std::string_view record = take_record(rest, plain);
      if (!record.empty() && count_fields(record, plain) != fields) return any_quoting = true;
    }
    return false;
  }
};

Status settle_quotes(const CsvSpan& span, const Cancellation& cancellation, Dialect& dialect) {
  Quotes quotes{span.delimiter, span.fields};
  bool has_quoted_names = false;
  WEIR_TRY(for_each_run_of_lines(
      span, cancellation, [&](std::string_view lines, int64_t offset, bool is_end) {
        if (offset == span.begin) {
          const std::string_view first = lines.substr(0, lines.find_first_of(line_breaks));
          has_quoted_names =
              (first.starts_with('"') || first.contains(std::string{span.delimiter, '"'})) &&
              !whole_records(first, dialect, true).fault;
        }
        return dialect.has_escapes ? quotes.scan(masked(lines, span.delimiter), offset, is_end)
                                   : quotes.scan(lines, offset, is_end);
      }));
  const bool is_quoting = quotes.any_quoting || has_quoted_names;
  if (quotes.first_stray && is_quoting) {
    return fail(ErrorKind::bad_data,
                fmt("{} line {}: a quote could be a stray one, though others enclose fields",
                    span.file.name, LineIndex().line_at(span.file, *quotes.first_stray)),
                "If quotes mean nothing in this file, pass --no-quotes. If they enclose fields, "
                "pass --quotes.");
  }
  dialect.quotes =
      is_quoting || (!quotes.first_stray && !quotes.any_inside && !dialect.has_null_marker);
  return {};
}

}  // namespace

bool raises_question(std::string_view text, char delimiter, const ReadOptions& options) {
  if (may_lack_quoting(delimiter, options) && text.contains('"')) return true;
  if (options.escapes == Escapes::none) return false;
  for (size_t at = text.find('\\'); at != nowhere && at + 1 < text.size();
       at = text.find('\\', at + 1)) {
    if (options.escapes || is_boundary(text, at + 1, delimiter) || text[at + 1] == 'N' ||
        text[at + 1] == '"')
      return true;
  }
  return false;
}

Result<Dialect> settle_dialect(const CsvSpan& span, const ReadOptions& options,
                               const Cancellation& cancellation) {
  const bool may_lack = may_lack_quoting(span.delimiter, options);
  Dialect dialect{span.delimiter, options.quotes};
  WEIR_TRY(settle_escapes(span, options, cancellation, dialect));
  if (may_lack && !dialect.has_escapes) {
    // Stray quotes may have been all that kept it from reading well as a dump.
    Dialect unquoted{span.delimiter, false};
    WEIR_TRY(settle_escapes(span, options, cancellation, unquoted));
    dialect.has_escapes =
        unquoted.has_escapes && unquoted.has_null_marker == dialect.has_null_marker;
  }
  if (may_lack) WEIR_TRY(settle_quotes(span, cancellation, dialect));
  return dialect;
}

}  // namespace weir::formats
