#include "formats/csv_input.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "base/parallel.h"
#include "base/text.h"
#include "base/wording.h"
#include "formats/csv_parts.h"
#include "formats/header_names.h"

namespace weir::formats {
namespace {

constexpr int64_t sample_size = int64_t{256} << 10;

/// The one thing that the columns prove, unless they contradict each other.
template <class Surveys, class Proof>
auto unanimous(const Surveys& surveys, Proof proof) {
  using Verdict = decltype(proof(surveys.begin()->second));
  std::set<Verdict> verdicts;
  for (const auto& [name, survey] : surveys) verdicts.insert(proof(survey));
  verdicts.erase(std::nullopt);
  return verdicts.size() == 1 ? *verdicts.begin() : std::nullopt;
}

}  // namespace

Result<std::unique_ptr<CsvInput>> CsvInput::open(const std::vector<InputFile>& inputs,
                                                 const CsvOptions& options, Columns known,
                                                 Scratch& scratch,
                                                 const Cancellation& cancellation) {
  auto input = std::make_unique<CsvInput>(options, std::move(known), scratch, cancellation);
  for (const InputFile& file : inputs) {
    input->files_.push_back(WEIR_TRY(CsvFile::open(file, options, scratch, cancellation)));
  }
  WEIR_TRY(input->name_fields());
  WEIR_TRY(input->survey_starts());
  if (input->needs_closer_look()) WEIR_TRY(input->look_closer());
  return input;
}

CsvInput::CsvInput(CsvOptions options, Columns known, Scratch& scratch,
                   const Cancellation& cancellation)
    : options_(std::move(options)),
      known_(std::move(known)),
      scratch_(scratch),
      cancellation_(cancellation) {}

Status CsvInput::name_fields() {
  names_.clear();
  Columns known = known_;
  for (const CsvFile& file : files_) {
    std::vector<std::string> headers = file.layout().headers;
    if (!options_.header) {
      if (headers.size() < known_.size() && !headers.empty()) {
        return fail(
            ErrorKind::bad_data,
            fmt("{} has no header and {}, but the pipeline has {}", file.name(),
                count_of(std::ssize(headers), "field"), count_of(std::ssize(known_), "column")),
            "Without a header, each row needs all the pipeline's columns, in order.");
      }
      for (size_t i = 0; i < std::min(headers.size(), known_.size()); ++i)
        headers[i] = known_[i].name;
    }
    const auto& names = names_.emplace_back(name_columns(headers, known));
    // Later files are matched to the columns of earlier ones.
    for (size_t i = 0; i < names.size() && files_.size() > 1; ++i) {
      if (!find_column(known, names[i])) known.push_back({.name = names[i], .comment = headers[i]});
    }
  }
  return {};
}

void CsvInput::survey(size_t file, CsvBlock& block, Surveys& surveys) const {
  for (size_t field = 0; field < names_[file].size(); ++field) {
    const std::string& name = names_[file][field];
    const auto known = find_column(known_, name);
    ColumnSurvey& survey = surveys[name];
    if ((known && known_[*known].type.is_text()) || survey.is_plainly_text()) continue;
    const auto cells = block.column(static_cast<int>(field));
    for (size_t row = 0; row < cells.size() && !survey.is_plainly_text(); ++row) {
      if (survey.add(cells[row].text())) survey.place(file, block.offset_of(row));
    }
  }
}

Status CsvInput::survey_starts() {
  saw_every_row_ = true;
  for (size_t index = 0; index < files_.size(); ++index) {
    const CsvFile& file = files_[index];
    for (const std::string& name : names_[index]) surveys_[name];
    const int64_t end = WEIR_TRY(file.read(file.data_begin(), file.data_begin() + sample_size,
                                           cancellation_, [&](CsvBlock& block) -> Status {
                                             has_rows_ = has_rows_ || block.rows() > 0;
                                             survey(index, block, surveys_);
                                             return {};
                                           }));
    saw_every_row_ = saw_every_row_ && end == file.data_end();
  }
  settle_notation();
  return {};
}

Status CsvInput::survey_all() {
  CsvParts parts(files_);
  std::vector<Surveys> by_part(parts.count());
  std::atomic<bool> has_rows = false;
  WEIR_TRY(parallel_for(parts.count(), [&](size_t part) {
    return parts.read(part, cancellation_, [&](size_t file, CsvBlock& block) -> Status {
      if (block.rows() > 0) has_rows = true;
      survey(file, block, by_part[part]);
      return {};
    });
  }));
  has_rows_ = has_rows;
  surveys_.clear();
  for (const auto& names : names_) {
    for (const std::string& name : names) surveys_[name];
  }
  for (const Surveys& surveys : by_part) {
    for (const auto& [name, survey] : surveys) surveys_[name].merge(survey);
  }
  settle_notation();
  return {};
}

Result<bool> CsvInput::look_closer() {
  if (std::exchange(saw_every_row_, true)) return false;
  for (CsvFile& file : files_) WEIR_TRY(file.confirm_encoding(scratch_, cancellation_));
  WEIR_TRY(name_fields());
  WEIR_TRY(survey_all());
  return true;
}

void CsvInput::settle_notation() {
  notation_ = options_.notation;
  if (!notation_.date_order) {
    notation_.date_order =
        unanimous(surveys_, [](const ColumnSurvey& s) { return s.proven_order(); });
  }
  if (notation_.decimal_mark) return;
  // Where commas separate fields, "1,2" is more often a list than a fraction.
  notation_.decimal_mark =
      delimiter() == ','
          ? DecimalMark::point
          : unanimous(surveys_, [](const ColumnSurvey& s) { return s.proven_mark(); });
}

bool CsvInput::needs_closer_look() const {
  return !has_rows_ || std::ranges::any_of(surveys_, [&](const auto& entry) {
    const auto& [name, survey] = entry;
    return (survey.is_undecided() && !find_column(known_, name)) ||
           (survey.is_mark_ambiguous() && !notation_.decimal_mark) ||
           (survey.is_order_ambiguous() && !notation_.date_order);
  });
}

/// Whether the field is only what trailing delimiters leave: last, unnamed and empty.
bool CsvInput::is_filler(size_t file, size_t field) const {
  for (; field < names_[file].size(); ++field) {
    const std::string& name = names_[file][field];
    if (!trim(files_[file].layout().headers[field]).empty() || find_column(known_, name) ||
        !surveys_.at(name).is_blank()) {
      return false;
    }
  }
  return true;
}

std::vector<FoundColumn> CsvInput::columns() const {
  std::vector<FoundColumn> found;
  std::set<std::string> seen;
  for (size_t file = 0; file < files_.size(); ++file) {
    for (size_t field = 0; field < names_[file].size() && !is_filler(file, field); ++field) {
      const std::string& name = names_[file][field];
      if (!seen.insert(name).second) continue;
      const std::string_view header = trim(files_[file].layout().headers[field]);
      FoundColumn& column = found.emplace_back(Column{name, surveys_.at(name).type(notation_),
                                                      std::string(header == name ? "" : header)});
      for (size_t other = 0; other < files_.size() && column.lacking_file.empty(); ++other) {
        if (other != file && !names_[other].empty() &&
            !std::ranges::contains(names_[other], name)) {
          column.lacking_file = files_[other].name();
        }
      }
    }
  }
  return found;
}

std::unique_ptr<CsvRows> CsvInput::rows(std::vector<ColumnRequest> requests) const {
  return std::make_unique<CsvRows>(files_, names_, std::move(requests), notation_, cancellation_);
}

}  // namespace weir::formats
