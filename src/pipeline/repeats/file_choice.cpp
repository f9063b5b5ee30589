#include "pipeline/repeats/file_choice.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "base/wording.h"
#include "formats/archives/unpack.h"
#include "pipeline/repeats/held_files.h"
#include "pipeline/stages/stages.h"
#include "pipeline/target.h"
#include "storage/location.h"

namespace weir::pipeline {
namespace {

using Answers = std::vector<std::optional<Held>>;

constexpr size_t most_named_skips = 100;

bool loads_again(const LoadRequest& request, const Definition& definition) {
  return request.again || definition.source.loads_again;
}

bool skips_repeats(const LoadRequest& request, const Definition& definition) {
  // A merge takes a key's last row, so a copy changes nothing there, and leaving it out could.
  return !loads_again(request, definition) && !request.tap &&
         (!request.idempotency_key || request.key_is_for_retries) && !definition.writing.is_keyed();
}

std::string held_reason(const std::string& name, const Held& held) {
  const Landing& run = held.by.landing;
  return fmt("run {} loaded it{} on {}{}", run.run_id,
             held.as.name == name ? "" : " as " + held.as.name,
             iso_instant(run.started_ms).substr(0, 10),
             run.has_rejects ? ", but for any rows that it rejected" : "");
}

/// An archive's own name is a folder to the files in it, so they can only be judged one by one.
bool may_name_values(const Candidate& given) { return file_name(given.file.name).contains('='); }

class Chooser {
 public:
  Chooser(const Context& context, const LoadRequest& request, const LoadInput& input,
          const Definition& definition, Destination& destination, bool has_table)
      : input_(input),
        definition_(definition),
        has_table_(has_table),
        skips_(skips_repeats(request, definition)),
        again_(loads_again(request, definition)),
        asks_table_(skips_ && has_table && definition.mode() == WriteMode::append),
        read_context_(read_context_for(context, input)),
        history_(context, definition, destination),
        held_(context, definition, history_, read_context_) {
    choice_.named = {.scratch = input.scratch,
                     .tap = input.tap,
                     .follows_locations = input.follows_locations,
                     .path_values = input.path_values};
    choice_.unpacked = choice_.named;
  }

  Result<FileChoice> choose() {
    WEIR_TRY(find_earlier_versions());
    std::vector<Given> given;
    given.reserve(input_.files.size());
    for (size_t i = 0; i < input_.files.size(); ++i) given.push_back(given_at(i));
    given = WEIR_TRY(without_held(std::move(given)));
    given = WEIR_TRY(without_read_by_warehouse(std::move(given)));

    std::vector<Candidate> inner;
    std::vector<size_t> ends;
    for (const Given& outer : given) {
      for (formats::InputFile& file : WEIR_TRY(formats::unpack(outer.file, read_context_))) {
        std::string fingerprint = outer.fingerprint;
        if (file.path != outer.file.path)
          fingerprint = WEIR_TRY(formats::fingerprint({file}, read_context_.cancellation));
        inner.push_back(
            {std::move(file), std::move(fingerprint), outer.is_stream, outer.is_wanted});
      }
      ends.push_back(inner.size());
    }
    const Answers held = asks_table_ ? WEIR_TRY(held_.find(inner, true)) : Answers(inner.size());
    for (size_t i = 0; i < given.size(); ++i) {
      const size_t first = i == 0 ? 0 : ends[i - 1];
      WEIR_TRY(take(given[i], std::span(inner).subspan(first, ends[i] - first),
                    std::span(held).subspan(first, ends[i] - first)));
    }
    WEIR_TRY(check_rows_can_name_files());
    finish();
    return std::move(choice_);
  }

 private:
  /// One of the load's own files, as opposed to those inside it.
  struct Given : Candidate {
    const LoadInput::Content* facts = nullptr;
    const Held* earlier = nullptr;  // What the table holds of its location.
    bool has_changed = false;
    std::string shared;  // Its `shared_content`, where a warehouse could read it too.
    OnChangedFile wish = OnChangedFile::append;
  };

  Status find_earlier_versions() {
    std::vector<std::string> locations;
    for (const LoadInput::Content& content : input_.contents) {
      if (!content.location.empty()) locations.push_back(content.location);
    }
    names_files_ =
        !locations.empty() &&
        (input_.follows_locations || definition_.source.on_changed_file == OnChangedFile::replace);
    if (has_table_ && (definition_.mode() == WriteMode::append || definition_.writing.is_keyed()))
      earlier_ = WEIR_TRY(held_.at_locations(locations));
    return {};
  }

