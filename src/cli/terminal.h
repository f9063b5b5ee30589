#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "pipeline/context.h"

namespace weir::cli {

bool is_terminal(int descriptor);

/// Buffered. Fails with `cancelled` once the reader has gone, as `head` does.
Status print(std::string_view text);
Status flush_output();

/// One line on standard error, with control characters made visible.
void print_warning(std::string_view text);
void print_error(const Error& error);

/// Who runs this process.
std::string user_name();

/// WEIR_API_KEY, or its Datris twin.
std::optional<std::string> api_key();

/// Asks a question on the terminal, and returns the line typed.
std::string ask(std::string_view question);

/// Says things on standard error and, on a terminal, draws a bar once work has lasted a moment.
class TerminalObserver : public pipeline::Observer {
 public:
  ~TerminalObserver() override { clear(); }

  void say(const std::string& text) override;
  void progress(int64_t done, int64_t total) override;
  void clear();

 private:
  bool draws_ = is_terminal(2);
  std::mutex mutex_;
  int64_t drawn_ms_ = 0;
  bool visible_ = false;
};

}  // namespace weir::cli
