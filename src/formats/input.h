#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "formats/archives/folder_rules.h"
#include "formats/header_names.h"
#include "formats/input_rows.h"
#include "formats/json/shape.h"
#include "formats/table_file.h"
#include "formats/typing/convert.h"
#include "formats/typing/survey.h"

namespace weir::formats {

/// A column that at least one of the files has.
struct FoundColumn {
  Column column;  // With its inferred type, and its header as comment where that differs.
  std::string lacking_file;  // The first file that does not have it, if any.
  /// What its values need, as far as they were looked at. Nothing where its files' own type, or a
  /// known text type, settles that.
  std::optional<ColumnFacts> facts;
  bool has_own_type = false;
  /// Where some of those values are JSON objects or arrays. `facts` are then those of the others.
  std::optional<Shape> shape;

  /// The one that its amounts come with, or the first of several. Empty for none.
  std::string currency() const {
    return facts && !facts->currencies.empty() ? *facts->currencies.begin() : "";
  }
  /// Reads it as a new column.
  ColumnRequest as_guessed() const {
    return {.column = column, .origin = Origin::guessed, .currency = currency()};
  }
};

/// The files of one load: which columns they hold, and their rows as typed batches.
///
/// Types, escapes, JSON's keys and notation are first guessed from the start of each file. Where
/// reading then fails with `wrong_guess`, `survey_all` settles them from every row, and reading
/// can start again.
class Input {
 public:
  /// `known` are the columns that headers should be matched to, also by the `former_names` that
  /// lead to them. Requires at least one input.
  /// `read_context` must outlive this and its rows.
  static Result<std::unique_ptr<Input>> open(const std::vector<InputFile>& inputs,
                                             const ReadOptions& options, Columns known,
                                             ReadContext& read_context,
                                             FormerNames former_names = {});

  Input(ReadOptions options, Columns known, FormerNames former_names, TableFiles files,
        const ReadContext& read_context)
      : read_context_(read_context),
        options_(std::move(options)),
        known_(std::move(known)),
        former_names_(std::move(former_names)),
        files_(std::move(files)) {}

  /// In the order of their first appearance. Empty where no file has a header or a row.
  std::vector<FoundColumn> columns() const;
  bool has_rows() const { return has_rows_; }
  const Notation& notation() const { return notation_; }
  /// The decimal mark that the numbers themselves showed, in the files with this delimiter.
  std::optional<DecimalMark> proven_mark(char delimiter) const;

  const TableFiles& files() const { return files_; }
  std::vector<std::string> columns_of(size_t file) const;
  /// That of the first CSV file.
  std::optional<char> delimiter() const;

  /// Settles every guess from all the rows. False where they had all been seen already.
  Result<bool> survey_all();

  /// Guesses that the user should check, for a load of these columns.
  std::vector<std::string> warnings(const std::vector<ColumnRequest>& requests) const;

  /// A column that a file lacks is null in its rows. Valid until `survey_all`.
  std::unique_ptr<InputRows> rows(std::vector<ColumnRequest> requests) const;

 private:
  // Both by column. A shape does not depend on a file's notation, so one serves all the files.
  using Surveys = std::map<std::string, ColumnSurvey>;
  using Shapes = std::map<std::string, Shape>;

  /// What is known of one file's columns.
  struct FileColumns {
    std::vector<std::string> names;  // Of its fields, and then of its folder values.
    std::vector<FolderValue> folder_values;
    Surveys surveys;  // Of the columns whose values say something.
    Notation notation;
    MarkEvidence evidence;
  };

  Status name_fields();
  Result<std::vector<std::string>> headers_of(const TableFile& file) const;
  std::string_view header_of(size_t file, size_t field) const;
  void choose_surveyed();
  Status survey_starts();
  Status survey_every_row();
  Result<bool> survey_start(size_t index, Shapes& shapes, bool& has_rows);
  void survey(size_t file, Block& block, Surveys& surveys, Shapes& shapes) const;
  void add_shapes(const std::vector<Shapes>& by_part);
  const Shape* shape_of(const std::string& column) const;
  bool is_shape_unsettled(const std::string& column, const Shape& shape) const;
  void settle_marks();
  void settle();
  bool needs_full_survey() const;
  bool is_filler(size_t file, size_t field) const;
  std::string warning_for(const ColumnRequest& request) const;
  std::string why_text(const ColumnRequest& request, const ColumnFacts& facts) const;

  const ReadContext& read_context_;
  ReadOptions options_;
  Columns known_;
  std::map<std::string, bool> is_known_nested_;  // Has each of the known columns.
  FormerNames former_names_;
  TableFiles files_;
  std::vector<FileColumns> columns_;  // By file.
  /// For columns that a typed file has: the type, where all the files agree on it.
  std::map<std::string, std::optional<ColumnType>> own_types_;
  std::map<std::string, ColumnFacts> facts_;  // Of the surveyed columns, over all files.
  Shapes shapes_;
  Notation notation_;  // With the first file's decimal mark.
  bool has_rows_ = false;
  bool saw_every_row_ = false;
};

}  // namespace weir::formats
