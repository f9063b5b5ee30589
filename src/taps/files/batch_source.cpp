#include "taps/files/batch_source.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/digest.h"
#include "base/text.h"
#include "base/wording.h"
#include "pipeline/input/file_source.h"
#include "pipeline/input/input_reader.h"

namespace weir::taps {

bool may_be_files_fault(const Error& error) {
  using enum ErrorKind;
  return std::ranges::contains(
      std::array{bad_data, wrong_guess, unsupported, invalid, too_large, not_found, io},
      error.kind);
}

Result<pipeline::LoadInput> input_of(const pipeline::Context& context, const FilesBlock& block,
                                     std::span<const StagedFile> files) {
  pipeline::LoadInput input{.scratch = WEIR_TRY(Scratch::create(context.settings.temporary_folder)),
                            .follows_locations = true};
  Fingerprint whole;
  std::map<std::string, std::vector<formats::FolderValue>, std::less<>> named;
  const size_t root = block.root().size();
  for (const StagedFile& staged : files) {
    const std::string& name = staged.file.name;
    input.files.push_back(staged.file);
    input.contents.push_back(staged.content);
    if (staged.stamp)
      input.watched.push_back({staged.file, *staged.stamp, staged.content.fingerprint});
    whole.add(name + staged.content.fingerprint);
    if (auto values = block.glob.values(name.substr(root)); !values.empty())
      named[name] = std::move(values);
  }
  input.fingerprint = whole.hex();
  if (named.empty()) return input;
  input.path_values = [named = std::move(named)](const std::string& name) {
    std::vector<formats::FolderValue> values = formats::folder_values(name);
    // A file inside an archive is named as if that were its folder.
    std::string_view outer = name;
    while (!named.contains(outer) && outer.contains('/')) outer = outer.substr(0, outer.rfind('/'));
    if (!named.contains(outer)) return values;
    for (const formats::FolderValue& value : named.find(outer)->second) {
      std::erase_if(values, [&](const auto& other) { return other.name == value.name; });
      values.push_back(value);
    }
    return values;
  };
  return input;
}

Status BatchSource::open(const pipeline::RunScope& scope) {
  scope_ = &scope;
  return restart();
}

Status BatchSource::restart() {
  pipeline::LoadInput input = WEIR_TRY(input_of(scope_->context, block_, kept_));
  input.tap = scope_->request.tap;
  files_ = pipeline::make_file_source(std::move(input));
  return files_->open(*scope_);
}

Result<bool> BatchSource::plan(pipeline::Destination& destination,
                               const std::optional<Columns>& table, pipeline::Run& run) {
  table_ = table;
  run_ = &run;
  while (!kept_.empty()) {
    Result<bool> has_rows = files_->plan(destination, table, run);
    if (has_rows || !may_be_files_fault(has_rows.error())) return has_rows;
    if (!WEIR_TRY(remove_broken())) {
      if (kept_.size() == 1) return has_rows;
      const auto half = kept_.begin() + std::ssize(kept_) / 2;
      put_off_.insert(put_off_.begin(), half, kept_.end());
      kept_.erase(half, kept_.end());
    }
    if (!kept_.empty()) WEIR_TRY(restart());
  }
  return false;
}

Result<std::vector<std::string>> BatchSource::rehearse(pipeline::Destination& destination,
                                                       const pipeline::RunFacts& facts,
                                                       pipeline::Run& run) {
  destination_ = &destination;
  while (true) {
    auto steps = files_->rehearse(destination, facts, run);
    if (steps || !WEIR_TRY(can_retry(steps.error()))) return steps;
  }
}

Result<pipeline::Written> BatchSource::write(pipeline::Destination& destination,
                                             pipeline::Journal& journal) {
  destination_ = &destination;
  return files_->write(destination, journal);
}

Result<bool> BatchSource::can_retry(const Error& error) {
  const Result<bool> again = files_->can_retry(error);
  if (again.value_or(false)) return true;
  const Error& cause = again ? error : again.error();
  if (!may_be_files_fault(cause)) return again;
  if (!WEIR_TRY(remove_broken())) {
    was_refused_ = cause.kind == ErrorKind::bad_data;
    if (was_refused_ && kept_.size() == 1)
      broken_.emplace_back(std::exchange(kept_, {}).front(), cause);
    return again;
  }
  // A run has one reject file, which cannot be written a second time.
  was_refused_ = true;
  if (kept_.empty() || !run_->reject_file.empty()) return false;
  WEIR_TRY(restart());
  if (!WEIR_TRY(plan(*destination_, std::optional(table_), *run_))) return false;
  was_refused_ = false;
  run_->source = listed(identity().names());
  return true;
}

void BatchSource::count_into(pipeline::LoadReport& report) const {
  if (!kept_.empty()) files_->count_into(report);
}

void BatchSource::conclude(pipeline::Destination& destination, pipeline::Run& run) {
  constexpr size_t most_named = 20;
  if (!kept_.empty()) files_->conclude(destination, run);
  for (size_t i = 0; i < std::min(broken_.size(), most_named); ++i) {
    const auto& [staged, error] = broken_[i];
    run.add(pipeline::Level::warning, fmt("left out {}: {}", staged.file.name, error.message));
  }
}

Result<bool> BatchSource::remove_broken() {
  std::vector<StagedFile> sound;
  WEIR_TRY(sift(kept_, sound));
  const bool found_any = sound.size() < kept_.size();
  kept_ = std::move(sound);
  return found_any;
}

Status BatchSource::sift(std::span<const StagedFile> files, std::vector<StagedFile>& sound) {
  WEIR_TRY(scope_->context.cancellation.check());
  const Status read = read_through(files);
  if (!read && !may_be_files_fault(read.error())) return read;
  if (read) {
    sound.append_range(files);
  } else if (files.size() == 1) {
    broken_.emplace_back(files.front(), read.error());
  } else {
    WEIR_TRY(sift(files.first(files.size() / 2), sound));
    WEIR_TRY(sift(files.subspan(files.size() / 2), sound));
  }
  return {};
}

Status BatchSource::read_through(std::span<const StagedFile> files) const {
  const pipeline::Context& context = scope_->context;
  const pipeline::LoadInput input = WEIR_TRY(input_of(context, block_, files));
  pipeline::InputReader reader(context, scope_->definitions, scope_->request.options, input,
                               table_);
  if (WEIR_TRY(reader.prepare())) WEIR_TRY(reader.read_through());
  return pipeline::check_unchanged(input.watched, context.cancellation);
}

}  // namespace weir::taps
