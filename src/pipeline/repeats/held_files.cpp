#include "pipeline/repeats/held_files.h"

#include <algorithm>
#include <functional>

#include "base/clock.h"
#include "base/digest.h"
#include "base/text.h"
#include "base/wording.h"
#include "formats/table_file.h"
#include "pipeline/target.h"

namespace weir::pipeline {
namespace {

Result<std::string> fingerprint_of_rows(const formats::TableFile& table) {
  Fingerprint rows;
  WEIR_TRY(table.read(table.data_begin(), table.data_end(), [&](formats::Block& block) {
    for (size_t row = 0; row < block.rows(); ++row) rows.add(block.text_of(row) + "\n");
    return Status();
  }));
  return rows.hex();
}

}  // namespace

std::map<std::string, Held> latest_versions(const std::vector<LoadedFile>& files,
                                            const std::map<int64_t, Standing>& standing) {
  std::map<std::string, Held> latest;
  for (const LoadedFile& file : files) {
    if (!standing.contains(file.position)) continue;
    Held& held = latest[file.location];
    if (held.as.position < file.position) held = {file, standing.at(file.position)};
  }
  return latest;
}

Result<OnChangedFile> action_on_change(const std::string& name, const Held& earlier,
                                       OnChangedFile wish, const Definition& definition) {
  const bool deletes = definition.target->traits().deletes;
  const bool can_replace =
      deletes && earlier.as.is_named && definition.mode() != WriteMode::history;
  if (wish == OnChangedFile::replace && !can_replace && definition.writing.is_keyed())
    return OnChangedFile::append;
  if (wish != OnChangedFile::fail && (wish != OnChangedFile::replace || can_replace)) return wish;

  const Landing& run = earlier.by.landing;
  const std::string since =
      fmt("run {} loaded it on {}", run.run_id, iso_instant(run.started_ms).substr(0, 10));
  std::string other_way =
      "To load the folder in place of all the table's rows, pass --mode overwrite";
  if (deletes)
    other_way += "; with --on-changed-file replace too, files can be replaced from then on";
  if (can_replace) other_way = "With replace, they take the place of its earlier ones";
  const std::string ways =
      fmt("Pass --on-changed-file append to add all its rows, or ignore to leave it out. {}.",
          other_way);
  if (wish == OnChangedFile::fail)
    return fail(ErrorKind::bad_data, fmt("{} has changed since {}", name, since), ways);
  return fail(ErrorKind::unsupported,
              fmt("cannot replace the rows that {} had when {}: {}", name, since,
                  deletes ? "they do not name their file" : "the pipeline writes plain files"),
              ways);
}

Result<std::map<std::string, Held>> HeldFiles::at_locations(
    const std::vector<std::string>& locations) {
  const std::vector<LoadedFile> loaded =
      WEIR_TRY(LandingStore(context_.database, definition_.name).with_locations(locations));
  return latest_versions(loaded, WEIR_TRY(standing_for(loaded)));
}

/// `standing` reaches back to the oldest of `loaded`.
Status HeldFiles::erase_replaced(std::vector<LoadedFile>& loaded,
                                 const std::map<int64_t, Standing>& standing) {
  std::vector<std::string> locations;
  for (const LoadedFile& file : loaded) {
    if (file.is_named) locations.push_back(file.location);
  }
  std::vector<LoadedFile> later =
      WEIR_TRY(LandingStore(context_.database, definition_.name).with_locations(locations));
  std::erase_if(later, std::not_fn(&LoadedFile::replaces));
  const std::map<std::string, Held> replacing = latest_versions(later, standing);
  std::erase_if(loaded, [&](const LoadedFile& file) {
    return replacing.contains(file.location) &&
           replacing.at(file.location).as.position > file.position;
  });
  return {};
}

Result<std::vector<std::optional<Held>>> HeldFiles::find(const std::vector<Candidate>& files,
                                                         bool unpacked) {
  const formats::ReadOptions& reading = definition_.source.reading;
  const FilePart part = FilePart::of(reading);
  const std::string suffix = part_suffix(reading);
  std::vector<std::string> contents;
  std::vector<std::string> fingerprints;
  for (const Candidate& candidate : files) {
    contents.push_back(candidate.content());
    fingerprints.push_back(candidate.fingerprint + suffix);
  }
  LandingStore store(context_.database, definition_.name);
  std::vector<LoadedFile> loaded = WEIR_TRY(store.with_contents(contents));
  // The fingerprint of a run of one file is that file's.
  for (LoadedFile& run : WEIR_TRY(store.with_fingerprints(fingerprints))) {
    run.content.resize(run.content.size() - suffix.size());
    run.content += folder_values_suffix({run.name});
    run.part = part;
    loaded.push_back(std::move(run));
  }
  const std::map<int64_t, Standing> standing = WEIR_TRY(standing_for(loaded));
  WEIR_TRY(erase_replaced(loaded, standing));
  // Newest first, since an overwrite is the least likely to have touched that one.
  std::ranges::sort(loaded, std::greater(), &LoadedFile::position);
  std::multimap<std::string, const LoadedFile*> by_content;
  for (const LoadedFile& file : loaded) {
    if (standing.contains(file.position)) by_content.emplace(file.content, &file);
  }

  std::vector<std::optional<Held>> answers(files.size());
  for (size_t i = 0; i < files.size(); ++i) {
    if (!files[i].may_be_repeat()) continue;
    for (auto [at, end] = by_content.equal_range(contents[i]); at != end && !answers[i]; ++at) {
      const LoadedFile& file = *at->second;
      if (file.part == part || (unpacked && is_same_table(files[i].file, file.part)))
        answers[i] = Held{file, standing.at(file.position)};
    }
  }
  return answers;
}

Result<std::optional<Standing>> HeldFiles::find_together(const std::vector<Candidate>& files,
                                                         const std::string& fingerprint) {
  if (files.size() < 2 || !std::ranges::all_of(files, &Candidate::may_be_repeat))
    return std::nullopt;
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const Candidate& candidate : files) names.push_back(candidate.file.name);
  const std::vector<LoadedFile> runs =
      WEIR_TRY(LandingStore(context_.database, definition_.name)
                   .with_fingerprints({fingerprint + part_suffix(definition_.source.reading)}));
  const std::map<int64_t, Standing> standing = WEIR_TRY(standing_for(runs));
  for (const LoadedFile& run : runs) {
    // Only its source tells which folders its files were in.
    const bool has_same_folders = run.name == listed(names) ||
                                  (!run.name.contains('=') && folder_values_suffix(names).empty());
    if (has_same_folders && standing.contains(run.position)) return standing.at(run.position);
  }
  return std::nullopt;
}

