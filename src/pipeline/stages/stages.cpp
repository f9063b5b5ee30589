#include "pipeline/stages/stages.h"

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "pipeline/stages/quality.h"
#include "pipeline/stages/trim.h"

namespace weir::pipeline {

Stages::Stages(const Context& context, const Definition& definition, std::optional<Columns> table,
               formats::ReadContext& read_context)
    : context_(context),
      definition_(definition),
      output_definition_(definition),
      table_(std::move(table)),
      read_context_(read_context) {
  output_definition_.source = {
      .on_missing_column = definition.source.on_missing_column,
      .reading = {
          .delimiter = ',',
          .encoding = "UTF-8",
          .skip_rows = 0,
          .notation = {.truncates_nanos = definition.source.reading.notation.truncates_nanos,
                       .converts_to_utc = definition.source.reading.notation.converts_to_utc},
          .keeps_bare_rows = true}};
}

bool Stages::are_in(const Definition& definition) {
  return !definition.quality_rules.empty() || !definition.transformation.is_empty();
}

bool Stages::reshape(const Definition& definition) {
  return definition.transformation.reshapes() ||
         (are_in(definition) && !definition.destination_fields.empty());
}

Status Stages::run(Intake& source, std::vector<std::string> header_faults, RejectLog& rejects) {
  formats::InputRows& input = source.start_reading();
  input.report_to([this](int64_t done, int64_t total) { context_.observer.progress(done, total); });
  input.reject_to([&](size_t part, const auto& row) { return rejects.add(part, row); });
  rows_ = &input;
  if (!definition_.quality_rules.empty()) {
    input.add_positions(Spool::position_column);
    Spool& rows = *WEIR_TRY(spool());
    rows_read_ = input.counts().read;
    WEIR_TRY(check_quality({definition_.quality_rules, source.input().files(),
                            std::move(header_faults), rejects, quality_},
                           rows));
    count_ = rows.rows();
  }
  WEIR_TRY(transform());
  if (count_ < 0) count_ = WEIR_TRY(count_rows(*rows_));
  rows_read_ = input.counts().read;
  input.reject_to(nullptr);  // InputReader again leaves the same rows out.
  return {};
}

Result<Spool*> Stages::spool() {
  auto spool = WEIR_TRY(Spool::write(*rows_, context_, read_context_.scratch));
  Spool* const result = spool.get();
  rows_ = steps_.emplace_back(std::move(spool)).get();
  count_ = result->rows();
  return result;
}

Status Stages::transform() {
  const Transformation& steps = definition_.transformation;
  if (steps.trim) rows_ = steps_.emplace_back(trimmed(*rows_)).get();
  if (steps.deduplicate) {
    Spool& rows = *WEIR_TRY(spool());
    const RowSet repeats = WEIR_TRY(
        within("transformation.deduplicate", rows.repeats(column_names(rows.columns()), true)));
    rows.drop(repeats);
    count_ = rows.rows();
    if (repeats.count > 0)
      notes_.push_back(fmt("removed {}", count_of(repeats.count, "duplicate row")));
  }
  if (!reshape(definition_)) return {};
  if (!steps.sql.empty() || steps.command.empty()) {
    const Spool& rows = *WEIR_TRY(spool());
    if (count_ == 0) return {};
    const std::string text = steps.sql.empty() ? "SELECT * FROM source" : steps.sql;
    WEIR_TRY(take_output(WEIR_TRY(run_sql(text, rows, context_, read_context_.scratch)),
                         steps.command.empty()));
  }
  if (steps.command.empty()) return {};
  if (count_ < 0) WEIR_TRY(spool());  // Only rows that can all be read reach a command.
  if (count_ == 0) return {};
  return take_output(WEIR_TRY(run_command(definition_, *rows_, context_, read_context_.scratch)),
                     true);
}

Status Stages::take_output(const StepOutput& step, bool is_last) {
  if (!step.log.empty()) notes_.push_back("the command said: " + step.log);
  ColumnKnowledge knowledge{.definition = output_definition_,
                            .table = is_last ? table_ : std::nullopt,
                            .is_written = is_last};
  for (const std::string& name : step.names) {
    if (!is_plain_name(name)) continue;
    const auto given = find_column(rows_->columns(), unicode_lower(name));
    knowledge.passed_on.push_back(given ? rows_->columns()[*given] : Column{unicode_lower(name)});
  }
  output_ = WEIR_TRY(Intake::open({step.file}, std::move(knowledge), read_context_));
  count_ = 0;
  if (!output_->input().has_rows()) {
    output_.reset();
    return {};
  }
  for (bool is_final = false;; is_final = true) {
    WEIR_TRY(output_->plan());
    rows_ = &output_->start_reading();
    Result<int64_t> count = count_rows(*rows_);
    if (!count && count.error().kind == ErrorKind::wrong_guess) {
      if (!is_final && WEIR_TRY(output_->survey_all())) continue;
      count.error().kind = ErrorKind::bad_data;
    }
    if (!count && count.error().kind == ErrorKind::bad_data)
      count.error().fix =
          "Correct the transformation, or reset the pipeline if its types have changed.";
    count_ = WEIR_TRY(count);
    return {};
  }
}

std::vector<std::string> Stages::warnings() const {
  std::vector<std::string> warnings = quality_warnings(quality_);
  if (!output_) return warnings;
  // Only a command's output can be text, about which there is guessing.
  warnings.append_range(definition_.transformation.command.empty() ? output_->planned().warnings
                                                                   : output_->warnings());
  return warnings;
}

}  // namespace weir::pipeline
