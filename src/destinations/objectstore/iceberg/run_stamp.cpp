#include "destinations/objectstore/iceberg/run_stamp.h"

#include <algorithm>
#include <ranges>

#include "base/json.h"
#include "base/json_reader.h"
#include "pipeline/run_store.h"

namespace weir::destinations {
namespace {

std::string stamp_value(const TableSite& site, const iceberg::Snapshot& snapshot, const char* key) {
  const auto found = snapshot.summary.find(site.context.settings.marker + key);
  return found == snapshot.summary.end() ? "" : found->second;
}

/// Every snapshot carries it, and the whole history is read for each commit.
std::string short_install_id(const TableSite& site) { return site.context.install_id.substr(0, 8); }

}  // namespace

TextMap run_stamp(const TableSite& site, const pipeline::RunFacts& facts,
                  const std::string& write_id, int64_t rows) {
  Json run = {{"install", short_install_id(site)}, {"write", write_id}, {"rows", rows}};
  if (facts.idempotency_key)
    run.update({{"key", *facts.idempotency_key}, {"input", facts.fingerprint}});
  const std::string& marker = site.context.settings.marker;
  return {{marker + ".runId", facts.run_id}, {marker + ".run", to_text(run)}};
}

const iceberg::Snapshot* snapshot_of_write(const TableSite& site,
                                           const iceberg::TableMetadata& table,
                                           const std::string& write_id) {
  for (const iceberg::Snapshot& snapshot : table.snapshots) {
    if (stamp_value(site, snapshot, ".run").contains(write_id)) return &snapshot;
  }
  return nullptr;
}

TextMap undo_stamp(const TableSite& site, const std::string& run_id) {
  return {{site.context.settings.marker + ".undoes", run_id}};
}

std::string undone_run(const TableSite& site, const iceberg::Snapshot& snapshot) {
  return stamp_value(site, snapshot, ".undoes");
}

std::optional<pipeline::Run> stamped_run(const TableSite& site, const OpenTable& table,
                                         const iceberg::Snapshot& snapshot) {
  const auto in = JsonReader::parse(stamp_value(site, snapshot, ".run"));
  if (!in || (*in)["install"].text_or("") != short_install_id(site)) return std::nullopt;
  return pipeline::Run{.id = stamp_value(site, snapshot, ".runId"),
                       .pipeline = site.definition.name,
                       .definition_version = site.definition.version,
                       .status = pipeline::RunStatus::success,
                       .mode = undone_run(site, snapshot).empty() ? "" : pipeline::undo_mode,
                       .source = "the table's history",
                       .fingerprint = (*in)["input"].text_or("unknown"),
                       .idempotency_key = (*in)["key"].maybe_text(),
                       .started_ms = snapshot.timestamp_ms,
                       .finished_ms = snapshot.timestamp_ms,
                       .written = {(*in)["rows"].integer_or(0), table.reference(snapshot.id)},
                       .counts = {.read = (*in)["rows"].integer_or(0)},
                       .undoes = undone_run(site, snapshot)};
}

Result<std::vector<pipeline::Run>> unrecorded_runs(const TableSite& site, const OpenTable& table) {
  pipeline::RunStore runs(site.context.database);
  std::vector<pipeline::Run> missed;
  for (const iceberg::Snapshot& snapshot : table.table.metadata.snapshots | std::views::reverse) {
    auto run = stamped_run(site, table, snapshot);
    if (!run) continue;
    const auto known = runs.get(run->id);
    if (known && known->succeeded()) break;
    if (!known && known.error().kind != ErrorKind::not_found) return fail(known.error());
    // One that has an intent is recovery's to settle.
    if (!std::ranges::contains(WEIR_TRY(runs.intents(run->pipeline)), run->id,
                               &pipeline::Intent::run_id))
      missed.push_back(*std::move(run));
  }
  std::ranges::reverse(missed);
  return missed;
}

}  // namespace weir::destinations
