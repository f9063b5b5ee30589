#include "destinations/objectstore/store_destination.h"

#include "base/text.h"
#include "base/wording.h"
#include "destinations/objectstore/catalog_messages.h"
#include "destinations/objectstore/erase.h"
#include "destinations/objectstore/trashed_files.h"
#include "destinations/workspace_checks.h"

namespace weir::destinations {
namespace {

using pipeline::CatalogMode;
using pipeline::CatalogStatus;
using pipeline::WriteMode;

std::vector<std::string> describe_plan(const TableSite& site, const Observation& seen) {
  std::vector<std::string> steps;
  if (seen.plan.forgets_committed) steps.push_back("warn: " + forgetting_warning(site, seen));
  if (seen.situation.delete_before_write)
    steps.push_back(
        fmt("delete the pipeline's files under {}, keeping them in the trash", site.location));
  if (seen.plan.action == Action::refuse_and_write_by_path)
    steps.push_back("leave the catalog alone: " + explain(site, seen, seen.plan.reason).describe());
  if (seen.plan.action == Action::create)
    steps.push_back(fmt("create {} through the catalog", site.wanted_table().name.qualified()));
  if (seen.plan.action == Action::adopt)
    steps.push_back(
        fmt("adopt the table into the catalog as {}", site.wanted_table().name.qualified()));
  return steps;
}

CatalogStatus::Registration registration_of(const TableSite& site) {
  using enum CatalogStatus::Registration;
  const TableRecord& record = site.record;
  if (!record->refused_reason.empty()) return refused;
  if (!catalog_mode(site.definition)) return off;
  if (record->committed) return record->committed->mode == CatalogMode::rest ? rest : managed;
  if (!record->last_error.empty()) return error;
  if (!record->registered) return never;
  return record->registration_is_stale ? stale : registered;
}

}  // namespace

Result<Observation*> StoreDestination::observation() {
  if (!seen_) seen_ = observe(site_);
  if (!*seen_) return fail(seen_->error());
  return &**seen_;
}

std::string StoreDestination::action() const {
  const WriteMode mode = definition().mode();
  if (mode == WriteMode::history) return "add the rows as versions";
  return spelling(mode > WriteMode::history ? WriteMode::append : mode) + " the rows";
}

Result<bool> StoreDestination::is_ignored(const Observation& seen,
                                          pipeline::Journal* journal) const {
  if (definition().mode() == WriteMode::error_if_exists && has_data(seen)) {
    return fail(ErrorKind::denied,
                fmt("the table of pipeline {} already exists, and the mode is errorifexists",
                    definition().name),
                "Pass --mode append, overwrite or merge, or reset the pipeline.");
  }
  if (definition().mode() != WriteMode::ignore || !has_data(seen)) return false;
  if (journal != nullptr)
    journal->note("nothing was written, because the mode is ignore and the table already has data");
  return true;
}

Result<std::vector<std::string>> StoreDestination::describe(const Columns& columns,
                                                            const pipeline::RunFacts&) {
  const Observation& seen = *WEIR_TRY(observation());
  if (seen.plan.action == Action::fail) return fail(explain(site_, seen, seen.plan.reason));
  if (WEIR_TRY(is_ignored(seen, nullptr)))
    return std::vector<std::string>{
        "do nothing, because the mode is ignore and the table has data"};
  std::vector<std::string> steps = describe_plan(site_, seen);
  steps.append_range(WEIR_TRY(describe_write(seen, columns)));
  return steps;
}

Result<pipeline::Erased> StoreDestination::erase(bool keeps_pipeline) {
  pipeline::Erased erased;
  // A managed table's prefix holds nothing, and vended credentials would not reach it.
  if (catalog_mode(site_.definition) != CatalogMode::managed ||
      !site_.target().credentials_secret.empty() || site_.target().is_built_in()) {
    erased = WEIR_TRY(erase_own_files(site_, "reset"));
  }
  for (const std::string& warning : leftover_warnings(site_, keeps_pipeline)) {
    site_.audit("pipeline-delete", access::Outcome::warning, warning);
    erased.warnings.push_back(warning);
  }
  return erased;
}

Result<std::string> StoreDestination::memento() { return site_.record.serialize(); }

Status StoreDestination::restore(pipeline::TrashEntry& entry) {
  return restore_own_files(site_, entry);
}

Status StoreDestination::recall(const pipeline::TrashEntry&) { return site_.save(); }

Status StoreDestination::purge(const pipeline::TrashEntry& entry) {
  return entry.files > 0 || entry.is_open ? remove_from_trash(site_, entry) : Status();
}

Status StoreDestination::retire() {
  site_.record.retire(site_.location);
  return site_.record.protects_something() ? site_.save()
                                           : remove_record(context().database, definition().name);
}

void StoreDestination::diagnose(pipeline::Examination& exam) {
  if (catalog_mode(definition()) && context().settings.unity_catalog_sync) {
    const CatalogEntry entry = site_.wanted_table();
    if (const auto session = check_sign_in(context(), entry.secret, exam)) {
      exam.step("external access", check_external_access(*session, entry.name));
      check_grants(*session, {.table = entry.name}, exam);
    }
  }
  exam.step("store", describe({}, {}).transform([](const std::vector<std::string>& plan) {
    return "the next load would " + listed(plan);
  }));
}

Result<CatalogStatus> StoreDestination::catalog_status() {
  if (site_.has_left_committed_prefix()) site_.record.forget_committed();
  const TableRecord& record = site_.record;
  const auto& block = site_.definition.unity_catalog;
  CatalogStatus status{.enabled = block && block->enabled,
                       .register_enabled = catalog_mode(definition()).has_value(),
                       .registration = registration_of(site_),
                       .last_run_id = record->last_run_id,
                       .last_error = record->last_error,
                       .refused_reason = record->refused_reason};
  const bool is_managed = record->committed && record->committed->mode == CatalogMode::managed;
  if (is_managed || (block && !block->catalog.empty())) {
    const CatalogEntry entry = is_managed ? *record->committed : site_.wanted_table();
    status.table = entry.name;
    status.location = is_managed ? entry.location : site_.location;
    status.mode = entry.mode;
  }
  if (record->committed || record->registered) status.state = CatalogStatus::State::synced;
  if (!record->last_error.empty() || !record->refused_reason.empty())
    status.state = CatalogStatus::State::error;
  if (const auto& entry = record->registered)
    status.registered = {entry->metadata_location, entry->changed_ms};
  if (const auto& entry = record->committed)
    status.committed = {entry->metadata_location, entry->changed_ms};
  if (record->created && !record->created->uuid.empty())
    status.created_table = record->created->name.qualified();
  return status;
}

}  // namespace weir::destinations
