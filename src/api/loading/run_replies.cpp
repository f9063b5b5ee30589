#include "api/loading/run_replies.h"

#include <algorithm>
#include <span>

#include "api/reply.h"
#include "api/reply_text.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "pipeline/definition_json.h"
#include "storage/location.h"

namespace weir::api {
namespace {

using pipeline::Level;
using pipeline::Run;

RunOutcome outcome_of(const Run& run) {
  const bool changed_nothing = run.succeeded() && run.written.rows == 0 &&
                               run.written.table.name.empty() && run.written.table.location.empty();
  const std::optional<ChangeCounts> changes =
      changed_nothing ? ChangeCounts{} : run.written.changes;
  const auto changed = [&](int64_t ChangeCounts::* count) {
    return changes.transform([&](const ChangeCounts& all) { return all.*count; });
  };
  return {.pipeline = run.pipeline,
          .status = run.status,
          .record_count = run.written.rows,
          .read_count = run.counts.read,
          .rejected_count = run.counts.rejected,
          .removed_count = run.removed_rows(),
          .skipped_files = run.skipped_files,
          .added_count = run.counts.added,
          .inserted_count = changed(&ChangeCounts::inserted),
          .updated_count = changed(&ChangeCounts::updated),
          .deleted_count = changed(&ChangeCounts::deleted),
          .error = run.error ? run.error->describe() : "",
          .fix = run.error ? run.error->fix : "",
          .reject_file = run.reject_file,
          .table = {run.written.table},
          .idempotency_key = run.idempotency_key,
          .run_id = run.id,
          .mode = run.mode,
          .source = run.source,
          .version = run.definition_version,
          .duration_ms = (run.finished_ms > 0 ? run.finished_ms : now_ms()) - run.started_ms};
}

RunFindings findings_of(const Run& run) {
  return {run.texts(Level::warning), run.texts(Level::info),
          each_of(run.quality, [](const pipeline::RuleResult& rule) {
            return RuleOutcome{rule.name, rule.on_failure, rule.failed,
                               each_as<RuleOutcome::Sample>(rule.samples)};
          })};
}

ShownReading reading_of(const pipeline::LoadReport& report) {
  constexpr size_t most_listed = 100;
  const auto spelled = [](const auto& choice) {
    return choice ? std::string(pipeline::spelling(*choice)) : "";
  };
  const auto shown_file = [](const formats::FileFacts& file) {
    return ShownReading::ReadFile{
        file.name,     std::string(pipeline::spelling(file.format)),
        file.encoding, file.delimiter ? std::string(1, *file.delimiter) : "",
        file.sheet,    file.skipped_rows};
  };
  return {std::ssize(report.files),
          each_of(std::span(report.files).first(std::min(report.files.size(), most_listed)),
                  shown_file),
          spelled(report.notation.decimal_mark), spelled(report.notation.date_order),
          spelled(report.notation.date_serials)};
}

std::string table_facts(const RunTable& table) {
  return fact("Table", table.name) + fact("Location", shown_location(table.location)) +
         fact("Snapshot", table.snapshot_id);
}

std::string column_list(const LoadResult& load) {
  if (!load.columns || load.columns->empty()) return "";
  TextTable table({{"Column"}, {"Type"}});
  for (const auto& [name, type] : *load.columns) table.add({name, type});
  return fmt("\n  {}\n", replace_all(without_trailing(table.take_text(), '\n'), "\n", "\n  "));
}

/// Whether DuckDB takes `name` as a table's without quotes.
bool is_bare_name(const std::string& name) {
  constexpr std::string_view keywords =
      " all analyse analyze and anti any array as asc asof asymmetric at authorization binary both "
      "by case cast check collate collation column concurrently constraint create cross default "
      "deferrable desc describe distinct do else end except false fetch for foreign freeze from "
      "full glob group having ilike in initially inner intersect into is isnull join lambda "
      "lateral leading left like limit natural not notnull null offset on only or order outer "
      "overlaps pivot pivot_longer pivot_wider placing positional primary qualify references "
      "returning right select semi show similar some summarize symmetric table tablesample then to "
      "trailing true union unique unpack unpivot using variadic verbose when where window with ";
  return snake_case(name) == name && !is_digit(name[0]) && !keywords.contains(fmt(" {} ", name));
}

std::string next_steps(const std::string& name) {
  const std::string query = is_bare_name(name)
                                ? fmt("query \"select * from {} limit 10\"", name)
                                : fmt("query --pipeline {} --limit 10", shell_word(name));
  const std::string weir = own_command();
  return fmt("\nNext:\n  {} {}\n  {} pipeline show {}\n", weir, query, weir, shell_word(name));
}

/// Says where the rows went that were read and not loaded.
std::string count_facts(const RunOutcome& run, const std::vector<RuleOutcome>& quality) {
  std::vector<std::string> parts;
  for (const auto& [count, word] : {std::pair(run.added_count, "added"),
                                    {run.rejected_count, "rejected"},
                                    {run.removed_count, "removed"}}) {
    if (count > 0) parts.push_back(fmt("{} {}", with_commas(count), word));
  }
  std::string text;
  if (!parts.empty())
    text = fact("Read", fmt("{}: {}", count_of(run.read_count, "row"), listed(parts)));
  if (run.updated_count > 0 || run.deleted_count > 0 ||
      (run.inserted_count && run.inserted_count != run.record_count)) {
    text +=
        fact("Changed", fmt("{} inserted, {} updated, {} deleted", with_commas(*run.inserted_count),
                            with_commas(*run.updated_count), with_commas(*run.deleted_count)));
  }
  if (run.skipped_files > 0) text += fact("Skipped", count_of(run.skipped_files, "file"));
  if (!run.reject_file.empty())
    text += fact("Rejects", fmt("{} runs rejects {}", own_command(), run.run_id));
  for (const RuleOutcome& rule : quality) {
    const std::string failed =
        fmt("{} failed ({})", count_of(rule.failed_count, "row"), rule.on_failure);
    text += fact("Rule", fmt("{}: {}", rule.rule, rule.failed_count == 0 ? "passed" : failed));
    for (const RuleOutcome::Sample& sample : rule.samples) {
      text += fmt("    {} line {}: {}\n", printable(sample.file), sample.line,
                  printable(first_code_points(sample.row, 100)));
    }
  }
  return text;
}

/// What was guessed, as the flags that would set it.
std::string reading_flags(const ShownReading& reading) {
  const auto flag = [](const char* name, const std::string& value) {
    if (value.empty()) return value;
    return fmt(" {} {}", name, value == "\t" ? "tab" : printable(shell_word(value)));
  };
  std::string text;
  for (const ShownReading::ReadFile& file : reading.files) {
    text +=
        fmt("  {}: {}{}{}{}{}\n", printable(file.name), file.format, flag("--sheet", file.sheet),
            flag("--encoding", file.encoding), flag("--delimiter", file.delimiter),
            flag("--skip-rows", file.skip_rows ? std::to_string(*file.skip_rows) : ""));
  }
  const std::string values = flag("--decimal-mark", reading.decimal_mark) +
                             flag("--date-order", reading.date_order) +
                             flag("--date-serials", reading.date_serials);
  if (!values.empty()) text += fmt("  Values:{}\n", values);
  return text.empty() ? text : "\nRead as:\n" + text;
}

}  // namespace

std::string shown_location(const std::string& location) {
  return storage::local_path(location).value_or(location);
}

LoadResult load_result(const Run& run) {
  LoadResult result{outcome_of(run), findings_of(run)};
  result.finished_ms = run.finished_ms;
  return result;
}

LoadResult load_result(const std::string& pipeline, const Result<pipeline::LoadReport>& outcome,
                       bool is_dry_run) {
  const Run unstarted{.pipeline = pipeline,
                      .status = pipeline::RunStatus::error,
                      .error = outcome.error_or(Error{})};
  const Run& run = outcome ? outcome->run : unstarted;
  LoadResult result = load_result(run);
  result.failure = run.error;
  result.has_started = outcome.has_value();
  result.dry_run = is_dry_run;
  if (is_dry_run) result.run_id.clear();
  if (!outcome) return result;
  if (run.succeeded() && !outcome->repeated) {
    result.columns = each_of(outcome->columns, [](const Column& column) {
      return LoadResult::LoadedColumn{column.name, to_string(column.type)};
    });
  }
  if (!outcome->files.empty()) result.reading = reading_of(*outcome);
  result.created_pipeline = outcome->created_pipeline;
  result.repeated = outcome->repeated;
  result.steps = outcome->steps;
  return result;
}

RunSummary run_summary(const Run& run) {
  const RunOutcome outcome = outcome_of(run);
  return {
      outcome,           run.id,         duration_text(outcome.duration_ms),       {run.started_ms},
      {run.finished_ms}, run.started_ms, std::max(run.started_ms, run.finished_ms)};
}

RunDetails run_details(const Run& run) {
  const bool is_done = run.status != pipeline::RunStatus::processing;
  RunDetails details{run_summary(run), findings_of(run), {is_done, run.status}};
  const auto add = [&](int64_t time_ms, const char* state, Level level, const std::string& text) {
    details.events.push_back({std::ssize(details.events) + 1,
                              time_ms,
                              {time_ms},
                              run.pipeline,
                              run.id,
                              run.source,
                              state,
                              level,
                              text});
  };
  add(run.started_ms, "begin", Level::info, "started to load " + run.source);
  for (const pipeline::Event& event : run.events)
    add(event.time_ms, "processing", event.level, event.text);
  if (is_done) {
    add(run.finished_ms, "end", run.succeeded() ? Level::info : Level::error,
        run.succeeded() ? "loaded " + count_of(run.written.rows, "row") : "failed");
  }
  details.rollup.jobs.push_back({run.id,
                                 run.pipeline,
                                 run.source,
                                 run.status,
                                 {run.started_ms},
                                 {details.updated_at},
                                 details.total_time});
  if (run.error) details.rollup.jobs.back().last_error = {details.error};
  return details;
}

std::string LoadResult::target_text() const {
  if (!created_pipeline) return printable(pipeline);
  return fmt("the new pipeline {}, {} Iceberg table in Weir's own store at {},",
             printable(pipeline), storage::local_path(table.location) ? "a local" : "an",
             printable(shown_location(table.location)));
}

std::string LoadResult::text() const {
  const std::string rows = count_of(record_count, "row");
  const std::string counts = count_facts(*this, quality);
  std::string noted;
  for (const std::string& note : notes) noted += fact("Note", note);
  if (dry_run) {
    std::string plan = fmt("Read {} from {}, and changed nothing.{}\n", count_of(read_count, "row"),
                           printable(source), steps.empty() ? "" : " A load would:");
    for (const std::string& step : steps) plan += fmt("  - {}\n", printable(step));
    return plan + counts + noted + (reading ? reading_flags(*reading) : "") + column_list(*this);
  }
  if (repeated) {
    return fmt("Nothing to do: run {} already loaded these {} into {}.\n{}", run_id, rows,
               printable(pipeline),
               idempotency_key ? ""
                               : "It was interrupted before it could say so. To add them a second "
                                 "time, load them with --again.\n");
  }
  if (skipped_files > 0 && read_count == 0) {
    return fmt("Nothing to do: {} already holds the rows of {}. To add them a second time, pass "
               "--again.\n",
               printable(pipeline), count_of(skipped_files, "file")) +
           fact("Run", run_id) + noted;
  }
  const std::string facts = fact("Run", run_id) + counts + noted;
  if (record_count == 0 && table.empty())
    return fmt("Loaded nothing from {}.\n", printable(source)) + facts;
  return fmt("{} {} from {} into {} in {}.\n", mode == "merge" ? "Merged" : "Loaded", rows,
             printable(source), target_text(), duration_text(duration_ms)) +
         fact("Mode", mode == "overwrite" ? mode : "") + table_facts(table) + facts +
         (created_pipeline ? column_list(*this) + next_steps(pipeline) : "");
}

std::string RunDetails::text() const {
  TextTable log({{"Time (UTC)"}, {"Level"}, {"Event"}});
  for (const RunEvent& event : events)
    log.add({short_time(event.date_time), std::string(to_string(event.code)), event.description});
  return fmt("Run {}\n", run_id) + fact("Pipeline", fmt("{}, version {}", pipeline, version)) +
         fact("Status", to_string(status)) + fact("Source", source) + fact("Mode", mode) +
         fact("Rows", with_commas(record_count)) + fact("Took", total_time) + table_facts(table) +
         count_facts(*this, quality) + "\n" + log.take_text();
}

std::string run_list_text(const std::vector<RunSummary>& runs) {
  if (runs.empty()) return fmt("No runs yet. Start one with: {} load FILE\n", own_command());
  TextTable table({{"Run"},
                   {"Pipeline"},
                   {"Status"},
                   {"Rows", true},
                   {"Started (UTC)"},
                   {"Took", true},
                   {"Source"}},
                  60);
  for (const RunSummary& run : runs) {
    table.add({run.run_id, run.pipeline, std::string(to_string(run.status)),
               with_commas(run.record_count), short_time(run.start_time), run.total_time,
               run.source});
  }
  return table.take_text();
}

}  // namespace weir::api
