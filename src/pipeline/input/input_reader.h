#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/input/intake.h"
#include "pipeline/input/load_input.h"
#include "pipeline/stages/stages.h"

namespace weir::pipeline {

/// One load's files as the rows to write, as its definition and its table say.
///
/// A plain load reads them only as they are written. One that can leave rows out goes through them
/// first, so that it knows what is left before it touches the table.
class InputReader {
 public:
  /// `table` is nothing for a new one. The references must outlive this.
  InputReader(const Context& context, const LoadDefinitions& definitions,
              const LoadOptions& options, const LoadInput& input, std::optional<Columns> table);

  /// Comes first. Returns whether there is anything to write.
  Result<bool> prepare();

  /// With provenance columns, if the definition stamps them. Valid until `survey_all`.
  RowSource& rows(const RunFacts& facts);

  /// After `wrong_guess`: plans again from all of the input. False where that was done before.
  Result<bool> survey_all();

  /// Reads the rows to see that they can be, looking closer if need be, and counts them.
  Result<int64_t> read_through();

  /// The definition to save if these rows land.
  Definition learned() const;

  const RejectLog& rejects() const { return rejects_; }

  /// Sets the run's counts and quality results, as far as they are known.
  void count_into(Run& run) const;
  /// Adds the notes and warnings, which are complete once the rows have been read.
  void explain_into(Run& run) const;
  /// Sets how the files were read.
  void describe_into(LoadReport& report) const;

 private:
  Result<bool> open_and_plan();
  Result<bool> has_only_deletes();
  Status plan();
  /// A tap's cursor moves past output that has no rows, so a row must not pass for its header.
  Status check_lone_header() const;
  Status run_stages();
  Status check_written_columns() const;
  bool has_rows() const;
  ColumnKnowledge source_knowledge() const;

  const Context& context_;
  const Definition& saved_;
  const Definition& asked_;
  Definition effective_;  // As the source is read by.
  const LoadOptions& options_;
  const LoadInput& input_;
  std::optional<Columns> table_;  // Without provenance columns.
  formats::ReadContext read_context_;
  RejectLog rejects_;
  std::unique_ptr<Intake> source_;
  std::vector<std::string> header_faults_;  // By file.
  std::unique_ptr<Stages> stages_;          // Null for a plain load.
  std::unique_ptr<RowSource> no_rows_;      // Where the table is to be emptied.
  std::unique_ptr<RowSource> stamped_;
};

}  // namespace weir::pipeline
