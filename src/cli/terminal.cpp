#include "cli/terminal.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "api/reply_text.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"

namespace weir::cli {
namespace {

void print_aside(const std::string& text) {
  std::fflush(stdout);
  std::fputs(text.c_str(), stderr);
}

std::string labelled(std::string_view label, std::string_view colour) {
  const bool coloured = is_terminal(STDERR_FILENO) && !environment_variable("NO_COLOR");
  return coloured ? fmt("\x1B[1;{}m{}:\x1B[0m", colour, label) : fmt("{}:", label);
}

/// Keeps the line breaks of a message, such as DuckDB's, and nothing else that a terminal obeys.
std::string for_people(std::string_view text) {
  std::vector<std::string> lines =
      split(replace_all(text, "`weir ", fmt("`{} ", api::own_command())), '\n');
  for (std::string& line : lines) line = printable(line);
  return join(lines, "\n  ");
}

Status output_failure() {
  return errno == EPIPE ? fail(ErrorKind::cancelled, "the output was closed")
                        : system_failure("write to", "standard output");
}

}  // namespace

bool is_terminal(int descriptor) { return ::isatty(descriptor) == 1; }

Status print(std::string_view text) {
  return std::fwrite(text.begin(), 1, text.size(), stdout) == text.size() ? Status()
                                                                          : output_failure();
}

Status flush_output() { return std::fflush(stdout) == 0 ? Status() : output_failure(); }

void print_warning(std::string_view text) {
  print_aside(fmt("{} {}\n", labelled("warning", "33"), for_people(text)));
}

void print_error(const Error& error) {
  print_aside(fmt("{} {}\n", labelled("error", "31"), for_people(error.message)));
  if (!error.fix.empty())
    print_aside(fmt("  {} {}\n", labelled("fix", "36"), for_people(error.fix)));
}

std::string user_name() {
  const passwd* user = ::getpwuid(::getuid());
  return user != nullptr ? user->pw_name : fmt("uid {}", ::getuid());
}

std::optional<std::string> api_key() {
  return environment_variable("WEIR_API_KEY").or_else([] {
    return environment_variable("DATRIS_API_KEY");
  });
}

std::string ask(std::string_view question) {
  print_aside(printable(question));
  std::string line;
  for (int c = std::getchar(); c != EOF && c != '\n'; c = std::getchar())
    line += static_cast<char>(c);
  return std::string(trim(line));
}

void TerminalObserver::say(const std::string& text) {
  clear();
  print_aside(for_people(text) + "\n");
}

void TerminalObserver::progress(int64_t done, int64_t total) {
  if (!draws_ || total <= 0) return;
  const std::scoped_lock lock(mutex_);
  const int64_t now = steady_ms();
  // A bar for a small input would only flicker, unless it turns out to be slow.
  constexpr int64_t large_input = int64_t{16} << 20;
  if (drawn_ms_ == 0 && total < large_input) drawn_ms_ = now;
  if (now - drawn_ms_ < 100) return;
  drawn_ms_ = now;
  visible_ = true;
  constexpr int64_t width = 30;
  const int64_t percent = std::clamp<int64_t>(done * 100 / total, 0, 100);
  std::string bar;
  for (int64_t i = 0; i < width; ++i) bar += i < percent * width / 100 ? "█" : "░";
  print_aside(fmt("\r{} {}%  {} of {}\x1B[K", bar, percent, byte_size(done), byte_size(total)));
}

void TerminalObserver::clear() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(visible_, false)) print_aside("\r\x1B[K");
}

}  // namespace weir::cli