Result<std::optional<Held>> HeldFiles::read_by_warehouse(const Candidate& candidate,
                                                         const std::string& shared) {
  LandingStore store(context_.database, definition_.name);
  std::vector<LoadedFile> by_name = WEIR_TRY(store.with_names({candidate.file.name}));
  std::erase_if(by_name, std::not_fn(&LoadedFile::was_read_by_warehouse));
  std::vector<LoadedFile> loaded = WEIR_TRY(store.with_contents({shared}));
  std::erase_if(loaded, [&](const LoadedFile& file) {
    return file.part != FilePart::of(definition_.source.reading);
  });
  loaded.append_range(by_name);
  const std::map<int64_t, Standing> standing = WEIR_TRY(standing_for(loaded));
  for (const LoadedFile& file : loaded) {
    if (standing.contains(file.position)) return Held{file, standing.at(file.position)};
  }
  return std::nullopt;
}

Result<std::map<int64_t, Standing>> HeldFiles::standing_for(const std::vector<LoadedFile>& loaded) {
  if (loaded.empty()) return {};
  return history_.since(std::ranges::min(loaded, {}, &LoadedFile::position).position);
}

/// A sheet can be asked for by its name, by its number or by neither, a document's records are
/// found without being named, and other formats have no parts.
bool HeldFiles::is_same_table(const formats::InputFile& file, const FilePart& part) {
  const SourceSettings& source = definition_.source;
  const auto open = [&](const formats::ReadOptions& options) {
    return formats::open_tables({file}, options, source.fields, read_context_);
  };
  const auto now = open(source.reading);
  if (!now) return false;  // The load will say what is wrong with it.
  const formats::FileFacts facts = now->front()->facts();
  if (facts.format == formats::Format::json) {
    if (part.records == source.reading.records) return true;
    if (part.records && source.reading.records) return false;
  } else if (!formats::is_workbook(facts.format)) {
    return true;
  }
  const auto then = open(part.applied_to(source.reading));
  if (!then) return false;
  if (formats::is_workbook(facts.format)) return then->front()->facts().sheet == facts.sheet;
  const Result<std::string> rows = fingerprint_of_rows(*now->front());
  return rows && *rows == fingerprint_of_rows(*then->front()).value_or("");
}

}  // namespace weir::pipeline
