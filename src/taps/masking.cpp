#include "taps/masking.h"

#include "base/digest.h"
#include "base/json.h"
#include "base/text.h"

namespace weir::taps {
namespace {

constexpr size_t shortest_masked = 4;

std::vector<std::string> spellings_of(const std::string& value) {
  const std::string quoted = to_text(value);
  const std::string in_url = percent_encode(value);
  std::vector<std::string> spellings = {value,
                                        quoted.substr(1, quoted.size() - 2),
                                        in_url,
                                        replace_all(in_url, "%20", "+"),
                                        percent_encode(value, "-._~/"),
                                        std::string(without_trailing(to_base64(value), '='))};
  for (const std::string& line : split(value, '\n')) spellings.emplace_back(trim(line));
  std::erase_if(spellings, [](const std::string& one) { return one.size() < shortest_masked; });
  return spellings;
}

}  // namespace

std::string masked(std::string_view text, const TextMap& secret) {
  // All are found before any is replaced, because two may overlap.
  std::vector<bool> is_hidden(text.size());
  for (const auto& [name, value] : secret) {
    if (value.size() < shortest_masked || name == "_type") continue;
    for (const std::string& spelling : spellings_of(value)) {
      for (size_t at = text.find(spelling); at != std::string_view::npos;
           at = text.find(spelling, at + 1)) {
        std::fill_n(is_hidden.begin() + static_cast<ptrdiff_t>(at), spelling.size(), true);
      }
    }
  }
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!is_hidden[i]) {
      shown += text[i];
    } else if (i == 0 || !is_hidden[i - 1]) {
      shown += "••••••••";
    }
  }
  return shown;
}

}  // namespace weir::taps
