#include "pipeline/load_setup.h"

#include "base/clock.h"
#include "base/ids.h"
#include "base/text.h"
#include "base/wording.h"
#include "pipeline/definition_store.h"
#include "pipeline/input/locations.h"
#include "pipeline/repeats/content.h"
#include "pipeline/repeats/landing_store.h"
#include "pipeline/run_store.h"
#include "pipeline/validate.h"
#include "storage/location.h"

namespace weir::pipeline {

namespace {

/// The first of `runs` whose rows are still there. Undoing a rollback can bring back an earlier
/// one.
Result<std::optional<Run>> first_standing(const std::vector<Run>& runs, Destination& destination) {
  for (const Run& run : runs) {
    if (!WEIR_TRY(destination.was_rolled_back(run.written.table))) return run;
  }
  return std::nullopt;
}

std::vector<std::string> names_of(const std::vector<formats::InputFile>& files) {
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const formats::InputFile& file : files) names.push_back(file.name);
  return names;
}

/// 0.1.0 took no values from folders, so its fingerprints end before them.
Result<bool> has_same_content(const Context& context, const Run& first, const Run& run) {
  if (first.fingerprint == run.fingerprint) return true;
  return first.fingerprint == without_folder_values(run.fingerprint) &&
         !WEIR_TRY(LandingStore(context.database, run.pipeline).knows_files_of(first.id));
}

}  // namespace

Result<LoadInput> LoadInput::open(const Context& context, const LoadRequest& request) {
  LoadInput input{.scratch = WEIR_TRY(Scratch::create(context.settings.temporary_folder)),
                  .tap = request.tap};
  for (const std::string& location : request.files)
    WEIR_TRY(add_location(context, location, request.options.source_secret, input));
  if (input.files.empty())
    return fail(ErrorKind::usage, "there is no file to load", "Give at least one.");
  NamedFiles named;
  std::vector<std::optional<FileStamp>> stamps(input.files.size());
  for (size_t i = 0; i < input.files.size(); ++i) {
    formats::InputFile& file = input.files[i];
    WEIR_TRY(named.add(file.name));
    const bool is_copy = file.path != file.name;
    const bool is_pipe = is_copy && !storage::bucket_and_key(file.name);
    if (i < request.names.size()) {
      file.name = request.names[i];
    } else if (!is_copy) {
      stamps[i] = WEIR_TRY(FileStamp::of(file.path));
    }
    input.origins.push_back({.is_stream = is_pipe || file.name == formats::standard_input_name});
  }
  formats::Fingerprints prints = WEIR_TRY(formats::fingerprints(input.files, context.cancellation));
  for (size_t i = 0; i < input.files.size(); ++i) {
    if (const auto& stamp = stamps[i])
      input.watched.push_back({input.files[i], *stamp, prints.each[i]});
    input.origins[i].fingerprint = std::move(prints.each[i]);
  }
  input.fingerprint = std::move(prints.whole);
  return input;
}

std::string LoadInput::source() const { return listed(names_of(files)); }

Result<LoadDefinitions> LoadDefinitions::find(const Context& context, const LoadRequest& request) {
  const auto stored = WEIR_TRY(DefinitionStore(context.database).find(request.pipeline));
  if (!stored && !request.may_create)
    return fail(DefinitionStore(context.database).get(request.pipeline).error_or(Error{}));
  if (!stored) WEIR_TRY(DefinitionStore(context.database).check_no_failed_apply(request.pipeline));
  Definition effective = WEIR_TRY(
      with_options(stored.value_or(default_definition(request.pipeline)), request.options));
  // Keys and partitions are checked against the columns once the files' own are known.
  Definition without_columns = effective;
  without_columns.source.fields.clear();
  WEIR_TRY(validate(without_columns));
  if (request.options.allow_empty && effective.mode() != WriteMode::overwrite) {
    return fail(ErrorKind::usage, "--allow-empty applies only to an overwrite",
                "Pass --mode overwrite too, or leave it out.");
  }
  return LoadDefinitions{stored.value_or(effective), effective};
}

