#include "destinations/databricks/direct/repeats.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>

#include "base/digest.h"
#include "base/text.h"
#include "base/wording.h"
#include "destinations/databricks/direct/file_sql.h"
#include "destinations/databricks/direct/refusals.h"
#include "pipeline/destination.h"
#include "pipeline/repeats/table_history.h"
#include "pipeline/target.h"

namespace weir::destinations::direct {
namespace {

// A file is recorded under three keys: as it was listed, by its bytes, and as a path that COPY
// INTO remembers for one table.

std::string listed_key(const CloudFiles& files, const std::string& name) {
  return "listed-" + sha256(fmt("{}{} {}", files.folder, name, files.stamps.at(name)));
}

std::string copied_key(const std::string& table_id, const std::string& path) {
  return "copied-" + sha256(fmt("{} {}", table_id, path));
}

class Chooser {
 public:
  Chooser(const pipeline::Context& context, const pipeline::Definition& definition,
          CloudFiles listed, const Found& found, bool again)
      : context_(context),
        definition_(definition),
        listed_(std::move(listed)),
        found_(found),
        again_(again),
        adds_to_table_(found.table && definition.mode() == pipeline::WriteMode::append && !again) {}

  Result<NewFiles> choose(const Ask& ask) && {
    TextMap keys;
    for (const std::string& name : listed_.names) keys[name] = listed_key(listed_, name);
    WEIR_TRY(skip_held(keys));
    const TextMap by_bytes = WEIR_TRY(bytes_keys(ask, WEIR_TRY(to_read())));
    WEIR_TRY(skip_held(by_bytes));
    if (!again_) skip_copies(by_bytes);
    WEIR_TRY(handle_changed());
    chosen_.forces = !WEIR_TRY(copied(left())).empty();

    chosen_.files = WEIR_TRY(to_read());
    for (const std::string& name : left()) {
      chosen_.entries.push_back({keys[name], path_of(name)});
      if (by_bytes.contains(name)) chosen_.entries.push_back({by_bytes.at(name), path_of(name)});
    }
    chosen_.skipped = std::ssize(skipped_);
    return std::move(chosen_);
  }

 private:
  std::string path_of(const std::string& name) const { return listed_.folder + name; }

  std::vector<std::string> left() const {
    std::vector<std::string> names = listed_.names;
    std::erase_if(names, [&](const std::string& name) { return skipped_.contains(name); });
    return names;
  }

  void skip(const std::string& name, const std::string& reason) {
    constexpr size_t most_notes = 100;
    if (skipped_.insert(name).second && chosen_.notes.size() < most_notes)
      chosen_.notes.push_back(fmt("skipped {}: {}", path_of(name), reason));
  }

  /// What was recorded under these keys, by runs that landed.
  Result<std::vector<pipeline::LoadedFile>> recorded(const std::vector<std::string>& keys) const {
    if (!adds_to_table_ || keys.empty()) return {};
    return pipeline::LandingStore(context_.database, definition_.name).with_contents(keys);
  }

  /// The runs whose rows the table still holds, from the first that loaded one of these.
  Result<std::map<int64_t, pipeline::Standing>> standing_for(
      const std::vector<pipeline::LoadedFile>& loaded) const {
    if (loaded.empty()) return {};
    const auto destination = WEIR_TRY(pipeline::open_destination(context_, definition_));
    return pipeline::TableHistory(context_, definition_, *destination)
        .since(std::ranges::min(loaded, {}, &pipeline::LoadedFile::position).position);
  }

  /// `keys` are by the files' names.
  Status skip_held(const TextMap& keys) {
    const auto loaded = WEIR_TRY(recorded({std::from_range, keys | std::views::values}));
    const auto standing = WEIR_TRY(standing_for(loaded));
    TextMap runs;
    for (const pipeline::LoadedFile& file : loaded) {
      if (standing.contains(file.position))
        runs[file.content] = standing.at(file.position).landing.run_id;
    }
    for (const auto& [name, key] : keys) {
      if (runs.contains(key)) skip(name, fmt("run {} loaded the same bytes before", runs[key]));
    }
    return {};
  }

  void skip_copies(const TextMap& keys) {
    TextMap firsts;
    for (const auto& [name, key] : keys) {
      if (const auto [first, is_new] = firsts.try_emplace(key, name); !is_new)
        skip(name, "it has the same bytes as " + path_of(first->second));
    }
  }

