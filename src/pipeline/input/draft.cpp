#include "pipeline/input/draft.h"

#include "pipeline/input/input_reader.h"
#include "pipeline/validate.h"

namespace weir::pipeline {

Result<Draft> draft_definition(const Context& context, const LoadRequest& sample) {
  WEIR_TRY(validate_name(sample.pipeline));
  const LoadInput input = WEIR_TRY(LoadInput::open(context, sample));
  const Definition blank =
      WEIR_TRY(with_options(default_definition(sample.pipeline), sample.options));
  const LoadDefinitions definitions{blank, blank};
  InputReader reading(context, definitions, sample.options, input, std::nullopt);
  if (!WEIR_TRY(reading.prepare())) {
    return fail(ErrorKind::bad_data, "the sample has no rows to draft a definition from",
                "Give a file with a header and some typical rows.");
  }
  WEIR_TRY(reading.read_through());
  Run run;
  reading.explain_into(run);
  Draft draft{reading.learned(), run.texts(Level::warning)};
  draft.definition.source.inferred.clear();  // Whoever saves the draft declares its types.
  return draft;
}

}  // namespace weir::pipeline
