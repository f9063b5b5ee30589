#include "base/wording.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/text.h"
#include "base/unicode.h"

namespace weir {
namespace {

/// Edits between two texts, counting a swap of neighbours as one.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> current(b.size() + 1);
  std::ranges::iota(previous, size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    current[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        current[j] = std::min(current[j], before[j - 2] + 1);
      }
    }
    std::swap(before, previous);
    std::swap(previous, current);
  }
  return previous.back();
}

std::string in_tenths(int64_t tenths, std::string_view unit) {
  return fmt("{}.{} {}", tenths / 10, tenths % 10, unit);
}

}  // namespace

std::string with_commas(int64_t number) {
  std::string text = std::to_string(number);
  const size_t sign = number < 0 ? 1 : 0;
  for (size_t at = text.size(); at > sign + 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string count_of(int64_t count, std::string_view noun) {
  return fmt("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string byte_size(int64_t bytes) {
  if (bytes < 1000) return fmt("{} B", bytes);
  constexpr std::array units = {"kB", "MB", "GB", "TB"};
  size_t unit = 0;
  int64_t tenths = bytes / 100;
  for (; tenths >= 10'000 && unit + 1 < units.size(); ++unit) tenths /= 1000;
  return in_tenths(tenths, units[unit]);
}

std::string duration_text(int64_t milliseconds) {
  if (milliseconds < 1000) return fmt("{} ms", milliseconds);
  if (milliseconds < 60'000) return in_tenths(milliseconds / 100, "s");
  return fmt("{} min {} s", milliseconds / 60'000, milliseconds / 1000 % 60);
}

std::string in_quotes(std::string_view text) {
  const std::string shown = printable(text.substr(0, 1000));
  const std::string_view start = first_code_points(shown, 80);
  return fmt("\"{}{}\"", start, start.size() < shown.size() ? "…" : "");
}

std::string listed(const std::vector<std::string>& items, std::string_view conjunction) {
  constexpr size_t most = 20;
  if (items.size() < 2) return join(items, "");
  const size_t named = std::min(items.size() - 1, most);
  const std::string last =
      named + 1 == items.size() ? items.back() : fmt("{} more", items.size() - named);
  const std::vector<std::string> first(items.begin(),
                                       items.begin() + static_cast<ptrdiff_t>(named));
  return fmt("{} {} {}", join(first, ", "), conjunction, last);
}

std::string did_you_mean(std::string_view given, const std::vector<std::string>& known) {
  const std::string wanted = ascii_lower(given.substr(0, 100));
  const std::string* best = nullptr;
  size_t fewest = std::max<size_t>(1, wanted.size() / 3) + 1;
  for (const std::string& candidate : known) {
    const size_t edits = edit_distance(wanted, ascii_lower(candidate));
    if (edits < fewest) {
      fewest = edits;
      best = &candidate;
    }
  }
  if (best == nullptr && wanted.size() >= 4) {
    const auto longer = std::ranges::find_if(
        known, [&](const std::string& name) { return ascii_lower(name).contains(wanted); });
    if (longer != known.end()) best = &*longer;
  }
  return best != nullptr ? fmt("Did you mean {}?", in_quotes(*best)) : "";
}

std::string suggest_one_of(std::string_view given, const std::vector<std::string>& known) {
  const std::string close = did_you_mean(given, known);
  return close.empty() && !known.empty() ? fmt("Use {}.", listed(known, "or")) : close;
}

std::string shell_word(std::string_view text) {
  if (!text.empty() && percent_encode(text, "-_./=:,@+") == text) return std::string(text);
  return "'" + replace_all(text, "'", R"('\'')") + "'";
}

}  // namespace weir
