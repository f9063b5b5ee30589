#include "taps/files/files_tap.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <set>

#include <ranges>
#include "base/clock.h"
#include "base/digest.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "pipeline/stages/stages.h"
#include "pipeline/validate.h"
#include "storage/location.h"
#include "storage/stores.h"
#include "taps/files/staging.h"

namespace weir::taps {
namespace {

using FileState = FollowedFile::State;

/// Loads the files that are due, a batch at a time, and then fails if any is broken.
class FilesExtraction final : public Extraction {
 public:
  FilesExtraction(const FetchScope& scope, const FilesBlock& block)
      : scope_(scope), context_(scope.context), block_(block) {}

  Status fetch(const std::string&, Fetched& fetched) override {
    has_more_ = false;
    if (!inventory_) WEIR_TRY(take_inventory());
    if (done_ > 0 && !due_.empty() && steady_ms() - started_ms_ >= scope_.time_limit_ms) {
      fetched.warnings.push_back(fmt("left {} for the next run, at the time limit of {}",
                                     count_of(std::ssize(due_), "file"),
                                     duration_text(scope_.time_limit_ms)));
      due_.clear();
    }
    batch_.clear();
    while (batch_.empty() && !due_.empty()) WEIR_TRY(stage_batch(fetched));
    fetched.has_input = !batch_.empty();
    if (!scope_.is_test) WEIR_TRY(inventory_->note(std::exchange(notes_, {}), false));
    if (fetched.has_input) {
      fetched.logs +=
          fmt("{}: {}\n", count_of(std::ssize(batch_), "file"), listed(names_of(batch_)));
      if (scope_.is_test && !due_.empty())
        fetched.logs += fmt("a run would go on with {}\n", count_of(std::ssize(due_), "more file"));
      if (scope_.is_test && !broken_.empty()) fetched.warnings.push_back(broken_error().describe());
      return {};
    }
    return broken_.empty() ? Status() : fail(broken_error());
  }

  Result<Preview> preview(std::vector<std::string>& warnings) override {
    Result<Preview> whole = preview_of(batch_);
    if (whole || !may_be_files_fault(whole.error())) return whole;
    std::vector<StagedFile> sound = batch_;
    std::erase_if(sound, [&](const StagedFile& one) {
      const Result<Preview> own = preview_of({&one, 1});
      if (!own && scope_.is_test)
        warnings.push_back(
            fmt("a run would leave out {}: {}", one.file.name, own.error().describe()));
      return !own;
    });
    if (sound.empty()) return whole;
    return preview_of(sound).or_else([&](const Error&) { return preview_of({&sound.front(), 1}); });
  }

  Result<pipeline::LoadReport> load(pipeline::LoadRequest request) override {
    BatchSource source(block_, std::exchange(batch_, {}));
    pipeline::LoadReport report = WEIR_TRY(pipeline::load(context_, request, source));
    if (request.dry_run || report.repeated) return report;

    for (const auto& [staged, error] : source.broken()) WEIR_TRY(set_aside(staged.listed, error));
    std::vector<StagedFile> again = source.put_off();
    const bool succeeded = report.run.succeeded();
    if (succeeded) {
      WEIR_TRY(note_empty(source.kept()));
      done_ += std::ssize(source.kept());
      most_files_ = block_.most_files;
    } else {
      again.insert_range(again.begin(), source.kept());
      most_files_ = std::max<int64_t>(std::ssize(source.kept()) / 2, 1);
    }
    for (const auto& staged : again | std::views::reverse) due_.push_front(staged.listed);
    WEIR_TRY(inventory_->note(std::exchange(notes_, {}), succeeded && report.run.written.rows > 0));

    has_more_ = (succeeded || source.was_refused()) && (!due_.empty() || !broken_.empty());
    if (succeeded && done_ > 0 &&
        (!due_.empty() || std::cmp_greater(done_, source.kept().size()))) {
      context_.observer.say(
          fmt("Loaded {} of {}.", with_commas(done_), count_of(done_ + std::ssize(due_), "file")));
    }
    return report;
  }

  bool has_more() const override { return has_more_; }

 private:
  static std::vector<std::string> names_of(const std::vector<StagedFile>& files) {
    std::vector<std::string> names;
    names.reserve(files.size());
    for (const StagedFile& staged : files) names.push_back(staged.file.name);
    return names;
  }

  Status take_inventory() {
    inventory_ = WEIR_TRY(Inventory::take(context_, scope_.tap, block_));
    // Clocks of files move in steps, so one can seem to be a little ahead.
    wait_until_ms_ = now_ms() + std::min<int64_t>(block_.settle_ms(), 2000) + 20;
    const pipeline::Definition& target = inventory_->definition();
    if (target.mode() == pipeline::WriteMode::overwrite || target.writing.delete_before_write) {
      return fail(
          ErrorKind::invalid,
          fmt("each commit to pipeline {} would remove the rows of earlier files", target.name),
          "Give it the writeMode append or merge, without deleteBeforeWrite.");
    }
    for (const std::string& name : std::set(std::from_range, scope_.reloaded))
      due_.push_back(WEIR_TRY(inventory_->find(name)));
    if (!scope_.reloaded.empty()) return {};
    for (const ListedFile& file : inventory_->unloaded()) {
      if (file.is_due) due_.push_back(file);
      if (!file.is_due && file.state == FileState::broken) broken_.push_back(file);
    }
    return scope_.is_test ? Status() : inventory_->drop_lapsed_notes();
  }

