#include "base/log.h"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "base/assert.h"
#include "base/best_effort.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"

namespace weir {
namespace {

std::atomic<bool> logs_ignored_failures = false;

}  // namespace

void log_event(std::string_view message, const Json& fields, std::string_view level) {
  Json line = {{"ts", iso_instant(now_ms())}, {"level", level}, {"message", message}};
  if (fields.is_object()) line.update(fields);
  static std::mutex mutex;
  static int64_t dropped = 0;
  const std::scoped_lock lock(mutex);
  if (dropped > 0) line["droppedLines"] = dropped;
  const std::string text = to_text(line) + "\n";
  pollfd output{STDERR_FILENO, POLLOUT};
  const bool written =
      ::poll(&output, 1, 0) == 1 && ::write(STDERR_FILENO, text.data(), text.size()) > 0;
  dropped = written ? 0 : dropped + 1;
}

void log_failure(std::string_view what, const Status& status) {
  if (!status) log_event(what, {{"error", status.error().describe()}}, "error");
}

void log_ignored_failures() { logs_ignored_failures = true; }

void detail::log_ignored(std::string_view what, const Error& error) {
  if (logs_ignored_failures) log_event(what, {{"ignored", error.describe()}}, "warn");
}

void detail::assertion_failed(const char* condition, const char* file, int line) {
  std::fputs(fmt("weir: internal error at {}:{}: {} does not hold. Please report this.\n", file,
                 line, condition)
                 .c_str(),
             stderr);
  std::abort();
}

}  // namespace weir
