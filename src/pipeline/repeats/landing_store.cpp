#include "pipeline/repeats/landing_store.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "base/text.h"
#include "base/unicode.h"

namespace weir::pipeline {
namespace {

constexpr std::array<std::string_view, 3> replaces_names = {"nothing", "partitions", "everything"};

/// A run with no rows has changed a table only if it names one.
constexpr const char* is_landing = R"sql(
  status IN ('success', 'warning') AND fingerprint <> ''
  AND (record_count > 0 OR (mode NOT IN ('ignore', '') AND (location <> '' OR table_name <> ''))))sql";

/// Adds the values to `parameters`, and returns "($3, $4)".
std::string markers_for(const state::Parameters& values, state::Parameters& parameters) {
  std::vector<std::string> markers;
  for (const state::Parameter& value : values) {
    parameters.push_back(value);
    markers.push_back(fmt("${}", parameters.size()));
  }
  return fmt("({})", join(markers, ", "));
}

Status insert_files(state::Database& database, const std::vector<state::Parameters>& rows) {
  for (const auto& some : rows | std::views::chunk(50)) {
    state::Parameters parameters;
    std::vector<std::string> tuples;
    for (const state::Parameters& row : some) tuples.push_back(markers_for(row, parameters));
    WEIR_TRY(database.execute(
        fmt("INSERT INTO run_files VALUES {} ON CONFLICT DO NOTHING", join(tuples, ", ")),
        parameters));
  }
  return {};
}

Landing to_landing(const state::Row& row) {
  Landing landing{.position = row.integer(0),
                  .run_id = row.text(1),
                  .definition_version = row.integer(2),
                  .mode = row.text(3),
                  .started_ms = row.integer(4),
                  .written = {row.integer(5), {row.text(6), row.text(7), row.text(8), row.text(9)}},
                  .has_rejects = row.integer(10) > 0};
  if (!row.cells[11]) return landing;
  const auto* name = std::find(replaces_names.begin(), replaces_names.end() - 1, row.text(12));
  landing.placement = {row.text(11), static_cast<Replaces>(name - replaces_names.begin()),
                       row.maybe_integer(13)};
  if (!row.text(14).empty()) landing.placement->partitions = split(row.text(14), ' ');
  return landing;
}

}  // namespace

LandingStore::LandingStore(state::Database& database, const std::string& pipeline)
    : database_(database), pipeline_(unicode_lower(pipeline)) {}

Status LandingStore::save(const std::string& run_id, const Placement& placement,
                          const std::vector<LoadedFile>& files) {
  std::vector<state::Parameters> rows;
  rows.reserve(files.size());
  for (const LoadedFile& file : files) {
    rows.push_back({pipeline_, file.content, run_id, file.name, file.part.sheet, file.part.records,
                    file.file_count, file.location, file.version, file.is_named, file.replaces});
  }
  return database_.transaction([&]() -> Status {
    WEIR_TRY(remove(run_id));
    WEIR_TRY(database_.execute(
        "INSERT INTO run_places VALUES ($1, $2, $3, $4, NULL)",
        {run_id, placement.place, replaces_names.at(static_cast<size_t>(placement.replaces)),
         placement.follows}));
    return insert_files(database_, rows);
  });
}

Status LandingStore::save_partitions(const std::string& run_id,
                                     const std::vector<std::string>& digests, Replaces replaces) {
  WEIR_TRY(database_.execute(
      "UPDATE run_places SET partitions = $2, replaces = $3 WHERE run_id = $1",
      {run_id, join(digests, " "), replaces_names.at(static_cast<size_t>(replaces))}));
  return {};
}

Status LandingStore::remove(const std::string& run_id) {
  WEIR_TRY(database_.execute("DELETE FROM run_places WHERE run_id = $1", {run_id}));
  WEIR_TRY(database_.execute("DELETE FROM run_files WHERE run_id = $1", {run_id}));
  return {};
}

Result<bool> LandingStore::knows_files_of(const std::string& run_id) {
  return WEIR_TRY(database_.query_first("SELECT 1 FROM run_places WHERE run_id = $1", {run_id}))
      .has_value();
}

Result<std::vector<Landing>> LandingStore::before(int64_t position, int64_t limit) {
  const std::string select = fmt(R"sql(
    SELECT position, id, definition_version, mode, started_at, record_count, table_name, location,
      metadata_location, snapshot_id, rejected_count, place, replaces, follows, partitions
    FROM runs LEFT JOIN run_places ON run_id = id
    WHERE folded_pipeline = $1 AND position < $2 AND {} ORDER BY position DESC LIMIT $3)sql",
                                 is_landing);
  std::vector<Landing> landings;
  for (const state::Row& row : WEIR_TRY(database_.query(select, {pipeline_, position, limit})))
    landings.push_back(to_landing(row));
  return landings;
}

