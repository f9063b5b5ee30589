#include "taps/files/inventory.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/clock.h"
#include "base/folder.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "pipeline/definition_store.h"
#include "pipeline/target.h"
#include "storage/stores.h"

namespace weir::taps {
namespace {

/// In the order of `FollowedFile::State`.
constexpr std::array<std::string_view, 5> file_state_names = {"broken", "waiting", "ignored",
                                                              "empty", "loaded"};

}  // namespace

Result<std::unique_ptr<Inventory>> Inventory::take(const pipeline::Context& context, const Tap& tap,
                                                   const FilesBlock& block) {
  const std::string root = block.root();
  if (block.is_local() && !is_folder(root)) {
    return fail(ErrorKind::not_found, fmt("there is no folder {}", root),
                "Check files.location, and that its disk is mounted on this machine.");
  }
  auto inventory = std::make_unique<Inventory>(context, tap, block);
  inventory->store_ =
      WEIR_TRY(storage::open_store(root, WEIR_TRY(context.secrets().for_store(tap.secret))));
  const auto list = [&]() -> Status {
    inventory->objects_ =
        WEIR_TRY(inventory->store_->list(std::string(without_trailing(root, '/'))));
    return {};
  };
  WEIR_TRY(side_by_side({list, [&] { return inventory->read_table(); }}, 2));
  WEIR_TRY(inventory->read_notes());
  WEIR_TRY(inventory->sort_out());
  return inventory;
}

Status Inventory::read_table() {
  const std::string& name = tap_.target_pipeline;
  definition_ = WEIR_TRY(pipeline::DefinitionStore(context_.database).find(name))
                    .value_or(pipeline::default_definition(name));
  if (definition_.version == 0) return {};
  const auto destination = WEIR_TRY(pipeline::open_destination(context_, definition_));
  has_table_ = WEIR_TRY(destination->existing_columns()).has_value();
  if (!has_table_) return {};
  standing_ = WEIR_TRY(pipeline::TableHistory(context_, definition_, *destination).since(0));

  std::unordered_map<std::string, const pipeline::Landing*> by_id;
  for (const auto& [position, run] : standing_) by_id[run.landing.run_id] = &run.landing;
  auto versions = WEIR_TRY(pipeline::LandingStore(context_.database, name).versions());
  loaded_.reserve(versions.size());
  for (pipeline::LoadedVersion& file : versions) {
    const auto run = by_id.find(file.run_id);
    if (run == by_id.end()) continue;
    Loaded& latest = loaded_[std::move(file.location)];
    if (latest.by == nullptr || latest.by->position < run->second->position)
      latest = {std::move(file.version), run->second};
  }
  return {};
}

Status Inventory::read_notes() {
  for (const state::Row& row :
       WEIR_TRY(context_.database.query("SELECT location, version, definitions, state, reason FROM "
                                        "tap_file_notes WHERE folded_name = $1",
                                        {unicode_lower(tap_.name)}))) {
    const auto* state =
        std::find(file_state_names.begin(), file_state_names.end() - 1, row.text(3));
    notes_[row.text(0)] = {row.text(1), row.text(2),
                           static_cast<FollowedFile::State>(state - file_state_names.begin()),
                           row.text(4)};
  }
  return {};
}

Status Inventory::sort_out() {
  const std::string root = block_.root();
  std::string name;
  for (const storage::ObjectInfo& object : objects_) {
    name = name_of(object);
    const auto loaded = loaded_.find(name);
    if (loaded != loaded_.end() && loaded->second.version == object.version) continue;
    if (name.size() <= root.size() || name.ends_with('/')) continue;
    const std::string inside = name.substr(root.size());
    WEIR_TRY(formats::check_no_table(root, inside));
    // Its rows could not give such a name back exactly.
    const bool is_nameable = is_utf8(inside) && trim(name) == name;
    if (!block_.glob.matches(is_nameable ? inside : printable(inside)) ||
        formats::is_side_file(inside))
      continue;
    ListedFile& file = unloaded_.emplace_back(name, object);
    if (!is_nameable) {
      file = {printable(name), object, FollowedFile::State::broken,
              "its name is not UTF-8, or ends in a space. Rename it.", false};
    }
    const auto note = notes_.find(name);
    if (note == notes_.end()) continue;
    const Note& noted = note->second;
    if (noted.version != object.version || (!noted.basis.empty() && noted.basis != basis_of(name)))
      continue;
    file = {name, object, noted.state, noted.reason, noted.basis.empty()};
    if (!file.is_due) notes_.erase(note);
  }
  if (block_.order == FilesBlock::Order::modified)
    std::ranges::stable_sort(unloaded_, {},
                             [](const ListedFile& file) { return file.object.modified_ms; });
  return {};
}

std::string_view Inventory::name_of(const storage::ObjectInfo& object) {
  constexpr std::string_view local = "file://";
  return std::string_view(object.location)
      .substr(object.location.starts_with(local) ? local.size() : 0);
}

std::string Inventory::basis_of(const std::string& name) const {
  const auto loaded = loaded_.find(name);
  return fmt("{} {} {}", tap_.version, has_table_ ? definition_.version : -definition_.version,
             loaded == loaded_.end() ? "" : loaded->second.by->run_id);
}

Result<ListedFile> Inventory::find(const std::string& given) const {
  const std::string root = block_.root();
  const std::string name = given.starts_with(root) ? given : root + given;
  for (const storage::ObjectInfo& object : objects_) {
    if (name_of(object) == name && block_.glob.matches(name.substr(root.size())))
      return ListedFile{name, object};
  }
  return fail(
      ErrorKind::not_found, fmt("the tap {} follows no file {}", tap_.name, in_quotes(given)),
      fmt("Name one that is still there, as `weir tap files {}` does.", shell_word(tap_.name)));
}

std::vector<FollowedFile> Inventory::all() const {
  std::map<std::string_view, FollowedFile> loaded;
  const std::string root = block_.root();
  for (const auto& [name, file] : loaded_) {
    if (!name.starts_with(root) || !block_.glob.matches(name.substr(root.size()))) continue;
    loaded[name] = {name,
                    FollowedFile::State::loaded,
                    0,
                    "it has since been removed",
                    file.by->run_id,
                    file.by->started_ms};
  }
  for (const storage::ObjectInfo& object : objects_) {
    const auto found = loaded.find(name_of(object));
    if (found == loaded.end()) continue;
    found->second.size = object.size;
    found->second.reason.clear();
  }
  std::vector<FollowedFile> files;
  for (const ListedFile& file : unloaded_) {
    FollowedFile& shown = files.emplace_back(file.name, file.state, file.object.size, file.reason);
    const auto earlier = loaded.extract(file.name);
    if (!earlier) continue;
    shown.run_id = earlier.mapped().run_id;
    shown.loaded_ms = earlier.mapped().loaded_ms;
    if (shown.reason.empty()) shown.reason = "it may have changed";
  }
  std::ranges::stable_sort(files, {}, &FollowedFile::state);
  for (auto& [name, file] : loaded) files.push_back(std::move(file));
  return files;
}

Result<std::map<std::string, pipeline::Held>> Inventory::held(
    const std::vector<std::string>& names) const {
  std::vector<std::string> known;
  for (const std::string& name : names) {
    if (loaded_.contains(name)) known.push_back(name);
  }
  return pipeline::latest_versions(
      WEIR_TRY(
          pipeline::LandingStore(context_.database, tap_.target_pipeline).with_locations(known)),
      standing_);
}

Status Inventory::note(const std::vector<ListedFile>& files, bool has_landed_rows) {
  if (has_landed_rows) {
    has_table_ = true;
    definition_ = WEIR_TRY(pipeline::DefinitionStore(context_.database).get(tap_.target_pipeline));
  }
  if (files.empty()) return {};
  return context_.database.transaction([&]() -> Status {
    for (const ListedFile& file : files) {
      WEIR_TRY(context_.database.execute(
          R"sql(INSERT INTO tap_file_notes VALUES ($1, $2, $3, $4, $5, $6)
                ON CONFLICT (folded_name, location)
                DO UPDATE SET version = $3, definitions = $4, state = $5, reason = $6)sql",
          {unicode_lower(tap_.name), file.name, file.object.version,
           file.is_due ? "" : basis_of(file.name),
           file_state_names.at(static_cast<size_t>(file.state)), file.reason}));
    }
    return {};
  });
}

Status Inventory::drop_lapsed_notes() {
  if (notes_.empty()) return {};
  return context_.database.transaction([&]() -> Status {
    for (const auto& [name, note] : notes_) {
      WEIR_TRY(context_.database.execute(
          "DELETE FROM tap_file_notes WHERE folded_name = $1 AND location = $2",
          {unicode_lower(tap_.name), name}));
    }
    return {};
  });
}

}  // namespace weir::taps