  Given given_at(size_t index) const {
    const LoadInput::Content& facts = input_.contents[index];
    Given given{{input_.files[index], facts.fingerprint, facts.is_stream}, &facts};
    given.wish = facts.on_change.value_or(definition_.source.on_changed_file.value_or(
        facts.is_listed && asks_table_ ? OnChangedFile::fail : OnChangedFile::append));
    if (const auto found = earlier_.find(facts.location); found != earlier_.end()) {
      given.earlier = &found->second;
      given.has_changed =
          facts.reloads || !given.earlier->as.has_fingerprint(facts.fingerprint) ||
          (again_ && !input_.follows_locations && given.wish == OnChangedFile::replace);
    }
    given.is_wanted =
        input_.follows_locations || (given.has_changed && given.wish == OnChangedFile::replace);
    return given;
  }

  /// Comes before unpacking, which a folder's old archives are thereby spared.
  Result<std::vector<Given>> without_held(std::vector<Given> given) {
    if (!asks_table_) return given;
    const std::vector<Candidate> all(given.begin(), given.end());
    const Answers held = WEIR_TRY(held_.find(all, false));
    const auto together = WEIR_TRY(held_.find_together(all, input_.fingerprint));
    std::vector<Given> left;
    for (size_t i = 0; i < given.size(); ++i) {
      const std::string& name = given[i].file.name;
      if (const std::optional<Held>& answer = held[i]; answer && !may_name_values(given[i])) {
        skip_held(name, *answer);
      } else if (together) {
        skip_held(name, {{.name = name}, *together});
      } else {
        left.push_back(std::move(given[i]));
      }
    }
    return left;
  }

  Result<std::vector<Given>> without_read_by_warehouse(std::vector<Given> given) {
    if (!definition_.target->traits().has_warehouse) return given;
    std::vector<Given> left;
    for (Given& one : given) {
      if (!names_files_ && storage::bucket_and_key(one.facts->location) &&
          one.file.size <= largest_shared_file)
        one.shared = shared_content(sha256(WEIR_TRY(read_file(one.file.path))), one.file.name);
      const auto held =
          asks_table_ ? WEIR_TRY(held_.read_by_warehouse(one, one.shared)) : std::nullopt;
      const bool is_same = held && held->as.content == one.shared;
      if (held && !is_same && (one.shared.empty() || !definition_.source.on_changed_file)) {
        return fail(
            ErrorKind::unsupported,
            fmt("{} may have changed since run {} loaded it with --via warehouse", one.file.name,
                held->by.landing.run_id),
            one.shared.empty()
                ? "Pass --via warehouse again, or name only new files. To append it all the same, "
                  "pass --again."
                : "Pass --on-changed-file append to add all its rows, or ignore to leave it out.");
      }
      if (held && (is_same || WEIR_TRY(action_on_change(one.file.name, *held, one.wish,
                                                        definition_)) == OnChangedFile::ignore)) {
        skip_held(one.file.name, *held);
      } else {
        left.push_back(std::move(one));
      }
    }
    return left;
  }

  /// Adds those of the files in `given` that are to be read.
  Status take(const Given& given, std::span<const Candidate> inner,
              std::span<const std::optional<Held>> held) {
    const std::string& name = given.file.name;
    if (given.earlier != nullptr && !given.has_changed && input_.follows_locations) {
      skip_held(name, *given.earlier);
      return {};
    }
    OnChangedFile action = OnChangedFile::append;
    if (given.has_changed && !std::ranges::all_of(held, &std::optional<Held>::has_value))
      action = WEIR_TRY(action_on_change(name, *given.earlier, given.wish, definition_));
    if (action == OnChangedFile::ignore) {
      skip(name, fmt("it has changed since {}", held_reason(name, *given.earlier)),
           std::ssize(inner));
      return {};
    }

    const std::string& location = given.facts->location;
    LoadedFile record{
        .part = FilePart::of(definition_.source.reading),
        .location = location,
        .is_named = names_files_ && (given.earlier == nullptr || given.earlier->as.is_named ||
                                     definition_.writing.is_keyed()),
        .replaces = action == OnChangedFile::replace};
    const bool is_archive = inner.front().file.path != given.file.path;
    const size_t first_taken = choice_.unpacked.files.size();
    for (size_t i = 0; i < inner.size(); ++i) {
      if (consider(inner[i], held[i]) && is_archive && inner[i].file.size > 0)
        add_entry(record, inner[i], choice_.unpacked.files.size() - 1);
    }
    if (choice_.unpacked.files.size() == first_taken) return {};

    choice_.named.files.push_back(given.file);
    if (names_files_)
      choice_.unpacked.row_files.resize(choice_.unpacked.files.size(),
                                        location.empty() ? name : location);
    if (record.replaces) {
      choice_.replaced.push_back(location);
      if (choice_.account.size() < most_named_skips)
        tell(Level::info, fmt("{} takes the place of its earlier rows", name));
    }
    record.file_count = std::ssize(inner);
    if (!location.empty()) record.version = given.facts->version;
    if (given.file.size > 0 || record.replaces) add_entry(record, given, first_taken);
    if (!given.shared.empty() && given.file.size > 0)
      choice_.entries.push_back(
          {{given.shared, name, record.part}, first_taken, choice_.unpacked.files.size()});
    return {};
  }

