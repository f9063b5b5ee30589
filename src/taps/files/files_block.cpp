#include "taps/files/files_block.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "pipeline/definition_json.h"
#include "storage/location.h"

namespace weir::taps {
namespace {

constexpr int64_t usual_most_files = 1000;
constexpr int64_t usual_most_mb = 1024;

const std::vector<std::string>& order_names() {
  static const std::vector<std::string> names = {"name", "modified"};
  return names;
}

/// The regular expression for a pattern that has no braces.
Result<std::string> plain_expression(std::string_view rest) {
  std::string expression;
  const auto take = [&](std::string_view sign, const char* meaning) {
    if (!rest.starts_with(sign)) return false;
    expression += meaning;
    rest.remove_prefix(sign.size());
    return true;
  };
  while (!rest.empty()) {
    if (take("**/", "(?:.*/)?") || take("**", ".*") || take("*", "[^/]*") || take("?", "[^/]"))
      continue;
    if (!rest.starts_with('[')) {
      expression += RE2::QuoteMeta(std::string(1, rest.front()));
      rest.remove_prefix(1);
      continue;
    }
    const size_t end = rest.find(']', 2);
    if (end == std::string_view::npos) return fail(ErrorKind::invalid, "has a [ without its ]");
    const bool excludes = rest[1] == '!' || rest[1] == '^';
    const std::string_view letters = rest.substr(0, end).substr(excludes ? 2 : 1);
    expression += fmt("[{}{}{}]", excludes ? "^" : "", replace_all(letters, "\\", "\\\\"),
                      excludes ? "/" : "");
    rest.remove_prefix(end + 1);
  }
  return expression;
}

int64_t read_within(const JsonReader& in, int64_t least, int64_t most, int64_t fallback) {
  const int64_t number = in.integer_or(fallback);
  if (number < least || number > most)
    in.refuse("is out of range", fmt("Use {} to {}.", least, with_commas(most)));
  return std::clamp(number, least, most);
}

}  // namespace

Result<Glob> Glob::parse(std::string_view pattern) {
  if (pattern.empty() || pattern.starts_with('/') || pattern.starts_with("./") ||
      pattern.starts_with("../"))
    return fail(ErrorKind::invalid, "must be a path inside the location", "Write it as **/*.csv.");
  Glob glob;
  std::string expression;
  while (true) {
    const size_t open = pattern.find('{');
    expression += WEIR_TRY(plain_expression(pattern.substr(0, open)));
    if (open == std::string_view::npos) break;
    const size_t close = pattern.find('}', open);
    if (close == std::string_view::npos) return fail(ErrorKind::invalid, "has a { without its }");
    const std::string inside(pattern.substr(open + 1, close - open - 1));
    pattern.remove_prefix(close + 1);
    if (inside.contains(',')) {
      std::vector<std::string> choices = split(inside, ',');
      for (std::string& choice : choices) choice = WEIR_TRY(plain_expression(choice));
      expression += fmt("(?:{})", join(choices, "|"));
    } else if (is_plain_name(inside) && !std::ranges::contains(glob.columns_, inside)) {
      glob.columns_.push_back(inside);
      expression += "([^/]+)";
    } else {
      return fail(ErrorKind::invalid, fmt("{} cannot name a column", in_quotes(inside)),
                  "Use letters, digits and underscores, and each name once.");
    }
  }
  glob.expression_ = std::make_shared<RE2>("(?s)" + expression, RE2::Quiet);
  if (glob.expression_->ok()) return glob;
  return fail(ErrorKind::invalid, "is not a pattern", "Check what stands between its brackets.");
}

bool Glob::matches(std::string_view path) const { return RE2::FullMatch(path, *expression_); }

std::vector<formats::FolderValue> Glob::values(std::string_view path) const {
  std::vector<re2::StringPiece> groups(columns_.size() + 1);
  std::vector<formats::FolderValue> values;
  if (columns_.empty() || !expression_->Match(path, 0, path.size(), RE2::ANCHOR_BOTH, groups.data(),
                                              static_cast<int>(groups.size())))
    return values;
  for (size_t i = 0; i < columns_.size(); ++i)
    values.push_back({columns_[i], std::string(groups[i + 1])});
  return values;
}

bool FilesBlock::is_local() const { return !storage::bucket_and_key(location); }

std::string FilesBlock::root() const {
  return storage::local_path(location).value_or(storage::normalize(location)) + "/";
}

FilesBlock read_files_block(const JsonReader& in) {
  in.required().allow_only({"location", "pattern", "order", "onChangedFile", "settleSeconds",
                            "maxFilesPerCommit", "maxMbPerCommit"});
  FilesBlock block{
      .location = in["location"].text(),
      .pattern = in["pattern"].text_or("**"),
      .on_changed_file = pipeline::read_choice<pipeline::OnChangedFile>(in["onChangedFile"])
                             .value_or(pipeline::OnChangedFile::replace),
      .most_files = read_within(in["maxFilesPerCommit"], 1, 100'000, usual_most_files),
      .most_mb = read_within(in["maxMbPerCommit"], 1, 1'000'000, usual_most_mb)};
  block.glob = in["pattern"].accept(Glob::parse(block.pattern));
  if (in["order"].present())
    block.order = static_cast<FilesBlock::Order>(in["order"].choice(order_names()));
  if (in["settleSeconds"].present())
    block.settle_seconds = read_within(in["settleSeconds"], 0, 604'800, 0);
  return block;
}

Json to_json(const FilesBlock& block) {
  Json json = {{"location", block.location},
               {"pattern", block.pattern},
               {"order", order_names()[static_cast<size_t>(block.order)]},
               {"onChangedFile", spelling(block.on_changed_file)}};
  put_if_set(json, "settleSeconds", block.settle_seconds);
  if (block.most_files != usual_most_files) json["maxFilesPerCommit"] = block.most_files;
  if (block.most_mb != usual_most_mb) json["maxMbPerCommit"] = block.most_mb;
  return json;
}

}  // namespace weir::taps
