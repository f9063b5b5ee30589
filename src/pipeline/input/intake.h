#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/input.h"
#include "pipeline/input/column_plan.h"

namespace weir::pipeline {

/// Files whose columns have been matched to a pipeline's: those of a load, or a step's output.
class Intake {
 public:
  /// `read_context`, and the definition in `knowledge`, must outlive the result.
  static Result<std::unique_ptr<Intake>> open(const std::vector<formats::InputFile>& files,
                                              ColumnKnowledge knowledge,
                                              formats::ReadContext& read_context);

  Intake(ColumnKnowledge knowledge, std::unique_ptr<formats::Input> input)
      : knowledge_(std::move(knowledge)), input_(std::move(input)) {}

  const formats::Input& input() const { return *input_; }
  const ColumnKnowledge& knowledge() const { return knowledge_; }

  /// Decides the columns. Requires rows, and comes before the rest.
  Status plan();
  const ColumnPlan& planned() const { return plan_; }

  /// Has every reading end in this column, which holds a value for each file.
  void name_files(Column column, std::vector<std::string> values) {
    file_column_ = std::move(column);
    file_values_ = std::move(values);
  }

  /// Valid until the next call, or `survey_all`.
  formats::InputRows& start_reading();
  /// Of the latest reading.
  formats::InputRows::Counts counts() const {
    return rows_ ? rows_->counts() : formats::InputRows::Counts{};
  }

  /// After `wrong_guess`: looks at all of the input, to `plan` again. False where that was done
  /// before.
  Result<bool> survey_all();

  std::vector<std::string> warnings() const;
  std::vector<std::string> notes() const;

 private:
  ColumnKnowledge knowledge_;
  std::unique_ptr<formats::Input> input_;
  ColumnPlan plan_;
  Column file_column_;
  std::vector<std::string> file_values_;
  std::vector<std::string> widened_;
  std::unique_ptr<formats::InputRows> rows_;
};

}  // namespace weir::pipeline
