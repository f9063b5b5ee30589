#include "pipeline/changes/traces.h"

#include "base/json.h"
#include "base/text.h"

namespace weir::pipeline {
namespace {

bool is_word_part(char c) { return is_ascii_letter(c) || is_digit(c); }

bool is_boundary(std::string_view text, size_t at) {
  return at == 0 || at == text.size() || !is_word_part(text[at - 1]) || !is_word_part(text[at]);
}

}  // namespace

std::set<std::string> literals_in(std::string_view condition) {
  std::set<std::string> literals;
  for (size_t at = 0; at < condition.size();) {
    const size_t start = at++;
    if (condition[start] == '\'') {
      while (at < condition.size() &&
             (condition[at] != '\'' || condition.substr(at).starts_with("''")))
        at += condition[at] == '\'' ? size_t{2} : size_t{1};
      std::string_view text = without_trailing(condition.substr(start + 1, at++ - start - 1), '%');
      while (text.starts_with('%')) text.remove_prefix(1);
      if (!text.empty()) literals.insert(replace_all(text, "''", "'"));
    } else if (is_word_part(condition[start]) || condition[start] == '_') {
      while (at < condition.size() &&
             (is_word_part(condition[at]) || condition[at] == '_' || condition[at] == '.'))
        ++at;
      if (is_digit(condition[start])) literals.emplace(condition.substr(start, at - start));
    }
  }
  return literals;
}

Traces::Traces(const std::set<std::string>& values, const std::set<std::string>& named) {
  for (const std::string& value : values) {
    if (trim(value).size() >= shortest) add(std::string(trim(value)));
  }
  for (const std::string& value : named) add(value);
}

void Traces::add(const std::string& value) {
  const std::string json = to_text(Json(value));
  for (const std::string& spelling :
       {value, replace_all(value, "\"", "\"\""), replace_all(value, "'", "''"),
        json.substr(1, json.size() - 2)})
    spellings_.insert(ascii_lower(spelling.substr(0, longest)));
}

bool Traces::finds(std::string_view text, size_t least) const {
  const std::string lower = ascii_lower(text);
  for (size_t start = 0; start < lower.size(); ++start) {
    if (!is_boundary(lower, start)) continue;
    for (size_t size = least; size <= longest && start + size <= lower.size(); ++size) {
      if ((size == longest || is_boundary(lower, start + size)) &&
          spellings_.contains(std::string_view(lower).substr(start, size)))
        return true;
    }
  }
  return false;
}

}  // namespace weir::pipeline
