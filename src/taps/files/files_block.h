#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/json_reader.h"
#include "formats/archives/folder_rules.h"
#include "pipeline/definition.h"

namespace re2 {
class RE2;
}

// A tap's `files` block. docs/file-taps.md describes each field.
namespace weir::taps {

/// A pattern for paths inside a folder: `*`, `**`, `?`, `[a-z]`, `{csv,tsv}`, and `{name}`, which
/// is like `*` and names a column. Safe to share between threads.
class Glob {
 public:
  static Result<Glob> parse(std::string_view pattern);

  bool matches(std::string_view path) const;
  /// Empty for a path that does not match.
  std::vector<formats::FolderValue> values(std::string_view path) const;

 private:
  std::shared_ptr<const re2::RE2> expression_;
  std::vector<std::string> columns_;
};

struct FilesBlock {
  enum class Order { name, modified };

  std::string location;
  std::string pattern;
  Glob glob;
  Order order = Order::name;
  pipeline::OnChangedFile on_changed_file = pipeline::OnChangedFile::replace;
  std::optional<int64_t> settle_seconds;
  int64_t most_files = 0;  // In a commit.
  int64_t most_mb = 0;

  bool is_local() const;
  /// What the names of its files start with: a path or a cloud's location, and a slash.
  std::string root() const;
  int64_t settle_ms() const { return settle_seconds.value_or(is_local() ? 1 : 0) * 1000; }
};

/// Records what is wrong in `in`.
FilesBlock read_files_block(const JsonReader& in);
Json to_json(const FilesBlock& block);

}  // namespace weir::taps
