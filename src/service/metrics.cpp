#include "service/metrics.h"

#include "base/text.h"
#include "base/version.h"
#include "queue/notifications.h"
#include "queue/upload_store.h"

namespace weir::service {
namespace {

std::string heading(const char* name, const char* type, const char* help) {
  return fmt("# HELP {} {}\n# TYPE {} {}\n", name, help, name, type);
}

std::string gauge(const char* name, const char* help, int64_t value) {
  return heading(name, "gauge", help) + fmt("{} {}\n", name, value);
}

std::string counters(const char* name, const char* help, const char* label,
                     const std::map<std::string, int64_t>& values) {
  std::string text = heading(name, "counter", help);
  for (const auto& [key, value] : values)
    text += fmt("{}{{}=\"{}\"} {}\n", name, label, key, value);
  return text;
}

std::string in_seconds(int64_t micros) {
  return fmt("{}.{}", micros / 1'000'000, zero_padded(micros % 1'000'000, 6));
}

}  // namespace

void Metrics::count_call(const std::string& operation, int status, int64_t micros) {
  const std::scoped_lock lock(mutex_);
  Calls& calls = calls_[operation];
  ++calls.by_status[status];
  ++calls.count;
  calls.micros += micros;
  for (size_t i = 0; i < bounds_ms.size(); ++i)
    calls.within[i] += micros <= bounds_ms[i] * 1000 ? 1 : 0;
}

void Metrics::count_run(std::string_view status, int64_t rows) {
  const std::scoped_lock lock(mutex_);
  ++runs_[std::string(status)];
  rows_ += rows;
}

void Metrics::count_delivery(bool succeeded) {
  const std::scoped_lock lock(mutex_);
  ++deliveries_[succeeded ? "success" : "failure"];
}

std::string Metrics::call_lines() const {
  constexpr const char* duration = "weir_call_duration_seconds";
  std::string totals =
      heading("weir_calls_total", "counter", "Calls through REST and MCP, by HTTP status.");
  std::string times = heading(duration, "histogram", "How long they took.");
  for (const auto& [operation, calls] : calls_) {
    const std::string label = fmt("operation=\"{}\"", operation);
    for (const auto& [status, count] : calls.by_status)
      totals += fmt("weir_calls_total{{},status=\"{}\"} {}\n", label, status, count);
    for (size_t i = 0; i < bounds_ms.size(); ++i)
      times += fmt("{}_bucket{{},le=\"{}\"} {}\n", duration, label, in_seconds(bounds_ms[i] * 1000),
                   calls.within[i]);
    times += fmt("{}_bucket{{},le=\"+Inf\"} {}\n", duration, label, calls.count) +
             fmt("{}_sum{{}} {}\n", duration, label, in_seconds(calls.micros)) +
             fmt("{}_count{{}} {}\n", duration, label, calls.count);
  }
  return totals + times;
}

Result<std::string> Metrics::text(state::Database& database) {
  const std::string install =
      heading("weir_build_info", "gauge", "The version.") +
      fmt("weir_build_info{version=\"{}\"} 1\n", version()) +
      gauge("weir_uploads_waiting", "Uploads that are queued or loading.",
            WEIR_TRY(queue::UploadStore(database).count_waiting())) +
      gauge("weir_webhooks_waiting", "Notifications that are not delivered yet.",
            WEIR_TRY(queue::Notifications(database).count()));
  const std::scoped_lock lock(mutex_);
  return install + call_lines() + counters("weir_runs_total", "Runs that ended.", "status", runs_) +
         heading("weir_rows_loaded_total", "counter", "Their rows.") +
         fmt("weir_rows_loaded_total {}\n", rows_) +
         counters("weir_webhook_attempts_total", "Attempts to deliver a notification.", "outcome",
                  deliveries_);
}

}  // namespace weir::service
