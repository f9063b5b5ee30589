#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "formats/convert.h"
#include "formats/csv_file.h"
#include "formats/csv_rows.h"
#include "formats/survey.h"

namespace weir::formats {

/// A column that at least one of the files has.
struct FoundColumn {
  Column column;  // With its inferred type, and its header as comment where that differs.
  std::string lacking_file;  // The first file that does not have it, if any.
};

/// The CSV files of one load: which columns they hold, and their rows as typed batches.
///
/// Types, encodings and notation are first guessed from the start of each file. Where reading then
/// fails with `wrong_guess`, `look_closer` settles them from every row, and reading can start
/// again.
class CsvInput {
 public:
  /// `known` are the columns that headers should be matched to. `scratch` and `cancellation` must
  /// outlive this and its rows.
  static Result<std::unique_ptr<CsvInput>> open(const std::vector<InputFile>& inputs,
                                                const CsvOptions& options, Columns known,
                                                Scratch& scratch, const Cancellation& cancellation);

  CsvInput(CsvOptions options, Columns known, Scratch& scratch, const Cancellation& cancellation);

  /// In the order of their first appearance. Empty where no file has a header or a row.
  std::vector<FoundColumn> columns() const;
  bool has_rows() const { return has_rows_; }
  char delimiter() const { return files_.front().layout().dialect.delimiter; }
  const Notation& notation() const { return notation_; }

  /// False where there was nothing more to look at.
  Result<bool> look_closer();

  /// Guesses that the user should check, for a load of these columns.
  std::vector<std::string> warnings(const std::vector<ColumnRequest>& requests) const;

  /// A column that a file lacks is null in its rows. Valid until `look_closer`.
  std::unique_ptr<CsvRows> rows(std::vector<ColumnRequest> requests) const;

 private:
  using Surveys = std::map<std::string, ColumnSurvey>;

  Status name_fields();
  Status survey_starts();
  Status survey_all();
  void survey(size_t file, CsvBlock& block, Surveys& surveys) const;
  void settle_notation();
  bool needs_closer_look() const;
  bool is_filler(size_t file, size_t field) const;
  std::string warning_for(const ColumnRequest& request) const;

  CsvOptions options_;
  Columns known_;
  Scratch& scratch_;
  const Cancellation& cancellation_;
  std::vector<CsvFile> files_;
  std::vector<std::vector<std::string>> names_;  // By file and field.
  Surveys surveys_;
  Notation notation_;
  bool has_rows_ = false;
  bool saw_every_row_ = false;
};

}  // namespace weir::formats