formats::Workspace workspace_for(const Context& context, const LoadInput& input) {
  return {.scratch = *input.scratch,
          .cancellation = context.cancellation,
          .most_unpacked_bytes = std::min(context.settings.max_unpacked_mb, int64_t{1} << 40) << 20,
          .passed_over = input.passed_over};
}

Settings settings_for_load(Settings settings, const LoadRequest& request) {
  if (request.options.allow_shrink || request.options.allow_empty) settings.fail_on_shrink = false;
  return settings;
}

Run new_run(const LoadRequest& request, const LoadInput& input,
            const LoadDefinitions& definitions) {
  return {.id = request.run_id.value_or(random_uuid()),
          .pipeline = definitions.saved.name,
          .definition_version = definitions.saved.version,
          .mode = spelling(definitions.effective.mode()),
          .source = input.source(),
          .fingerprint = input.fingerprint + part_suffix(definitions.effective.source.reading) +
                         folder_values_suffix(names_of(input.files)),
          .idempotency_key = request.idempotency_key,
          .started_ms = now_ms()};
}

RunFacts facts_of(const Run& run, const LoadInput& input) {
  std::vector<std::string> names;
  names.reserve(input.files.size());
  for (const formats::InputFile& file : input.files) names.emplace_back(file_name(file.name));
  return {run.id,    run.started_ms,  run.definition_version, listed(names),
          input.tap, run.fingerprint, run.idempotency_key};
}

std::string no_rows_warning(const Run& run) {
  const bool could_empty = run.mode == spelling(WriteMode::overwrite) && run.counts.rejected == 0;
  return fmt("{}, so nothing was changed{}",
             run.counts.read == 0 ? "the input has no rows" : "no row was left to load",
             could_empty ? ". To empty the table, pass --allow-empty." : "");
}

void warn_of_same_bytes(const Context& context, Run& run, Destination& destination) {
  if (run.mode != spelling(WriteMode::append) || run.written.rows == 0) return;
  const auto earlier =
      RunStore(context.database)
          .with_fingerprint(run.pipeline, run.fingerprint)
          .and_then([&](const auto& found) { return first_standing(found, destination); });
  if (!earlier || !*earlier) return;
  run.add(Level::warning,
          fmt("run {} loaded identical content on {}, so these rows may now be there twice. "
              "--idempotency-key makes a repeat a no-op.",
              (*earlier)->id, iso_instant((*earlier)->started_ms).substr(0, 10)));
}

Result<std::optional<Run>> find_repeated(const Context& context, const Run& run,
                                         Destination& destination) {
  RunStore runs(context.database);
  if (run.idempotency_key) {
    auto first = WEIR_TRY(
        first_standing(WEIR_TRY(runs.with_key(run.pipeline, *run.idempotency_key)), destination));
    if (!first || WEIR_TRY(has_same_content(context, *first, run))) return first;
    return fail(ErrorKind::conflict,
                fmt("the idempotency key {} was used by run {}, for other content",
                    in_quotes(*run.idempotency_key), first->id),
                "Use a new key for new content.");
  }
  auto earlier = WEIR_TRY(runs.with_fingerprint(run.pipeline, run.fingerprint));
  earlier.resize(std::min<size_t>(earlier.size(), 1));
  // Only an append can double rows; any other mode has to take effect, whatever came between.
  std::erase_if(earlier, [&](const Run& last) {
    return !last.unreported || last.mode != run.mode || run.mode != spelling(WriteMode::append);
  });
  if (earlier.empty() || WEIR_TRY(runs.has_overwrite_since(earlier.front()))) return std::nullopt;
  return first_standing(earlier, destination);
}

void warn_of_move(const Context& context, Run& first) {
  DefinitionStore definitions(context.database);
  const auto then = definitions.get_version(first.pipeline, first.definition_version);
  const auto now = definitions.get(first.pipeline);
  if (!then || !now || place_of(*then) == place_of(*now)) return;
  first.status = RunStatus::warning;
  first.add(Level::warning,
            fmt("these rows landed in {}, and the pipeline now writes to {}. Nothing was loaded "
                "there: if it lacks them, load them under a new key.",
                place_of(*then), place_of(*now)));
}

}  // namespace weir::pipeline
