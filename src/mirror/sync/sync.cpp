#include "mirror/sync/sync.h"

#include "access/secrets.h"
#include "base/clock.h"
#include "base/digest.h"
#include "base/json.h"
#include "base/wording.h"
#include "databricks/metadata/throttle.h"
#include "mirror/sink/push.h"
#include "mirror/sync/crawl.h"

namespace weir::mirror {
namespace {

Result<std::unique_ptr<state::Lease>> lease_mirror(const Site& site, const std::string& secret) {
  return state::Lease::acquire(
      site.database, "mirror " + secret,
      state::LeaseOptions::in_home(site.settings.home, site.settings.lease_seconds),
      site.cancellation,
      [&] { site.say(fmt("Waiting for another sync of {} to finish…", secret)); });
}

Result<MirrorSettings> settings_for(const SyncRequest& request, const Mirror& mirror) {
  if (request.settings) return *request.settings;
  const auto status = WEIR_TRY(mirror.status());
  return status ? within("the saved settings", parse_settings(status->settings)) : MirrorSettings();
}

Basis basis_of(const MirrorSettings& settings, const Selection& selection,
               const WorkspaceAccess& access) {
  return {sha256(fmt("{} {} {} {}", access.base_url, access.workspace_id, access.warehouse.empty(),
                     settings.include_tags)),
          sha256(fmt("{} {} {} {} {}", source_of(access), selection.fingerprint(),
                     settings.reconcile == Reconcile::never, settings.include_lineage,
                     settings.lineage_days))};
}

/// The mirror itself is in step whatever happens here, so a failure is a warning.
void push_to_sink(SyncRun& run, const OpenMetadata& server) {
  const Status pushed =
      push_changes({.mirror = run.mirror,
                    .server = server,
                    .service = run.settings.sink.service_for(run.mirror.secret()),
                    .save = [&](const std::function<Status()>& work) { return run.save(work); }},
                   run.report.sink.emplace());
  if (!pushed) {
    run.warn(fmt("OpenMetadata is behind, and the next sync carries on from there: {}",
                 pushed.error().describe()));
  }
}

Result<std::optional<OpenMetadata>> open_sink(const Site& site, const SinkSettings& sink) {
  if (sink.secret.empty()) return std::nullopt;
  const auto fields = access::Secrets(site.database, site.settings).get(sink.secret);
  return WEIR_TRY(OpenMetadata::open(sink.secret, WEIR_TRY(within("the sink", fields)),
                                     site.settings.retry_seconds, site.cancellation));
}

Status run_sync(SyncRun& run, const WorkspaceAccess& access,
                const std::optional<OpenMetadata>& sink) {
  const Basis basis = basis_of(run.settings, run.selection, access);
  const Ledger ledger = run.ledger();
  const RunStart start = WEIR_TRY(ledger.next_run());
  run.number = start.number;
  run.has_new_selection = start.basis.selection != basis.selection;
  WEIR_TRY(run.save([&]() -> Status {
    WEIR_TRY(ledger.save_settings(to_text(to_json(run.settings))));
    WEIR_TRY(ledger.save_source(source_of(access), false));
    return ledger.begin_run(start, basis);
  }));
  SyncReport& report = run.report;
  if (const Status crawled = crawl(run, start.basis.content != basis.content); !crawled)
    report.failure = crawled.error();
  if (sink && !run.request.dry_run && !run.site.cancellation.cancelled()) push_to_sink(run, *sink);
  report.tables = WEIR_TRY(run.mirror.count_tables());
  return run.save([&]() -> Status {
    WEIR_TRY(ledger.expire_changes(now_ms() - run.settings.keep_changes_days * day_ms));
    WEIR_TRY(ledger.save_source(source_of(access), !report.failure));
    return ledger.end_run(
        report.status(), report.failure ? report.failure->describe() : join(report.warnings, "\n"));
  });
}

Result<WorkspaceAccess> access_for(const Site& site, const std::string& secret) {
  return access::Secrets(site.database, site.settings).workspace(secret);
}

Result<SyncReport> sync_under(state::Lease* lease, const Site& site, const SyncRequest& request) {
  const WorkspaceAccess access = WEIR_TRY(access_for(site, request.secret));
  const Mirror mirror(site.database, request.secret);
  const MirrorSettings settings = WEIR_TRY(settings_for(request, mirror));
  const Selection selection(settings);
  const auto sink = WEIR_TRY(open_sink(site, settings.sink));

  const auto throttle = std::make_shared<databricks::Throttle>(net::make_http(), settings.threads,
                                                               settings.requests_per_second);
  const databricks::Workspace workspace(access, site.settings.retry_seconds, site.cancellation,
                                        throttle);
  std::optional<databricks::Warehouse> warehouse;
  if (!access.warehouse.empty()) {
    warehouse.emplace(workspace, WEIR_TRY(databricks::warehouse_id(access.warehouse)),
                      site.settings.statement_timeout_seconds);
  }

  SyncReport report;
  SyncRun run{
      site,  request, settings, selection, mirror, workspace, warehouse ? &*warehouse : nullptr,
      lease, report};
  WEIR_TRY(run_sync(run, access, sink));
  report.rest_requests = throttle->catalog_calls();
  report.sql_requests = throttle->statements();
  return report;
}

}  // namespace

std::string SyncReport::status() const {
  if (failure) return "error";
  return warnings.empty() ? "success" : "warning";
}

Result<SyncReport> sync(const Site& site, const SyncRequest& request) {
  const Mirror mirror(site.database, request.secret);
  if (!WEIR_TRY(mirror.status()))
    WEIR_TRY(access_for(site, request.secret));  // Takes no lease on a mistyped name.
  if (request.dry_run) return sync_under(nullptr, site, request);
  const auto lease = WEIR_TRY(lease_mirror(site, request.secret));
  Result<SyncReport> report = sync_under(lease.get(), site, request);
  if (!report)
    std::ignore = lease->fenced(
        [&] { return Ledger(mirror).record_failed_attempt(report.error().describe()); });
  return report;
}

Status delete_mirror(const Site& site, const std::string& secret) {
  const Mirror mirror(site.database, secret);
  WEIR_TRY(mirror.required_status());
  return WEIR_TRY(lease_mirror(site, secret))->fenced([&] { return Ledger(mirror).erase(); });
}

}  // namespace weir::mirror