  Result<TextMap> bytes_keys(const Ask& ask, const CloudFiles& files) const {
    TextMap keys;
    if (files.names.empty()) return keys;
    for (const auto& row : WEIR_TRY(ask(select_digests(files))).rows) {
      const std::string name = row.at(0).substr(std::min(row.at(0).size(), files.folder.size()));
      if (files.stamps.contains(name) && !skipped_.contains(name))
        keys[name] = pipeline::shared_content(row.at(1), row.at(0));
    }
    return keys;
  }

  /// Those that are left, and whose path the table holds other bytes of.
  Status handle_changed() {
    if (!adds_to_table_) return {};
    std::vector<std::string> paths;
    for (const std::string& name : left()) paths.push_back(path_of(name));
    const auto loaded =
        WEIR_TRY(pipeline::LandingStore(context_.database, definition_.name).with_names(paths));
    const auto standing = WEIR_TRY(standing_for(loaded));
    const auto wish = definition_.source.on_changed_file.value_or(pipeline::OnChangedFile::fail);
    for (const pipeline::LoadedFile& file : loaded) {
      if (!standing.contains(file.position) || wish == pipeline::OnChangedFile::append) continue;
      const std::string reason =
          fmt("may have changed since run {} loaded it", standing.at(file.position).landing.run_id);
      if (wish != pipeline::OnChangedFile::ignore) {
        return fail(
            ErrorKind::bad_data, fmt("{} {}", file.name, reason),
            "Pass --on-changed-file append to add all its rows, or ignore to leave it out.");
      }
      skip(file.name.substr(listed_.folder.size()), "it " + reason);
    }
    return {};
  }

  /// The paths of those that COPY INTO has loaded into this table.
  Result<std::set<std::string>> copied(const std::vector<std::string>& names) const {
    std::vector<std::string> keys;
    for (const std::string& name : names) {
      if (found_.table) keys.push_back(copied_key(found_.table->id, path_of(name)));
    }
    std::set<std::string> paths;
    for (const pipeline::LoadedFile& file : WEIR_TRY(recorded(keys))) paths.insert(file.name);
    return paths;
  }

  /// Too many to name are read as their folder, if COPY INTO skips just those that it should.
  Result<CloudFiles> to_read() const {
    CloudFiles files = listed_;
    if (std::vector<std::string> names = left(); names.size() <= most_named_files) {
      files.names = std::move(names);
      return files;
    }
    if (files.is_whole_folder && (!chosen_.forces || skipped_.empty()) &&
        WEIR_TRY(copied({skipped_.begin(), skipped_.end()})).size() == skipped_.size())
      return files;
    return cannot(
        fmt("pick more than {} files out of {}", with_commas(most_named_files), files.folder),
        "Name one folder that holds only new data files, none of them empty");
  }

  const pipeline::Context& context_;
  const pipeline::Definition& definition_;
  CloudFiles listed_;
  const Found& found_;
  bool again_;
  bool adds_to_table_;
  std::set<std::string> skipped_;
  NewFiles chosen_;
};

}  // namespace

Result<NewFiles> choose_new_files(const pipeline::Context& context,
                                  const pipeline::Definition& definition, const Ask& ask,
                                  CloudFiles listed, const Found& found, bool again) {
  return Chooser(context, definition, std::move(listed), found, again).choose(ask);
}

Status record_new_files(const pipeline::Context& context, const pipeline::Definition& definition,
                        const std::string& run_id, const NewFiles& chosen,
                        const std::string& table_id, bool is_new_table) {
  const bool appends = definition.mode() == pipeline::WriteMode::append;
  std::vector<pipeline::LoadedFile> entries = chosen.entries;
  for (const pipeline::LoadedFile& file : chosen.entries) {
    if (appends && file.content.starts_with("listed-"))
      entries.push_back({copied_key(table_id, file.name), file.name});
  }
  const pipeline::Placement placement{pipeline::place_of(definition),
                                      is_new_table
                                          ? pipeline::Replaces::everything
                                          : pipeline::replaced_by(definition, definition.mode())};
  return pipeline::LandingStore(context.database, definition.name).save(run_id, placement, entries);
}

}  // namespace weir::destinations::direct
