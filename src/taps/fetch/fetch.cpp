#include "taps/fetch/fetch.h"

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "taps/fetch/kinds.h"
#include "taps/fetch/masking.h"
#include "taps/tap_history.h"

namespace weir::taps {
namespace {

std::string presentable_log(const std::string& raw, const TextMap& secret) {
  std::string log = masked(raw, secret);
  if (log.size() > 2 * longest_log) log = "[…]" + log.substr(log.size() - longest_log);
  return replace_all(to_utf8(to_code_points(log)), std::string(1, '\0'), "\\0");
}

Result<std::optional<DataType>> data_type_of(const std::string& path) {
  constexpr size_t enough = 4096;
  const std::string start = WEIR_TRY(WEIR_TRY(File::open(path)).read_range(0, enough));
  const std::string_view text =
      trim(std::string_view(start).substr(start.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  if ((text.empty() || text == "[]") && start.size() < enough) return std::nullopt;
  return text.starts_with('{') || text.starts_with('[') ? DataType::json : DataType::csv;
}

}  // namespace

Status check_cursor(const std::string& value) {
  if (value.size() <= largest_cursor && is_utf8(value) && !value.contains('\0')) return {};
  return fail(ErrorKind::bad_data, "the tap's state cannot be kept",
              "Make it up to 64 KB of UTF-8 text: a position in the source, and not its data.");
}

Status fetch(const FetchRequest& request, Fetched& fetched) {
  fetched.path = request.scratch.new_path(".rows");
  const Status done = request.tap.kind == TapKind::http ? fetch_from_endpoint(request, fetched)
                                                        : fetch_from_process(request, fetched);
  fetched.logs = presentable_log(fetched.logs, request.secret);
  if (Status usable = done.and_then([&] { return check_cursor(fetched.cursor); }); !usable) {
    fetched.cursor.clear();
    return usable;
  }
  fetched.data_type = WEIR_TRY(data_type_of(fetched.path));
  return {};
}

}  // namespace weir::taps
