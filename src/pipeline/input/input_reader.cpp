#include "pipeline/input/input_reader.h"

#include <algorithm>

#include "base/text.h"
#include "base/wording.h"
#include "pipeline/changes/condition.h"
#include "pipeline/stages/quality.h"
#include "pipeline/validate.h"

namespace weir::pipeline {
namespace {

class NoRows final : public RowSource {
 public:
  explicit NoRows(Columns columns) : columns_(std::move(columns)) {}
  const Columns& columns() const override { return columns_; }
  size_t parts() const override { return 1; }
  Status read(size_t, const BatchSink&) override { return {}; }

 private:
  Columns columns_;
};

std::optional<OnFailure> on_bad_header(const Definition& definition) {
  const auto& rules = definition.quality_rules;
  const auto rule = std::ranges::find(rules, QualityRule::Kind::header, &QualityRule::kind);
  return rule == rules.end() ? std::nullopt : std::optional(rule->on_failure);
}

}  // namespace

InputReader::InputReader(const Context& context, const LoadDefinitions& definitions,
                         const LoadOptions& options, const LoadInput& input,
                         std::optional<Columns> table)
    : context_(context),
      saved_(definitions.saved),
      asked_(definitions.effective),
      effective_(definitions.effective),
      options_(options),
      input_(input),
      table_(std::move(table)),
      read_context_(read_context_for(context, input)),
      rejects_(*input.scratch,
               effective_.source.max_rejected_rows.value_or(default_max_rejected_rows)) {
  if (table_) {
    std::erase_if(*table_, [&](const Column& column) {
      return is_provenance_column(column.name, context.settings.marker);
    });
  }
  // A file whose rows are all rejected must not change the pipeline's columns, or fail the run.
  if (on_bad_header(effective_) == OnFailure::reject &&
      !source_knowledge().settled_source().fields.empty()) {
    effective_.source.on_new_column = OnNewColumn::ignore;
    effective_.source.on_missing_column = OnMissingColumn::ignore;
  }
}

ColumnKnowledge InputReader::source_knowledge() const {
  const OnNewColumn on_new_field = asked_.source.on_new_column;
  if (!Stages::reshape(effective_))
    return {.definition = effective_,
            .given_types = options_.types,
            .table = table_,
            .on_new_field = on_new_field};
  return {.definition = effective_,
          .given_types = options_.types,
          .table = table_ ? std::optional(effective_.source.fields) : std::nullopt,
          .is_written = false,
          .on_new_field = on_new_field};
}

Result<bool> InputReader::prepare() {
  Result<bool> has_rows = open_and_plan();
  if (has_rows || has_rows.error().kind != ErrorKind::bad_data ||
      effective_.writing.delete_when.empty() || effective_.source.on_missing_column)
    return has_rows;
  // A file of nothing but deletes need not have the columns that they would not fill.
  effective_.source.on_missing_column = OnMissingColumn::ignore;
  return open_and_plan().value_or(false) && has_only_deletes().value_or(false) ? true : has_rows;
}

Result<bool> InputReader::has_only_deletes() {
  WEIR_TRY(read_through());
  const auto spool = WEIR_TRY(Spool::write(rows({}), context_, read_context_.scratch));
  return WEIR_TRY(rows_where(*spool, effective_.writing.delete_when)).count == spool->rows();
}

Result<bool> InputReader::open_and_plan() {
  source_ = WEIR_TRY(Intake::open(input_.files, source_knowledge(), read_context_));
  if (!Stages::reshape(effective_))
    source_->name_files(file_column(context_.settings.marker), input_.row_files);
  if (source_->input().has_rows()) {
    WEIR_TRY(plan());
    if (Stages::are_in(effective_) || effective_.source.reading.rejects()) WEIR_TRY(run_stages());
  }
  if (input_.tap && !input_.follows_locations && !source_->input().has_rows())
    WEIR_TRY(check_lone_header());
  if (has_rows()) return check_written_columns().transform([] { return true; });
  const bool writes_anyway = options_.allow_empty || input_.has_deletes;
  if (!writes_anyway || !table_ || table_->empty() || rejects_.count() > 0) return false;
  no_rows_ = std::make_unique<NoRows>(*table_);
  return true;
}

Status InputReader::check_lone_header() const {
  const Columns fields = source_->knowledge().settled_source().fields;
  const std::vector<formats::FoundColumn> found = source_->input().columns();
  const auto is_known = [&](const auto& one) {
    return find_column(fields, one.column.name).has_value();
  };
  if (fields.empty() || found.empty() || std::ranges::any_of(found, is_known)) return {};
  return fail(
      ErrorKind::bad_data,
      fmt("{} gave one line, which is not the pipeline's header", input_.files.front().name),
      "Have it print the header before its rows, every time.");
}

bool InputReader::has_rows() const {
  return source_->input().has_rows() && (!stages_ || stages_->count() > 0);
}

Status InputReader::plan() {
  const auto on_failure = on_bad_header(effective_);
  header_faults_ = header_faults(
      source_->input(), on_failure ? source_->knowledge().settled_source().fields : Columns());
  const auto fault = std::ranges::find_if_not(header_faults_, &std::string::empty);
  if (fault == header_faults_.end() || on_failure != OnFailure::fail) return source_->plan();
  return fail(ErrorKind::bad_data, fmt("{}, and validateFileHeader is set", *fault),
              "Correct the header, or change the definition's fields.");
}

Status InputReader::run_stages() {
  while (true) {
    rejects_.clear();
    stages_ = std::make_unique<Stages>(context_, asked_, table_, read_context_);
    const Status ran = stages_->run(*source_, header_faults_, rejects_);
    if (ran || ran.error().kind != ErrorKind::wrong_guess || !WEIR_TRY(source_->survey_all()))
      return ran;
    WEIR_TRY(plan());
  }
}

Status InputReader::check_written_columns() const {
  const Columns columns = stages_ ? stages_->rows().columns() : source_->planned().columns();
  for (const Column& stamp : provenance_columns(effective_, context_.settings.marker)) {
    if (!find_column(columns, stamp.name)) continue;
    return fail(ErrorKind::invalid,
                fmt("column {} has the name of a provenance column", stamp.name),
                "Rename it, or switch provenance.stamp off.");
  }
  const std::string file = file_column(context_.settings.marker).name;
  const size_t expected = stages_ && !Stages::reshape(effective_) ? 1 : 0;
  if (!input_.row_files.empty() &&
      std::cmp_greater(std::ranges::count(columns, file, &Column::name), expected))
    return fail(ErrorKind::invalid, fmt("column {} has the name of a provenance column", file),
                "Rename it.");
  return validate_columns(effective_, columns);
}

RowSource& InputReader::rows(const RunFacts& facts) {
  RowSource* rows = no_rows_.get();
  if (rows == nullptr && stages_) rows = &stages_->rows();
  if (rows == nullptr) {
    formats::InputRows& input = source_->start_reading();
    input.report_to(
        [this](int64_t done, int64_t total) { context_.observer.progress(done, total); });
    rows = &input;
  }
  // What comes out of a transformation can name its file only where there is just one.
  std::optional<std::string> file;
  if (!input_.row_files.empty() && Stages::reshape(effective_)) file = input_.row_files.front();
  stamped_ = with_provenance(*rows, effective_, context_.settings.marker, facts, file);
  return *stamped_;
}

Result<bool> InputReader::survey_all() {
  stamped_.reset();
  if (stages_ || !WEIR_TRY(source_->survey_all())) return false;
  WEIR_TRY(plan());
  WEIR_TRY(check_written_columns());
  return true;
}

Result<int64_t> InputReader::read_through() {
  if (stages_) return stages_->count();
  Result<int64_t> count = count_rows(rows({}));
  const bool again =
      !count && count.error().kind == ErrorKind::wrong_guess && WEIR_TRY(survey_all());
  return again ? count_rows(rows({})) : count;
}

Definition InputReader::learned() const {
  Definition definition = saved_;
  if (no_rows_) return definition;
  SourceSettings& source = definition.source;
  const SourceSettings& planned = source_->planned().source;
  source.fields = planned.fields;
  source.untyped = planned.untyped;
  source.inferred = planned.inferred;
  source.currencies = planned.currencies;
  source.schema_version = planned.schema_version;
  source.transformed.clear();
  if (effective_.transformation.reshapes()) source.transformed = stages_->rows().columns();
  if (!source.reading.delimiter) source.reading.delimiter = source_->input().delimiter();
  source.reading.insist_on_delimiter = false;
  source.reading.insist_on_encoding = false;
  source.reading.is_mark_of_other_delimiter = false;

  // What the first file proved is remembered, so that a later one that proves nothing reads alike.
  formats::Notation& notation = source.reading.notation;
  const formats::Notation& found = source_->input().notation();
  const formats::Notation& given = effective_.source.reading.notation;
  if (given == notation || !table_) {
    if (found.date_order) notation.date_order = found.date_order;
    // A point is what a comma-separated file has anyway, and saved it would bind all other files.
    const char delimiter = source.reading.delimiter.value_or(',');
    const auto proven = source_->input().proven_mark(delimiter);
    if (proven && (delimiter != ',' || proven == formats::DecimalMark::comma))
      notation.decimal_mark = proven;
    if (given.decimal_mark != saved_.source.reading.notation.decimal_mark)
      notation.decimal_mark = given.decimal_mark;
  }
  const auto has_escapes = [](const auto& file) { return file->facts().has_backslash_escapes; };
  if (!effective_.source.reading.escapes &&
      std::ranges::any_of(source_->input().files(), has_escapes))
    source.reading.escapes = formats::Escapes::backslash;
  return definition;
}

void InputReader::count_into(Run& run) const {
  if (!source_) return;
  // A later reading starts its count again, so the stages' own holds.
  run.counts = {.read = stages_ ? stages_->rows_read() : source_->counts().read,
                .rejected = rejects_.count()};
  if (!stages_) return;
  run.counts.added = std::max<int64_t>(stages_->count() + run.counts.rejected - run.counts.read, 0);
  run.quality = stages_->quality();
}

void InputReader::explain_into(Run& run) const {
  std::vector<std::string> notes = source_->notes();
  std::vector<std::string> warnings = source_->warnings();
  warnings.append_range(input_.warnings);
  warnings.append_range(read_context_.warnings);
  if (!read_context_.passed_over.empty())
    notes.push_back("passed over " + listed(read_context_.passed_over));
  if (stages_) {
    notes.append_range(stages_->notes());
    warnings.append_range(stages_->warnings());
  }
  for (const std::string& fault : header_faults_) {
    if (!fault.empty() && warnings.size() < 50) warnings.push_back(fault);
  }
  if (rejects_.count() > 0) {
    warnings.push_back(
        fmt("rejected {}, starting with {}", count_of(rejects_.count(), "row"), rejects_.first()));
  }
  for (std::string& text : notes) run.add(Level::info, std::move(text));
  for (std::string& text : warnings) run.add(Level::warning, std::move(text));
}

void InputReader::describe_into(LoadReport& report) const {
  if (!source_) return;
  report.files.clear();
  for (const auto& file : source_->input().files()) report.files.push_back(file->facts());
  report.notation = source_->input().notation();
}

}  // namespace weir::pipeline