  std::vector<ListedFile> take_due() {
    constexpr int64_t most_tested = 100;
    int64_t most =
        scope_.is_test
            ? std::min({most_files_, most_tested, scope_.test_limit.value_or(most_tested)})
            : most_files_;
    // Only then can the rows that come out of a transformation name their file.
    if (pipeline::Stages::reshape(inventory_->definition())) most = 1;
    std::vector<ListedFile> files;
    for (int64_t bytes = 0; !due_.empty() && std::ssize(files) < most; due_.pop_front()) {
      bytes += due_.front().object.size;
      if (!files.empty() && bytes > block_.most_mb << 20) break;
      files.push_back(std::move(due_.front()));
    }
    return files;
  }

  Status stage_batch(Fetched& fetched) {
    constexpr size_t downloads = 8;
    const std::vector<ListedFile> files = take_due();
    scratch_ = WEIR_TRY(Scratch::create(context_.settings.temporary_folder));
    const Staging staging{context_, block_, inventory_->store(), *scratch_, wait_until_ms_};
    std::vector<Result<std::optional<StagedFile>>> staged(files.size());
    const auto stage_one = [&](size_t i) -> Status {
      staged[i] = stage(staging, files[i]);
      if (staged[i] || may_be_files_fault(staged[i].error()) ||
          staged[i].error().kind == ErrorKind::denied)
        return {};
      return fail(staged[i].error());
    };
    WEIR_TRY(parallel_for(files.size(), stage_one, block_.is_local() ? worker_count() : downloads));

    for (size_t i = 0; i < files.size(); ++i) {
      if (!staged[i]) {
        WEIR_TRY(set_aside(files[i], staged[i].error()));
      } else if (auto& ready = *staged[i]) {
        batch_.push_back(*std::move(ready));
      } else if (WEIR_TRY(wait_for(files[i], fetched))) {
        break;
      }
    }
    return judge_changes();
  }

  /// Returns whether the files after it have to wait too, as they do where their order matters.
  Result<bool> wait_for(const ListedFile& file, Fetched& fetched) {
    if (!WEIR_TRY(inventory_->store().inspect(file.object.location))) return false;
    const bool keeps_order = inventory_->definition().writing.is_keyed();
    const std::string reason = keeps_order
                                   ? "it is still being written, and the files after it wait for it"
                                   : "it is still being written";
    notes_.push_back({file.name, file.object, FileState::waiting, reason});
    if (fetched.logs.size() < 8192) fetched.logs += fmt("{} waits: {}\n", file.name, reason);
    if (!scope_.reloaded.empty())
      fetched.warnings.push_back(fmt("{} was not loaded: {}", file.name, reason));
    if (keeps_order) due_.clear();
    return keeps_order;
  }

  /// Leaves in the batch the files that are to be loaded. The load judges them again under the
  /// pipeline's lease, in case another tap has landed them since.
  Status judge_changes() {
    const auto held = WEIR_TRY(inventory_->held(names_of(batch_)));
    std::vector<pipeline::LoadedVersion> touched;
    for (StagedFile& staged : std::exchange(batch_, {})) {
      pipeline::LoadInput::Content& content = staged.content;
      content.reloads = !scope_.reloaded.empty();
      if (content.reloads) content.on_change = pipeline::OnChangedFile::replace;
      const auto earlier = held.find(content.location);
      if (earlier == held.end()) {
        batch_.push_back(std::move(staged));
        continue;
      }
      if (!content.reloads && earlier->second.as.has_fingerprint(content.fingerprint)) {
        touched.push_back({content.location, content.version, earlier->second.by.landing.run_id});
        continue;
      }
      auto action = action_on_change(content.location, earlier->second,
                                     content.on_change.value_or(block_.on_changed_file),
                                     inventory_->definition());
      if (!action) {
        action.error().fix = "Put it back as it was, or give the tap another files.onChangedFile.";
        WEIR_TRY(set_aside(staged.listed, action.error()));
      } else if (*action == pipeline::OnChangedFile::ignore) {
        notes_.push_back({staged.listed.name, staged.listed.object, FileState::ignored,
                          "it has changed, and onChangedFile is ignore", false});
      } else {
        batch_.push_back(std::move(staged));
      }
    }
    if (scope_.is_test || touched.empty()) return {};
    return pipeline::LandingStore(context_.database, scope_.tap.target_pipeline)
        .save_versions(touched);
  }

