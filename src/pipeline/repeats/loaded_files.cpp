#include "pipeline/repeats/loaded_files.h"

#include <map>
#include <set>

#include "base/digest.h"
#include "formats/table_file.h"
#include "pipeline/input/reject_log.h"
#include "pipeline/repeats/table_history.h"
#include "pipeline/target.h"

namespace weir::pipeline {
namespace {

using CountsByName = std::map<std::string, int64_t>;

Result<CountsByName> rejects_by_file(const Context& context, const Run& run) {
  CountsByName counts;
  for (int64_t seen = 0;;) {
    const auto rows = WEIR_TRY(read_rejects(context, run, seen, INT32_MAX));
    for (const formats::RejectedRow& row : rows) ++counts[row.file];
    seen += std::ssize(rows);
    if (rows.empty() || seen >= run.counts.rejected) return counts;
  }
}

/// Reads no further than it takes to tell. False for a file that cannot be read.
bool has_just(int64_t rows, const formats::InputFile& file, const SourceSettings& source,
              formats::ReadContext& read_context) {
  const auto tables = formats::open_tables({file}, source.reading, source.fields, read_context);
  if (!tables) return false;
  const formats::TableFile& table = *tables->front();
  int64_t found = 0;
  const auto end =
      table.read(table.data_begin(), table.data_end(), [&](formats::Block& block) -> Status {
        found += static_cast<int64_t>(block.rows() + block.bad_records.size());
        if (found <= rows) return {};
        return fail(ErrorKind::cancelled, "it has more");
      });
  return end && found == rows;
}

/// By file. A run of one file needs no answer: it is no landing without a row.
Result<std::vector<bool>> rowless_files(const Context& context, const Run& run,
                                        const LoadInput& input, const SourceSettings& source) {
  std::vector<bool> rowless(input.files.size());
  const bool may_pass_over_all = source.reading.skip_rows.value_or(0) > 0;
  if (input.files.size() == 1 || (run.reject_file.empty() && !may_pass_over_all)) return rowless;
  CountsByName rejects = WEIR_TRY(rejects_by_file(context, run));
  CountsByName namesakes;
  for (const formats::InputFile& file : input.files) ++namesakes[file.name];
  formats::ReadContext read_context = read_context_for(context, input);
  for (size_t i = 0; i < input.files.size(); ++i) {
    const formats::InputFile& file = input.files[i];
    const int64_t rejected = namesakes[file.name] == 1 ? rejects[file.name] : 0;
    rowless[i] =
        (rejected > 0 || may_pass_over_all) && has_just(rejected, file, source, read_context);
  }
  return rowless;
}

}  // namespace

Result<FileCursor> file_cursor(const Context& context, const Run& run, const FileChoice& choice,
                               const Definition& definition, Destination& destination,
                               bool has_table) {
  const std::vector<bool> rowless =
      WEIR_TRY(rowless_files(context, run, choice.unpacked, definition.source));
  std::vector<LoadedFile> files;
  for (const FileChoice::Entry& entry : choice.entries) {
    bool gives_rows = true;
    for (size_t i = entry.begin; i < entry.end; ++i) gives_rows = gives_rows && !rowless[i];
    if (gives_rows || (entry.file.replaces && entry.file.version)) files.push_back(entry.file);
  }
  Placement placement{place_of(definition), Replaces::everything, 0};
  if (has_table) {
    placement.replaces = replaced_by(definition, definition.mode());
    // It only saves later loads some questions, so this one need not fail for it.
    const Result<int64_t> newest = TableHistory(context, definition, destination).newest();
    placement.follows = newest ? std::optional(*newest) : std::nullopt;
  }
  return FileCursor{std::move(placement), std::move(files)};
}

Status record_partitions(const Context& context, state::Lease& lease, const Run& run,
                         const Definition& definition, Destination& destination, bool had_table) {
  if (run.written.rows == 0) return {};
  const auto keys = WEIR_TRY(destination.written_partitions(run));
  std::set<std::string> digests;
  for (const std::string& key : keys.value_or(std::vector<std::string>{}))
    digests.insert(sha256(key).substr(0, 16));
  Replaces replaces = Replaces::everything;
  if (had_table && definition.mode() != WriteMode::overwrite) {
    replaces = Replaces::nothing;
  } else if (had_table && keys) {
    replaces = Replaces::partitions;
  }
  if (!keys && replaces == Replaces::nothing) return {};
  return lease.fenced([&] {
    return LandingStore(context.database, run.pipeline)
        .save_partitions(run.id, {digests.begin(), digests.end()}, replaces);
  });
}

}  // namespace weir::pipeline
