#include "pipeline/repeats/file_choice.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/clock.h"
#include "base/text.h"
#include "base/wording.h"
#include "formats/archives/unpack.h"
#include "pipeline/repeats/held_files.h"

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
        skips_(skips_repeats(request, definition)),
        again_(loads_again(request, definition)),
        asks_table_(skips_ && has_table && definition.mode() == WriteMode::append),
        read_context_(read_context_for(context, input)),
        history_(context, definition, destination),
        held_(context, definition, history_, read_context_) {
    choice_.named = {.scratch = input.scratch, .tap = input.tap};
    choice_.unpacked = choice_.named;
  }

  Result<FileChoice> choose() {
    std::vector<Candidate> given;
    given.reserve(input_.files.size());
    for (size_t i = 0; i < input_.files.size(); ++i)
      given.push_back(
          {input_.files[i], input_.contents[i].fingerprint, input_.contents[i].is_stream});
    given = WEIR_TRY(without_held(std::move(given)));

    std::vector<Candidate> inner;
    std::vector<size_t> ends;
    for (const Candidate& outer : given) {
      for (formats::InputFile& file : WEIR_TRY(formats::unpack(outer.file, read_context_))) {
        std::string fingerprint = outer.fingerprint;
        if (file.path != outer.file.path)
          fingerprint = WEIR_TRY(formats::fingerprint({file}, read_context_.cancellation));
        inner.push_back({std::move(file), std::move(fingerprint), outer.is_stream});
      }
      ends.push_back(inner.size());
    }
    const Answers held = asks_table_ ? WEIR_TRY(held_.find(inner, true)) : Answers(inner.size());
    for (size_t i = 0, next = 0; i < given.size(); ++i) {
      const size_t first_inner = next;
      const size_t first_taken = choice_.unpacked.files.size();
      for (; next < ends[i]; ++next) consider(inner[next], held[next]);
      if (choice_.unpacked.files.size() == first_taken) continue;
      choice_.named.files.push_back(given[i].file);
      if (inner[first_inner].file.path != given[i].file.path && !may_name_values(given[i]))
        record(given[i], first_taken, static_cast<int64_t>(next - first_inner));
    }
    finish();
    return std::move(choice_);
  }

 private:
  /// Comes before unpacking, which a folder's old archives are thereby spared.
  Result<std::vector<Candidate>> without_held(std::vector<Candidate> given) {
    if (!asks_table_) return given;
    const Answers held = WEIR_TRY(held_.find(given, false));
    const auto together = WEIR_TRY(held_.find_together(given, input_.fingerprint));
    std::vector<Candidate> left;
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
    WEIR_TRY(held_.check_not_read_by_warehouse(left));
    return left;
  }

  void consider(const Candidate& candidate, const std::optional<Held>& held) {
    const std::string& name = candidate.file.name;
    if (held) {
      skip_held(name, *held);
      return;
    }
    const auto [first, is_first] = taken_.emplace(candidate.content(), name);
    const bool is_copy = !is_first && candidate.file.size > 0;
    if (is_copy && skips_ && !candidate.is_stream) {
      skip(name, "it holds the same as " + first->second, 1);
      return;
    }
    std::vector<std::string>& warnings = choice_.unpacked.warnings;
    if (is_copy && !again_ && !definition_.writing.is_keyed() && warnings.empty()) {
      warnings.push_back(
          fmt("{} holds the same as {}, so its rows were read twice", name, first->second));
    }
    choice_.unpacked.files.push_back(candidate.file);
    if (candidate.file.size > 0) record(candidate, choice_.unpacked.files.size() - 1, 1);
  }

  void record(const Candidate& candidate, size_t first_taken, int64_t file_count) {
    choice_.entries.push_back({{candidate.content(), candidate.file.name,
                                FilePart::of(definition_.source.reading), file_count},
                               first_taken,
                               choice_.unpacked.files.size()});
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
  bool skips_;
  bool again_;
  bool asks_table_;
  formats::ReadContext read_context_;
  TableHistory history_;
  HeldFiles held_;
  FileChoice choice_;
  std::map<std::string, std::string> taken_;  // The first name of each content.
  int64_t unnamed_skips_ = 0;
  std::vector<std::string> overwritten_;
  std::string overwrite_;
};

}  // namespace

bool warns_of_repeats(const LoadRequest& request, const LoadInput& input,
                      const Definition& definition) {
  return !loads_again(request, definition) &&
         (!skips_repeats(request, definition) ||
          std::ranges::any_of(input.contents, &LoadInput::Content::is_stream));
}

Result<FileChoice> choose_files(const Context& context, const LoadRequest& request,
                                const LoadInput& input, const Definition& definition,
                                Destination& destination, bool has_table) {
  return Chooser(context, request, input, definition, destination, has_table).choose();
}

}  // namespace weir::pipeline
