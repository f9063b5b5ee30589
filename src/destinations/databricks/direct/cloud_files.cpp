#include "destinations/databricks/direct/cloud_files.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/digest.h"
#include "base/folder.h"
#include "base/text.h"
#include "base/wording.h"
#include "destinations/databricks/direct/refusals.h"
#include "formats/archives/folder_rules.h"
#include "storage/location.h"

namespace weir::destinations::direct {
namespace {

using databricks::Sql;
using formats::Format;

/// Each file's size and time, by its path.
using Listing = std::map<std::string, std::string>;

Status check_literal(const std::string& path) {
  if (path.find_first_of("*?[]{}\\") == std::string::npos) return {};
  return cannot(fmt("read {}, which Databricks would take for a pattern", in_quotes(path)),
                "Name files or folders without * ? [ ] { } or a backslash");
}

Result<Format> format_of(const std::string& path, std::optional<Format> given) {
  std::string name = ascii_lower(file_name(path));
  if (name.ends_with(".gz") || name.ends_with(".bz2")) name.resize(name.rfind('.'));
  const auto is_one_of = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](auto ending) { return name.ends_with(ending); });
  };
  if (is_one_of({".xlsx", ".xlsm", ".xls", ".ods", ".avro", ".orc", ".zip", ".tar", ".tgz", ".zst",
                 ".arrow", ".feather"}))
    return cannot(fmt("read {}: it takes only CSV, JSON Lines and Parquet", path));
  if (is_one_of({".parquet"})) return Format::parquet;
  if (is_one_of({".json", ".jsonl", ".ndjson"})) return Format::json;
  if (is_one_of({".csv", ".tsv"})) return Format::csv;
  if (given) return *given;
  return cannot(fmt("tell the format of {} from its name", path), "Pass --format csv or json");
}

/// By depth, the folders above a file that could be a table's: not those of its partitions.
using Folders = std::set<std::pair<size_t, std::string>>;

void add_folders(std::string folder, const std::string& inside, Folders& folders) {
  const std::vector<std::string> parts = split(inside, '/');
  for (size_t depth = 0; depth < parts.size(); ++depth) {
    folders.emplace(depth, folder);
    if (parts[depth].contains('=')) break;
    folder += "/" + parts[depth];
  }
}

/// Databricks hides a Delta table's log from every reader of files, but not from LIST.
Status check_no_delta_log(const Ask& ask, const Folders& folders) {
  constexpr size_t most_listed = 50;  // Each takes a statement.
  for (const auto& [depth, folder] : folders | std::views::take(most_listed)) {
    for (const auto& entry : WEIR_TRY(ask("LIST " + Sql::literal(folder + "/"))).rows)
      WEIR_TRY(formats::check_no_table(folder, file_name(without_trailing(entry.at(0), '/'))));
  }
  return {};
}

Sql select_listing(const std::string& root) {
  return "SELECT path, length, modificationTime FROM read_files(" + Sql::literal(root) +
         ", format => 'binaryFile', partitionColumns => '')";
}

std::string stamp_in(const std::vector<std::string>& row) {
  return fmt("{} {}", row.at(1), row.at(2));
}

Status add_listed(const Ask& ask, const std::string& root, Listing& listing, CloudFiles& files) {
  WEIR_TRY(check_literal(root));
  const size_t before = listing.size();
  Folders with_parquet;
  for (const auto& row : WEIR_TRY(within("cannot list " + root, ask(select_listing(root)))).rows) {
    const std::string& path = row.at(0);
    if (path != root && !path.starts_with(root + "/")) continue;  // It only starts alike.
    const std::string inside = path.substr(std::min(path.size(), root.size() + 1));
    WEIR_TRY(formats::check_no_table(root, inside));
    if (row.at(1) == "0" || (!inside.empty() && formats::is_side_file(inside))) {
      files.passed_over.push_back(path);
      continue;
    }
    if (!listing.emplace(path, stamp_in(row)).second)
      return fail(ErrorKind::usage, fmt("{} is named twice", path), "Name each file once.");
    if (inside.ends_with(".parquet")) add_folders(root, inside, with_parquet);
  }
  if (listing.size() == before) {
    return fail(ErrorKind::not_found, fmt("there is no file to load at {}", root),
                "Check the location.");
  }
  return check_no_delta_log(ask, with_parquet);
}

/// With its final slash.
std::string common_folder(const std::string& a, const std::string& b) {
  const std::string shared(a.begin(), std::ranges::mismatch(a, b).in1);
  return shared.substr(0, shared.rfind('/') + 1);
}

}  // namespace

Result<CloudFiles> list_files(const Ask& ask, const std::vector<std::string>& locations,
                              std::optional<Format> format) {
  CloudFiles files;
  Listing listing;
  for (const std::string& location : locations)
    WEIR_TRY(add_listed(ask, storage::normalize(location), listing, files));
  if (listing.empty()) return fail(ErrorKind::usage, "there is no file to load");

  const std::string& first = listing.begin()->first;
  const std::string root = storage::normalize(locations.front());
  files.is_whole_folder = locations.size() == 1 && first != root && files.passed_over.empty();
  files.folder = files.is_whole_folder ? root + "/" : common_folder(first, listing.rbegin()->first);
  if (files.folder.empty() || files.folder.ends_with("://"))
    return cannot("read several buckets at once", "Load each by itself");
  files.format = WEIR_TRY(format_of(first, format));
  std::string stamps;
  for (const auto& [path, stamp] : listing) {
    WEIR_TRY(check_literal(path));
    if (WEIR_TRY(format_of(path, format)) != files.format)
      return cannot(fmt("mix the formats of {} and {}", first, path), "Load each format by itself");
    files.names.push_back(path.substr(files.folder.size()));
    files.stamps[files.names.back()] = stamp;
    stamps += fmt("{} {}\n", path, stamp);
  }
  files.fingerprint = "listed-" + sha256(stamps);
  return files;
}

Status check_unchanged(const Ask& ask, const std::vector<std::string>& locations,
                       const CloudFiles& files) {
  Listing now;
  for (const std::string& location : locations) {
    for (const auto& row : WEIR_TRY(ask(select_listing(storage::normalize(location)))).rows)
      now[row.at(0)] = stamp_in(row);
  }
  for (const std::string& name : files.names) {
    if (now[files.folder + name] == files.stamps.at(name)) continue;
    return fail(ErrorKind::bad_data,
                fmt("{}{} changed while it was being read", files.folder, name),
                "Load it once it has been written completely.");
  }
  return {};
}

}  // namespace weir::destinations::direct