  /// Returns whether it is to be read.
  bool consider(const Candidate& candidate, const std::optional<Held>& held) {
    const std::string& name = candidate.file.name;
    if (held) {
      skip_held(name, *held);
      return false;
    }
    const auto [first, is_first] = taken_.emplace(candidate.content(), name);
    const bool is_copy = !is_first && candidate.file.size > 0 && !candidate.is_wanted;
    if (is_copy && skips_ && !candidate.is_stream) {
      skip(name, "it holds the same as " + first->second, 1);
      return false;
    }
    std::vector<std::string>& warnings = choice_.unpacked.warnings;
    if (is_copy && !again_ && !definition_.writing.is_keyed() && warnings.empty()) {
      warnings.push_back(
          fmt("{} holds the same as {}, so its rows were read twice", name, first->second));
    }
    choice_.unpacked.files.push_back(candidate.file);
    return true;
  }

  void add_entry(LoadedFile record, const Candidate& candidate, size_t first_taken) {
    record.content = candidate.content();
    record.name = candidate.file.name;
    choice_.entries.push_back({std::move(record), first_taken, choice_.unpacked.files.size()});
  }

  Status check_rows_can_name_files() const {
    if (!names_files_ || choice_.named.files.size() < 2 || !Stages::reshape(definition_)) return {};
    return fail(ErrorKind::unsupported,
                "the rows that come out of a transformation cannot name their files, as "
                "onChangedFile replace needs",
                "Load one file at a time, or follow the folder with a tap, which does so.");
  }

  void skip_held(const std::string& name, const Held& held) {
    skip(name, held_reason(name, held), held.as.file_count);
    if (held.by.overwritten_by.empty()) return;
    overwritten_.push_back(name);
    overwrite_ = held.by.overwritten_by;
  }

  void skip(const std::string& name, const std::string& reason, int64_t file_count) {
    choice_.skipped += file_count;
    if (choice_.account.size() < most_named_skips) {
      tell(Level::info, fmt("skipped {}: {}", name, reason));
    } else {
      unnamed_skips_ += file_count;
    }
  }

  void tell(Level level, std::string text) {
    choice_.account.push_back({now_ms(), level, std::move(text)});
  }

  void finish() {
    if (unnamed_skips_ > 0)
      tell(Level::info, fmt("skipped {} likewise", count_of(unnamed_skips_, "more file")));
    if (!overwritten_.empty()) {
      tell(Level::warning,
           fmt("skipped {}, although run {} may since have overwritten some of the partitions that "
               "those rows were in. If the table lacks them, load them with --again.",
               listed(overwritten_), overwrite_));
    }
    choice_.unpacked.has_deletes = !choice_.replaced.empty();
    choice_.unpacked.passed_over = read_context_.passed_over;
    if (choice_.is_empty() && !read_context_.passed_over.empty())
      tell(Level::info, "passed over " + listed(read_context_.passed_over));
    std::set<std::string> paths;
    for (const formats::InputFile& file : choice_.named.files) paths.insert(file.path);
    for (const WatchedFile& watched : input_.watched) {
      if (paths.contains(watched.file.path)) choice_.named.watched.push_back(watched);
    }
  }

  const LoadInput& input_;
  const Definition& definition_;
  bool has_table_;
  bool skips_;
  bool again_;
  bool asks_table_;
  formats::ReadContext read_context_;
  TableHistory history_;
  HeldFiles held_;
  FileChoice choice_;
  std::map<std::string, Held> earlier_;  // By location.
  bool names_files_ = false;
  std::map<std::string, std::string> taken_;  // The first name of each content.
  int64_t unnamed_skips_ = 0;
  std::vector<std::string> overwritten_;
  std::string overwrite_;
};

}  // namespace

bool warns_of_repeats(const LoadRequest& request, const LoadInput& input,
                      const Definition& definition) {
  return !loads_again(request, definition) && !input.follows_locations &&
         (!skips_repeats(request, definition) ||
          std::ranges::any_of(input.contents, &LoadInput::Content::is_stream));
}

Result<FileChoice> choose_files(const Context& context, const LoadRequest& request,
                                const LoadInput& input, const Definition& definition,
                                Destination& destination, bool has_table) {
  return Chooser(context, request, input, definition, destination, has_table).choose();
}

}  // namespace weir::pipeline