Result<std::vector<LoadedFile>> LandingStore::with_contents(
    const std::vector<std::string>& contents) {
  return landed_files("content", contents);
}

Result<std::vector<LoadedFile>> LandingStore::with_names(const std::vector<std::string>& names) {
  return landed_files("name", names);
}

Result<std::vector<LoadedFile>> LandingStore::with_locations(
    const std::vector<std::string>& locations) {
  return landed_files("version IS NOT NULL AND location", locations);
}

Result<std::vector<LoadedVersion>> LandingStore::versions() {
  std::vector<state::Row> rows = WEIR_TRY(database_.query(
      R"sql(SELECT location, version, run_id FROM run_files
            WHERE folded_pipeline = $1 AND location > '' AND version IS NOT NULL)sql",
      {pipeline_}));
  std::vector<LoadedVersion> files;
  files.reserve(rows.size());
  for (state::Row& row : rows) {
    const auto take = [&](size_t cell) { return std::move(row.cells[cell]).value_or(""); };
    files.push_back({take(0), take(1), take(2)});
  }
  return files;
}

Status LandingStore::save_versions(const std::vector<LoadedVersion>& files) {
  return database_.transaction([&]() -> Status {
    for (const LoadedVersion& file : files) {
      // The run is not tested by itself, or its index could be chosen over that of locations.
      WEIR_TRY(database_.execute(R"sql(
          UPDATE run_files SET version = $4
          WHERE folded_pipeline = $1 AND location = $2 AND run_id || '' = $3 AND version IS NOT NULL)sql",
                                 {pipeline_, file.location, file.run_id, file.version}));
    }
    return {};
  });
}

Result<std::vector<LoadedFile>> LandingStore::landed_files(const char* column,
                                                           const std::vector<std::string>& keys) {
  return select_files(fmt(R"sql(
    SELECT content, name, sheet, records, file_count,
      (SELECT position FROM runs WHERE id = run_id AND {}), location, version, is_named, replaces
    FROM run_files WHERE folded_pipeline = $1 AND {} IN )sql",
                          is_landing, column),
                      keys);
}

Result<std::vector<LoadedFile>> LandingStore::with_fingerprints(
    const std::vector<std::string>& fingerprints) {
  return select_files(fmt(R"sql(
    SELECT fingerprint, source, NULL, NULL, 1, position, '', NULL, 0, 0 FROM runs
    WHERE folded_pipeline = $1 AND {} AND NOT EXISTS (SELECT 1 FROM run_places WHERE run_id = id)
      AND fingerprint IN )sql",
                          is_landing),
                      fingerprints);
}

Result<std::vector<LoadedFile>> LandingStore::select_files(const std::string& select,
                                                           const std::vector<std::string>& keys) {
  std::vector<LoadedFile> files;
  for (const auto& some : keys | std::views::chunk(500)) {
    state::Parameters parameters = {pipeline_};
    const std::string list = markers_for(state::Parameters(some.begin(), some.end()), parameters);
    for (const state::Row& row : WEIR_TRY(database_.query(select + list, parameters))) {
      if (!row.cells[5]) continue;
      files.push_back({row.text(0),
                       row.text(1),
                       {row.cells[2], row.cells[3]},
                       row.integer(4),
                       row.integer(5),
                       row.text(6),
                       row.cells[7],
                       row.integer(8) != 0,
                       row.integer(9) != 0});
    }
  }
  return files;
}

Status LandingStore::copy_later(state::Database& later, state::Database& restored) {
  std::set<std::string> known;
  for (const state::Row& row : WEIR_TRY(restored.query("SELECT run_id FROM run_places")))
    known.insert(row.text(0));
  const auto places =
      WEIR_TRY(later.query(fmt("SELECT run_id, place, replaces, partitions FROM run_places JOIN "
                               "runs ON id = run_id WHERE {}",
                               is_landing)));
  for (const state::Row& place : places) {
    if (known.contains(place.text(0))) continue;
    std::vector<state::Parameters> files;
    for (const state::Row& row :
         WEIR_TRY(later.query("SELECT * FROM run_files WHERE run_id = $1", {place.text(0)})))
      files.emplace_back(row.cells.begin(), row.cells.end());
    // The runs will get other positions, so what they followed is left open.
    WEIR_TRY(restored.execute("INSERT INTO run_places VALUES ($1, $2, $3, NULL, $4)",
                              {place.text(0), place.text(1), place.text(2), place.cells[3]}));
    WEIR_TRY(insert_files(restored, files));
  }
  return {};
}

}  // namespace weir::pipeline
