#include "base/clock.h"
#include "base/text.h"
#include "pipeline/load.h"
#include "pipeline/load_setup.h"

namespace weir::pipeline {

Result<LoadReport> dry_run(const Context& context, const LoadRequest& request) {
  const LoadInput input = WEIR_TRY(LoadInput::open(context, request));
  const LoadDefinitions definitions = WEIR_TRY(LoadDefinitions::find(context, request));
  LoadReport report{.run = new_run(request, input, definitions)};
  Run& run = report.run;
  const auto destination = WEIR_TRY(context.destination(definitions.effective));
  const auto reading = WEIR_TRY(
      Reading::open(context, definitions.saved, definitions.effective, request.options, input.files,
                    WEIR_TRY(destination->existing_columns()), *input.scratch));
  if (const auto first = WEIR_TRY(find_repeated(context, run, *destination))) {
    report.steps.push_back(fmt("do nothing, because run {} already made this load", first->id));
  } else if (!reading->has_rows()) {
    run.add(Level::warning, no_rows_warning);
  } else {
    auto rows = count_rows(reading->rows({}));
    if (!rows && rows.error().kind == ErrorKind::wrong_guess && WEIR_TRY(reading->look_closer())) {
      rows = count_rows(reading->rows({}));
    }
    run.written.rows = WEIR_TRY(rows);
    run.definition_version = reading->learned_version();
    for (std::string& warning : reading->warnings()) run.add(Level::warning, std::move(warning));
    warn_of_same_bytes(context, run, *destination);
    report.columns = reading->rows({}).columns();
    if (definitions.saved.version == 0)
      report.steps.push_back(fmt("create the pipeline {}", run.pipeline));
    report.steps.append_range(
        WEIR_TRY(destination->describe(report.columns, facts_of(run, input))));
  }
  run.status = run.texts(Level::warning).empty() ? RunStatus::success : RunStatus::warning;
  run.finished_ms = now_ms();
  return report;
}

}  // namespace weir::pipeline
