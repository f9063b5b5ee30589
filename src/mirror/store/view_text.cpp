#include "mirror/store/view_text.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "base/unicode.h"

namespace weir::mirror {
namespace {

/// A name with its dotted parts, or else one other character.
struct ViewToken {
  std::vector<std::string> parts;
  char sign = 0;

  bool is_one_of(std::initializer_list<std::string_view> words) const {
    return parts.size() == 1 && std::ranges::contains(words, parts.front());
  }
};

bool is_name_byte(char c) {
  return is_ascii_letter(c) || is_digit(c) || c == '_' || (c & 0x80) != 0;
}

void skip_past(std::string_view& text, size_t from, std::string_view end) {
  const size_t at = text.find(end, from);
  text.remove_prefix(at == std::string_view::npos ? text.size() : at + end.size());
}

void skip_literal(std::string_view& text) {
  size_t at = 1;
  while (at < text.size() && text[at] != text.front()) at += text[at] == '\\' ? 2 : 1;
  text.remove_prefix(std::min(at + 1, text.size()));
}

/// Requires that `text` starts with a name.
std::string take_name(std::string_view& text) {
  std::string name;
  if (!text.starts_with('`')) {
    name.assign(text.begin(), std::ranges::find_if_not(text, is_name_byte));
    text.remove_prefix(name.size());
    return name;
  }
  for (bool is_doubled = false; text.starts_with('`'); is_doubled = true) {
    name += fmt("{}{}", is_doubled ? "`" : "", text.substr(1, text.find('`', 1) - 1));
    skip_past(text, 1, "`");
  }
  return name;
}

std::vector<ViewToken> view_tokens(const CatalogObject& view) {
  const std::string lower = unicode_lower(view.definition.value_or(""));
  const bool is_sql = view.type != "METRIC_VIEW";  // In YAML, quotes hold names and SQL.
  std::vector<ViewToken> tokens;
  for (std::string_view text = lower; !text.empty();) {
    const char c = text.front();
    if (is_sql && (text.starts_with("--") || text.starts_with("/*"))) {
      skip_past(text, 2, c == '-' ? "\n" : "*/");
    } else if (is_sql && (c == '\'' || c == '"')) {
      skip_literal(text);
    } else if (c == '`' || is_name_byte(c)) {
      const bool continues = tokens.size() > 1 && tokens.back().sign == '.';
      continues ? tokens.pop_back() : tokens.push_back({});
      tokens.back().parts.push_back(take_name(text));
    } else {
      if (std::string_view(".,()*").contains(c)) tokens.push_back({.sign = c});
      text.remove_prefix(1);
    }
  }
  return tokens;
}

/// Those that `name AS (` defines.
std::set<std::string> common_table_names(const std::vector<ViewToken>& tokens) {
  std::set<std::string> names;
  for (size_t i = 2; i < tokens.size(); ++i) {
    if (tokens[i].sign == '(' && tokens[i - 1].is_one_of({"as"}) && tokens[i - 2].parts.size() == 1)
      names.insert(tokens[i - 2].parts.front());
  }
  return names;
}

}  // namespace

std::set<std::string> tables_read_by(const CatalogObject& view) {
  std::set<std::string> tables;
  if (view.kind != ObjectKind::table || !view.definition) return tables;
  const std::vector<ViewToken> tokens = view_tokens(view);
  const std::set<std::string> own_names = common_table_names(tokens);
  std::vector<bool> is_in_from = {false};  // For each open parenthesis.
  bool expects_table = false;
  for (const ViewToken& token : tokens) {
    const std::vector<std::string>& parts = token.parts;
    if (token.is_one_of({"select", "where", "group", "order", "having", "window", "lateral"})) {
      is_in_from.back() = false;
    } else if (expects_table && parts.size() == 1 && !own_names.contains(parts[0])) {
      tables.insert(TableName{view.name.catalog, view.name.schema, parts[0]}.qualified());
    } else if (expects_table && (parts.size() == 2 || parts.size() == 3)) {
      tables.insert((parts.size() == 2 ? view.name.catalog + "." : "") + join(parts, "."));
    }
    if (token.sign == '(') {
      is_in_from.push_back(expects_table);
      continue;
    }
    if (token.sign == ')' && is_in_from.size() > 1) is_in_from.pop_back();
    const bool opens = token.is_one_of({"from", "join"});
    if (opens) is_in_from.back() = true;
    expects_table = opens || (token.sign == ',' && is_in_from.back()) ||
                    (view.type == "METRIC_VIEW" && token.is_one_of({"source"}));
  }
  return tables;
}

bool may_read_columns(const CatalogObject& view, const std::set<std::string>& columns) {
  const std::vector<ViewToken> tokens = view_tokens(view);
  for (size_t i = 0; i < tokens.size(); ++i) {
    const bool is_all = tokens[i].sign == '*' && i > 0 &&
                        (tokens[i - 1].is_one_of({"select", "distinct"}) ||
                         tokens[i - 1].sign == '.' || tokens[i - 1].sign == ',');
    const auto is_asked = [&](const std::string& part) { return columns.contains(part); };
    if (is_all || std::ranges::any_of(tokens[i].parts, is_asked)) return true;
  }
  return false;
}

}  // namespace weir::mirror
