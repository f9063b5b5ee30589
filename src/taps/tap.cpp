#include "taps/tap.h"

#include "base/cron/cron.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "pipeline/validate.h"
#include "taps/extractor.h"

namespace weir::taps {

using pipeline::require;

access::Subject subject_of(const Tap& tap) {
  return {.pipeline = tap.target_pipeline, .catalog = tap.catalog, .tap = tap.name};
}

Status validate(const Tap& tap) {
  WEIR_TRY(pipeline::validate_name(tap.name).transform_error([&](Error error) {
    error.message = fmt("name: {} cannot be a tap's name", in_quotes(tap.name));
    return error;
  }));
  if (!tap.target_pipeline.empty())
    WEIR_TRY(within("targetPipeline", pipeline::validate_name(tap.target_pipeline)));
  WEIR_TRY(require(printable(tap.source) == tap.source && tap.source.size() <= 500, "source",
                   "cannot name a source", "Use up to 500 printable characters."));
  WEIR_TRY(tap.extractor->validate(tap));
  WEIR_TRY(validate_params(tap.params));
  const int64_t seconds = tap.timeout_seconds.value_or(1);
  WEIR_TRY(require(seconds >= 1 && seconds <= 604'800, "timeoutSeconds", "is out of range",
                   "Use 1 to 604800, which is a week."));
  WEIR_TRY(within("timeZone", Cron::parse("@daily", tap.time_zone)));
  if (!tap.cron.empty()) WEIR_TRY(within("cronExpression", Cron::parse(tap.cron, tap.time_zone)));
  return require(tap.cron.empty() || !tap.target_pipeline.empty(), "cronExpression",
                 "would fetch rows that go nowhere", "Give a targetPipeline too.");
}

Status validate_params(const TextMap& params) {
  for (const auto& [name, value] : params) {
    WEIR_TRY(require(is_plain_name(name), "params", fmt("{} cannot be a name", in_quotes(name)),
                     "Use letters, digits and underscores."));
    WEIR_TRY(require(!value.contains('\0') && value.size() <= 65'536, "params." + name,
                     "cannot be passed on", "Use up to 64 KB of text."));
  }
  return {};
}

Tap with_current_script(Tap tap) {
  tap.extractor = tap.extractor->as_on_disk();
  tap.script_sha = tap.extractor->identity(tap.script_sha);
  return tap;
}

std::string source_of(const Tap& tap) {
  const std::string source = tap.source.empty() ? tap.extractor->source() : tap.source;
  return source.empty() ? "tap:" + tap.name : source;
}

}  // namespace weir::taps