  Status set_aside(const ListedFile& file, const Error& error) {
    // One that changed while it was read is not broken, and is due again by its new version.
    const auto now = inventory_->store().inspect(file.object.location);
    if (now && (!*now || (*now)->version != file.object.version)) return {};
    // What may be the fault of the disk, of a right or of a command is tried again in each run.
    const bool may_pass = error.kind == ErrorKind::io || error.kind == ErrorKind::denied ||
                          error.kind == ErrorKind::not_found ||
                          !inventory_->definition().transformation.command.empty();
    broken_.push_back(
        {file.name, file.object, FileState::broken, printable(error.describe()), may_pass});
    notes_.push_back(broken_.back());
    return {};
  }

  /// A load keeps no record of a file that gave it no row.
  Status note_empty(const std::vector<StagedFile>& files) {
    std::set<std::string> recorded;
    for (const pipeline::LoadedFile& file :
         WEIR_TRY(pipeline::LandingStore(context_.database, scope_.tap.target_pipeline)
                      .with_locations(names_of(files))))
      recorded.insert(file.location + pipeline::without_folder_values(file.content));
    for (const auto& [listed, file, content, stamp] : files) {
      if (!recorded.contains(content.location + content.fingerprint))
        notes_.push_back({listed.name, listed.object, FileState::empty, "it gave no rows", false});
    }
    return {};
  }

  Error broken_error() const {
    const ListedFile& first = broken_.front();
    return {ErrorKind::bad_data,
            fmt("{} cannot be loaded{} {}: {}", count_of(std::ssize(broken_), "file"),
                broken_.size() == 1 ? ":" : ", starting with", first.name,
                without_trailing(first.reason, '.')),
            fmt("The other files are not held up, and one is tried again once it changes. See "
                "`weir tap files {}`.",
                shell_word(scope_.tap.name))};
  }

  Result<Preview> preview_of(std::span<const StagedFile> files) const {
    const pipeline::LoadInput input = WEIR_TRY(input_of(context_, block_, files));
    return preview_input(context_, input, inventory_->definition().source.reading);
  }

  const FetchScope& scope_;
  const pipeline::Context& context_;
  const FilesBlock& block_;
  const int64_t started_ms_ = steady_ms();
  int64_t wait_until_ms_ = 0;
  int64_t most_files_ = block_.most_files;  // Fewer after a batch that the destination refused.
  std::unique_ptr<Inventory> inventory_;
  std::deque<ListedFile> due_;
  std::unique_ptr<Scratch> scratch_;  // Of the batch.
  std::vector<StagedFile> batch_;
  std::vector<ListedFile> broken_;
  std::vector<ListedFile> notes_;  // That are yet to be saved.
  int64_t done_ = 0;
  bool has_more_ = false;
};

class FilesExtractor final : public Extractor {
 public:
  explicit FilesExtractor(FilesBlock block) : block_(std::move(block)) {}

  std::string kind() const override { return "files"; }
  void write(Json& definition) const override { definition["files"] = to_json(block_); }

  Status validate(const Tap&) const override {
    WEIR_TRY(pipeline::require(!block_.location.contains('*'), "files.location",
                               "cannot hold a pattern",
                               "Give the folder here, and the rest as pattern."));
    return within("files.location", storage::check_location(block_.location));
  }

  Result<ExtractorPtr> as_saved(const Saving& saving) const override {
    FilesBlock block = block_;
    const auto path = storage::local_path(block.location);
    if (block.location.empty() || (!path && (saving.is_remote || block.location.contains("://"))))
      return shared_from_this();
    block.location = without_trailing(
        absolute_path(std::filesystem::path(saving.folder) / path.value_or(block.location)), '/');
    return std::make_shared<FilesExtractor>(std::move(block));
  }

  TapNeeds needs(const Tap& tap) const override {
    const std::string reach = block_.root() + "\n" + block_.pattern;
    if (block_.is_local()) return {.own_disk = reach};
    return {.own_credentials = tap.secret.empty() ? reach : ""};
  }

  std::string source() const override { return std::string(without_trailing(block_.root(), '/')); }
  std::string identity(const std::string&) const override {
    return sha256(to_text(to_json(block_)));
  }
  CursorForm cursor_form() const override { return CursorForm::none; }

  std::unique_ptr<Extraction> start(const FetchScope& scope) const override {
    return std::make_unique<FilesExtraction>(scope, block_);
  }

  bool follows_files() const override { return true; }

  Result<std::vector<FollowedFile>> files(const pipeline::Context& context,
                                          const Tap& tap) const override {
    return WEIR_TRY(Inventory::take(context, tap, block_))->all();
  }

 private:
  FilesBlock block_;
};

}  // namespace

TapKind files_tap_kind() {
  return {"files", {"files"}, [](const JsonReader& in) -> ExtractorPtr {
            return std::make_shared<FilesExtractor>(read_files_block(in["files"]));
          }};
}

}  // namespace weir::taps
