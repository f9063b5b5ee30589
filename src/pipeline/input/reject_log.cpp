#include "pipeline/input/reject_log.h"

#include "base/digest.h"
#include "base/json.h"
#include "base/json_reader.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/input_file.h"
#include "pipeline/changes/traces.h"
#include "pipeline/run_files.h"
#include "pipeline/run_store.h"
#include "storage/location.h"
#include "storage/stores.h"

namespace weir::pipeline {
namespace {

Result<formats::RejectedRow> parse_rejected(std::string_view line) {
  const JsonReader in = WEIR_TRY(JsonReader::parse(line));
  return in.finish(formats::RejectedRow{
      in["file"].text(), in["line"].integer(), in["column"].text_or(""), in["value"].maybe_text(),
      in["rule"].text_or(""), in["reason"].text(), in["fix"].text_or(""), in["row"].text()});
}

}  // namespace

Json to_json(const formats::RejectedRow& row) {
  Json json = {{"file", row.file}, {"line", row.line}};
  put_unless_empty(json, "column", row.column);
  put_if_set(json, "value", row.value);
  put_unless_empty(json, "rule", row.rule);
  json["reason"] = row.reason;
  put_unless_empty(json, "fix", row.fix);
  json["row"] = row.row;
  return json;
}

Status RejectLog::add(size_t stream, const formats::RejectedRow& row) {
  const std::string line = to_text(to_json(row)) + "\n";
  const std::scoped_lock lock(mutex_);
  if (!streams_.contains(stream)) {
    std::string first = fmt("{} line {}{}{}: {}", row.file, row.line,
                            row.column.empty() ? "" : ", column ", row.column, row.reason);
    streams_.emplace(stream, Stream{WEIR_TRY(File::create(scratch_.new_path(".rejects"))), first});
  }
  if (++count_ <= limit_) return streams_.at(stream).file.write(line);
  return fail(
      ErrorKind::bad_data,
      fmt("more than {} would be rejected, starting with {}", count_of(limit_, "row"), first()),
      "Correct the file, or raise the limit with --max-rejected or maxRejectedRows.");
}

void RejectLog::clear() {
  streams_.clear();
  count_ = 0;
}

Result<std::string> RejectLog::save(const Context& context, const Run& run) const {
  std::string location =
      fmt("{}/{}.jsonl", run_files_folder(context.settings, "_rejects", run.pipeline),
          percent_encode(run.id, "-"));
  const auto store = WEIR_TRY(built_in_store(context.settings));
  const auto object = WEIR_TRY(store->create(location));
  for (const auto& [index, stream] : streams_) {
    const formats::InputFile rows{location, stream.file.path(), WEIR_TRY(stream.file.size())};
    WEIR_TRY(formats::for_each_piece(rows, 0, rows.size, [&](std::string_view piece) {
      return object->write(piece).transform([&] { return piece.size(); });
    }));
  }
  WEIR_TRY(object->finish());
  return location;
}

Result<std::vector<formats::RejectedRow>> read_rejects(const Context& context, const Run& run,
                                                       int64_t skip, int64_t limit) {
  std::vector<formats::RejectedRow> rows;
  if (run.reject_file.empty()) return rows;
  const auto store = WEIR_TRY(built_in_store(context.settings));
  // The home may have been moved since the run recorded where the file is.
  const std::string location =
      fmt("{}/{}", run_files_folder(context.settings, "_rejects", run.pipeline),
          file_name(run.reject_file));
  const auto size = WEIR_TRY(store->size_of(location));
  if (!size) {
    return fail(ErrorKind::not_found, fmt("the reject file of run {} is gone", run.id),
                "Resetting or deleting a pipeline removes its reject files.");
  }
  constexpr int64_t piece = int64_t{1} << 20;
  constexpr size_t most_bytes = size_t{16} << 20;
  size_t bytes = 0;
  const auto wants_more = [&] { return std::ssize(rows) < limit && bytes < most_bytes; };
  std::string held;
  for (int64_t offset = 0; offset < *size && wants_more(); offset += piece) {
    WEIR_TRY(context.cancellation.check());
    held += WEIR_TRY(store->read_range(location, offset, piece));
    std::string_view rest = held;
    while (rest.contains('\n') && wants_more()) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(line.size() + 1);
      if (skip-- > 0) continue;
      rows.push_back(WEIR_TRY(within(location, parse_rejected(line))));
      bytes += line.size();
    }
    held.erase(0, held.size() - rest.size());
  }
  return rows;
}

Result<int64_t> erase_rejects(const Context& context, const std::string& pipeline,
                              const Traces& traces) {
  if (WEIR_TRY(RunStore(context.database).with_reject_files(pipeline)).empty()) return 0;
  const auto store = WEIR_TRY(built_in_store(context.settings));
  int64_t count = 0;
  for (const std::string& location :
       WEIR_TRY(store->locations(run_files_folder(context.settings, "_rejects", pipeline)))) {
    WEIR_TRY(context.cancellation.check());
    if (!location.ends_with(".jsonl")) continue;
    const int64_t before = count;
    std::string kept;
    for (const std::string& line : split(WEIR_TRY(store->read(location)), '\n')) {
      if (line.empty()) continue;
      formats::RejectedRow row = WEIR_TRY(within(location, parse_rejected(line)));
      if (traces.in_row(row.row) || traces.in_row(row.value.value_or("")) ||
          traces.in_message(row.reason)) {
        row = {.file = row.file, .line = row.line, .reason = erased_mark, .row = erased_mark};
        ++count;
      }
      kept += to_text(to_json(row)) + "\n";
    }
    if (count > before) WEIR_TRY(store->put(location, kept));
  }
  return count;
}

}  // namespace weir::pipeline
