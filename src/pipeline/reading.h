#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/csv_input.h"
#include "pipeline/column_plan.h"
#include "pipeline/context.h"
#include "pipeline/load_options.h"

namespace weir::pipeline {

/// One load's files, read as its definition and its table say.
class Reading {
 public:
  /// `saved` is the definition as it is stored, or would be created; `effective` has the options
  /// applied. The arguments must outlive the result.
  static Result<std::unique_ptr<Reading>> open(const Context& context, const Definition& saved,
                                               const Definition& effective,
                                               const LoadOptions& options,
                                               const std::vector<formats::InputFile>& files,
                                               std::optional<Columns> table, Scratch& scratch);

  Reading(const Context& context, const Definition& saved, ColumnKnowledge knowledge,
          std::string source_name)
      : context_(context),
        saved_(saved),
        knowledge_(std::move(knowledge)),
        source_name_(std::move(source_name)) {}

  bool has_rows() const { return input_->has_rows(); }

  // The rest require rows.

  /// With provenance columns, if the definition stamps them. Valid until `look_closer`.
  RowSource& rows(const RunFacts& facts);

  /// The definition to save if these rows land, and the version that it then has.
  Definition learned() const;
  int64_t learned_version() const;

  std::vector<std::string> warnings() const;
  /// Complete once the rows have been read.
  std::vector<std::string> notes() const;

  /// After `wrong_guess`: plans again from all of the input. False where that was done before.
  Result<bool> look_closer();

 private:
  Status plan();

  const Context& context_;
  const Definition& saved_;
  ColumnKnowledge knowledge_;
  std::string source_name_;
  std::unique_ptr<formats::CsvInput> input_;
  ColumnPlan plan_;
  std::vector<std::string> widened_;
  std::unique_ptr<formats::CsvRows> rows_;
  std::unique_ptr<RowSource> stamped_;
};

}  // namespace weir::pipeline
