#include <algorithm>
#include <array>

#include "base/json_reader.h"
#include "base/process/process.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "taps/fetch/kinds.h"
#include "taps/fetch/masking.h"
#include "taps/tap_history.h"

namespace weir::taps {
namespace {

/// Whoever may edit a secret must not thereby choose the code that runs.
bool changes_what_runs(const std::string& variable) {
  constexpr std::array names = {"BASHOPTS",
                                "CDPATH",
                                "CLASSPATH",
                                "ENV",
                                "GCONV_PATH",
                                "HOME",
                                "IFS",
                                "NODE_OPTIONS",
                                "NODE_PATH",
                                "OPENSSL_CONF",
                                "PATH",
                                "PS4",
                                "PYTHONBREAKPOINT",
                                "PYTHONHOME",
                                "PYTHONPATH",
                                "PYTHONPLATLIBDIR",
                                "PYTHONPYCACHEPREFIX",
                                "PYTHONSTARTUP",
                                "PYTHONUSERBASE",
                                "PYTHONWARNINGS",
                                "RUBYLIB",
                                "RUBYOPT",
                                "SHELLOPTS",
                                "ZDOTDIR"};
  constexpr std::array prefixes = {"BASH_",     "GIT_CONFIG", "GIT_SSH", "JAVA_TOOL_",
                                   "JDK_JAVA_", "LD_",        "PERL5",   "_JAVA_"};
  return std::ranges::contains(names, variable) ||
         std::ranges::any_of(prefixes, [&](const char* one) { return variable.starts_with(one); });
}

Result<TextMap> child_environment(const FetchRequest& request, const std::string& home,
                                  const std::string& state_path) {
  TextMap variables;
  for (const auto& [name, value] : request.secret) {
    if (changes_what_runs(name) || name.contains('=')) {
      return fail(
          ErrorKind::invalid,
          fmt("the field {} of the tap's secret would change which code runs", in_quotes(name)),
          "Rename the field, or set that variable inside the script.");
    }
    if (name != "_type") variables[name] = value;
  }
  variables["HOME"] = variables["TMPDIR"] = home;
  variables["WEIR_TAP_STATE_FILE"] = state_path;
  for (const char* prefix : {"WEIR_TAP_", "DATRIS_TAP_"}) {
    for (const auto& [name, value] : request.params)
      variables[fmt("{}PARAM_{}", prefix, name)] = value;
    if (!request.cursor.empty()) variables[fmt("{}STATE", prefix)] = request.cursor;
    if (request.test_limit)
      variables[fmt("{}TEST_LIMIT", prefix)] = std::to_string(*request.test_limit);
  }
  return variables;
}

Result<std::string> write_scratch_file(const std::string& path, std::string_view bytes) {
  WEIR_TRY(WEIR_TRY(File::create(path, 0600)).write(bytes));
  return path;
}

Result<std::vector<std::string>> python_arguments(const FetchRequest& request,
                                                  const std::string& output_path) {
  const Tap& tap = request.tap;
  // The copy that was hashed is the one that runs.
  const std::string script =
      WEIR_TRY(write_scratch_file(request.scratch.new_path(".py"), tap.script));
  const std::string runner =
      WEIR_TRY(write_scratch_file(request.scratch.new_path(".py"), python_runner));
  const std::string& python = request.settings.tap_python;
  return std::vector<std::string>{
      python.contains('/') ? absolute_path(python) : python, "-u",       "-B", runner, script,
      tap.script_path.empty() ? script : tap.script_path,    output_path};
}

/// With the last line of the log, which is usually the cause.
Error explained_exit(Error error, const FetchRequest& request, const std::string& log) {
  if (error.kind == ErrorKind::cancelled) return error;
  if (error.kind == ErrorKind::timed_out) {
    error.fix = "Fetch less at a time, or raise the tap's timeoutSeconds.";
    return error;
  }
  const std::string last = printable(split(trim(masked(log, request.secret)), '\n').back());
  if (!last.empty()) error.message += fmt(": {}", first_code_points(last, 300));
  error.fix = "Nothing was loaded, and the cursor has not moved.";
  return error;
}

}  // namespace

Status fetch_from_process(const FetchRequest& request, Fetched& fetched) {
  const Tap& tap = request.tap;
  const bool is_python = tap.kind == TapKind::python;
  const std::string home = request.scratch.new_path(".home");
  WEIR_TRY(make_folders(home, 0700));
  const std::string state_path = request.scratch.new_path(".state");
  if (!request.cursor.empty()) WEIR_TRY(write_scratch_file(state_path, request.cursor));
  // A saved script needs no folder of its own, and another server may not have it.
  const bool has_folder = is_python ? is_folder(tap.folder) : !tap.folder.empty();

  const Command command{
      .arguments = is_python ? WEIR_TRY(python_arguments(request, fetched.path)) : tap.command,
      .environment = WEIR_TRY(child_environment(request, home, state_path)),
      .folder = has_folder ? tap.folder : home,
      .output_path = is_python ? "" : fetched.path,
      .time_limit_ms = request.time_limit_ms,
      .log_limit = longest_log};
  const Exit exit =
      WEIR_TRY(run_process(command, request.cancellation).transform_error([&](Error error) {
        if (is_python) error.fix = "Install Python 3, or name it in WEIR_TAP_PYTHON.";
        return error;
      }));
  fetched.logs = (exit.log_cut ? "[earlier lines were dropped]\n" : "") + exit.log;
  if (const Status ended = exit.check(is_python ? "the script" : "the command"); !ended)
    return fail(explained_exit(ended.error(), request, exit.log));
  if (!File::open(fetched.path))
    return fail(ErrorKind::bad_data, "the script ended before fetch() did", "Nothing was loaded.");
  if (is_python) {
    const std::string names = WEIR_TRY(read_file(fetched.path + ".header"));
    fetched.lone_header = WEIR_TRY(JsonReader::parse(names)).texts();
  }

  const auto state = File::open(state_path);
  if (!state && state.error().kind != ErrorKind::not_found) return fail(state.error());
  if (state) fetched.cursor = WEIR_TRY(state->read_range(0, largest_cursor + 1));
  return {};
}

}  // namespace weir::taps
