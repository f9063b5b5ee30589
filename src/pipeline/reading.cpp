#include "pipeline/reading.h"

#include "base/text.h"
#include "base/wording.h"
#include "pipeline/validate.h"

namespace weir::pipeline {

Result<std::unique_ptr<Reading>> Reading::open(const Context& context, const Definition& saved,
                                               const Definition& effective,
                                               const LoadOptions& options,
                                               const std::vector<formats::InputFile>& files,
                                               std::optional<Columns> table, Scratch& scratch) {
  if (table)
    std::erase_if(*table, [&](const Column& column) {
      return is_provenance_column(column.name, context.settings.marker);
    });
  auto reading = std::make_unique<Reading>(
      context, saved, ColumnKnowledge{effective, options.types, std::move(table)},
      files.size() == 1 ? files.front().name : "every file");
  reading->input_ = WEIR_TRY(formats::CsvInput::open(
      files, effective.source.csv, reading->knowledge_.known(), scratch, context.cancellation));
  if (!reading->has_rows()) return reading;
  // Types that nobody declared are checked against partitions too, so those need to be final.
  if (!effective.source.untyped.empty()) WEIR_TRY(reading->input_->look_closer());
  WEIR_TRY(reading->plan());
  return reading;
}

Status Reading::plan() {
  plan_ = WEIR_TRY(plan_columns(knowledge_, input_->columns(), source_name_));
  const Columns columns = plan_.columns();
  for (const Column& stamp : provenance_columns(knowledge_.definition, context_.settings.marker)) {
    if (!find_column(columns, stamp.name)) continue;
    return fail(ErrorKind::invalid,
                fmt("column {} has the name of a provenance column", stamp.name),
                "Rename it, or switch provenance.stamp off.");
  }
  return validate_columns(knowledge_.definition, columns);
}

RowSource& Reading::rows(const RunFacts& facts) {
  rows_ = input_->rows(plan_.requests);
  rows_->report_to(
      [this](int64_t done, int64_t total) { context_.observer.progress(done, total); });
  stamped_ = with_provenance(*rows_, knowledge_.definition, context_.settings.marker, facts);
  return *stamped_;
}

Definition Reading::learned() const {
  Definition definition = saved_;
  Source& source = definition.source;
  source.fields = plan_.source.fields;
  source.untyped = plan_.source.untyped;
  source.inferred = plan_.source.inferred;
  source.schema_version = plan_.source.schema_version;
  if (!source.csv.delimiter) source.csv.delimiter = input_->delimiter();
  source.csv.insist_on_delimiter = false;

  // What the first file proved is remembered, so that a later one that proves nothing reads alike.
  formats::Notation& notation = source.csv.notation;
  const formats::Notation& found = input_->notation();
  const bool from_flag = knowledge_.definition.source.csv.notation != notation;
  if (!from_flag || !knowledge_.table) {
    if (found.date_order) notation.date_order = found.date_order;
    if (found.decimal_mark == formats::DecimalMark::comma || from_flag) {
      notation.decimal_mark = found.decimal_mark;
    }
  }
  return definition;
}

int64_t Reading::learned_version() const {
  return saved_.version + (saved_.version == 0 || learned().source != saved_.source ? 1 : 0);
}

std::vector<std::string> Reading::warnings() const {
  std::vector<std::string> warnings = input_->warnings(plan_.requests);
  warnings.append_range(plan_.warnings);
  return warnings;
}

std::vector<std::string> Reading::notes() const {
  std::vector<std::string> notes;
  if (!widened_.empty())
    notes.push_back(fmt("a late value widened {}, so the load started again", listed(widened_)));
  if (rows_ != nullptr && rows_->bare_rows() > 0) {
    notes.push_back(
        fmt("left out {} of nothing but delimiters", count_of(rows_->bare_rows(), "row")));
  }
  return notes;
}

Result<bool> Reading::look_closer() {
  const Columns before = plan_.columns();
  stamped_.reset();
  rows_.reset();
  if (!WEIR_TRY(input_->look_closer())) return false;
  WEIR_TRY(plan());
  for (const Column& column : plan_.columns()) {
    const auto earlier = find_column(before, column.name);
    if (earlier && before[*earlier].type != column.type)
      widened_.push_back(fmt("{} to {}", column.name, to_string(column.type)));
  }
  return true;
}

}  // namespace weir::pipeline
