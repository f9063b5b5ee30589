#include "pipeline/run.h"

#include <array>

#include "base/clock.h"

namespace weir::pipeline {

std::string_view to_string(RunStatus status) {
  return std::array{"processing", "success", "warning", "error"}.at(static_cast<size_t>(status));
}

std::string_view to_string(Level level) {
  return std::array{"info", "warning", "error"}.at(static_cast<size_t>(level));
}

std::vector<std::string> Run::texts(Level level) const {
  std::vector<std::string> result;
  for (const Event& event : events) {
    if (event.level == level) result.push_back(event.text);
  }
  return result;
}

void Run::succeed() {
  error.reset();
  status = texts(Level::warning).empty() ? RunStatus::success : RunStatus::warning;
  finished_ms = now_ms();
}

void Run::add(Level level, std::string text) {
  events.push_back({now_ms(), level, std::move(text)});
}

}  // namespace weir::pipeline
