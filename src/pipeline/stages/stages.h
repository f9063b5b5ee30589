#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pipeline/input/intake.h"
#include "pipeline/input/reject_log.h"
#include "pipeline/provenance.h"
#include "pipeline/stages/reshape.h"

namespace weir::pipeline {

/// Takes a load's rows through its quality rules and its transformation, before any is written.
class Stages {
 public:
  /// `table` is nothing for a new one. The references must outlive this.
  Stages(const Context& context, const Definition& definition, std::optional<Columns> table,
         formats::ReadContext& read_context);

  static bool are_in(const Definition& definition);
  /// Whether the table's columns are matched to what comes out, instead of to the files.
  static bool reshape(const Definition& definition);

  /// Call it once. After `wrong_guess`, which is the source's, start again with new stages.
  Status run(Intake& source, std::vector<std::string> header_faults, RejectLog& rejects);

  int64_t rows_read() const { return rows_read_; }
  /// How many come out.
  int64_t count() const { return count_; }
  /// Requires some.
  RowSource& rows() const { return *rows_; }

  const std::vector<RuleResult>& quality() const { return quality_; }
  /// Null unless they `reshape`, and rows came out.
  const Intake* output() const { return output_.get(); }
  std::vector<std::string> warnings() const;
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  Result<Spool*> spool();
  Status transform();
  Status take_output(const StepOutput& step, bool is_last);

  const Context& context_;
  const Definition& definition_;
  Definition output_definition_;
  std::optional<Columns> table_;
  formats::ReadContext& read_context_;
  std::vector<std::unique_ptr<RowSource>> steps_;  // Each may read the one before.
  std::unique_ptr<Intake> output_;
  RowSource* rows_ = nullptr;
  int64_t rows_read_ = 0;
  int64_t count_ = -1;  // Until the rows have been read once.
  std::vector<RuleResult> quality_;
  std::vector<std::string> notes_;
};

}  // namespace weir::pipeline
