#include "formats/input.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/header_names.h"
#include "formats/limits.h"
#include "formats/typing/typing.h"

namespace weir::formats {

Result<std::unique_ptr<Input>> Input::open(const std::vector<InputFile>& inputs,
                                           const ReadOptions& options, Columns known,
                                           ReadContext& read_context, FormerNames former_names) {
  TableFiles files = WEIR_TRY(open_tables(inputs, options, known, read_context));
  auto input = std::make_unique<Input>(options, std::move(known), std::move(former_names),
                                       std::move(files), read_context);
  WEIR_TRY(input->name_fields());
  WEIR_TRY(input->survey_starts());
  if (input->needs_full_survey()) WEIR_TRY(input->survey_all());
  return input;
}

/// A file without a header has the pipeline's columns, in order.
Result<std::vector<std::string>> Input::headers_of(const TableFile& file) const {
  std::vector<std::string> headers = file.headers();
  if (options_.header || !file.facts().skipped_rows || headers.empty()) return headers;
  std::vector<std::string> expected = column_names(known_);
  for (const FolderValue& folder : read_context_.path_values(file.name())) {
    if (const auto index = match_column(known_, folder.name); index && *index >= headers.size())
      std::erase(expected, known_[*index].name);
  }
  if (headers.size() < expected.size()) {
    return fail(
        ErrorKind::bad_data,
        fmt("{} has no header and {}, but the pipeline has {}", file.name(),
            count_of(std::ssize(headers), "field"), count_of(std::ssize(expected), "column")),
        "Without a header, each row needs all the pipeline's columns, in order.");
  }
  std::ranges::copy(expected, headers.begin());
  return headers;
}

Status Input::name_fields() {
  columns_.clear();
  Columns known = known_;
  for (const Column& column : known) is_known_nested_[column.name] = column.type.is_nested();
  std::set<std::string> all(std::from_range, column_names(known));
  std::vector<std::string> last_headers;  // Empty once they have added a column.
  for (const auto& file : files_) {
    std::vector<std::string> headers = WEIR_TRY(headers_of(*file));
    FileColumns& columns = columns_.emplace_back();
    // A file's own column wins over a folder of the same name.
    for (FolderValue& folder : read_context_.path_values(file->name())) {
      const auto is_same = [&](const std::string& header) {
        return snake_case(header) == snake_case(folder.name);
      };
      if (headers.empty() || std::ranges::any_of(headers, is_same)) continue;
      headers.push_back(folder.name);
      columns.folder_values.push_back(std::move(folder));
    }
    // Matching takes most of the time that a small file does, and most repeat the one before.
    if (!headers.empty() && headers == last_headers) {
      columns.names = columns_[columns_.size() - 2].names;
      continue;
    }
    const auto& names = columns.names = name_columns(headers, known, former_names_);
    const size_t known_before = known.size();
    // Later files are matched to the columns of earlier ones.
    for (size_t i = 0; i < names.size(); ++i) {
      if (all.insert(names[i]).second) known.push_back({.name = names[i], .comment = headers[i]});
    }
    last_headers = known.size() == known_before ? headers : std::vector<std::string>();
    if (known.size() > most_columns) {
      return fail(ErrorKind::bad_data,
                  fmt("{} takes the columns past {}", file->name(), with_commas(most_columns)),
                  "Load it into a pipeline of its own.");
    }
  }
  choose_surveyed();
  return {};
}

std::string_view Input::header_of(size_t file, size_t field) const {
  const std::vector<std::string>& headers = files_[file]->headers();
  return trim(field < headers.size() ? headers[field]
                                     : columns_[file].folder_values[field - headers.size()].name);
}

/// Whether the field is only what trailing delimiters leave: last, unnamed and empty.
bool Input::is_filler(size_t file, size_t field) const {
  const size_t fields = files_[file]->headers().size();
  for (size_t i = field; i < fields; ++i) {
    const std::string& name = columns_[file].names[i];
    const auto facts = facts_.find(name);
    if (!header_of(file, i).empty() || is_known_nested_.contains(name) || facts == facts_.end() ||
        facts->second.any_text || shape_of(name) != nullptr) {
      return false;
    }
  }
  return field < fields;
}

std::vector<std::string> Input::columns_of(size_t file) const {
  std::vector<std::string> names;
  for (size_t field = 0; field < columns_[file].names.size(); ++field) {
    if (!is_filler(file, field)) names.push_back(columns_[file].names[field]);
  }
  return names;
}

std::optional<char> Input::delimiter() const {
  for (const auto& file : files_) {
    if (const auto found = file->facts().delimiter) return found;
  }
  return std::nullopt;
}

std::vector<FoundColumn> Input::columns() const {
  std::vector<FoundColumn> found;
  std::set<std::string> seen;
  for (size_t file = 0; file < files_.size(); ++file) {
    for (size_t field = 0; field < columns_[file].names.size(); ++field) {
      const std::string& name = columns_[file].names[field];
      if (is_filler(file, field) || !seen.insert(name).second) continue;
      const std::string_view header = header_of(file, field);
      FoundColumn& column = found.emplace_back(
          Column{.name = name, .comment = std::string(header == name ? "" : header)});
      if (const auto facts = facts_.find(name); facts != facts_.end()) {
        column.facts = facts->second;
        column.column.type = infer_type(facts->second, {name, notation_});
      }
      if (const Shape* shape = shape_of(name)) {
        column.shape = *shape;
        column.column.type = shape->inferred({name, notation_});
      }
      if (const auto own = own_types_.find(name); own != own_types_.end() && own->second) {
        column.column.type = *own->second;
        column.has_own_type = true;
      }
    }
  }
  for (size_t file = 0; file < files_.size() && files_.size() > 1; ++file) {
    const std::set<std::string> has(std::from_range, columns_[file].names);
    for (FoundColumn& column : found) {
      if (column.lacking_file.empty() && !has.empty() && !has.contains(column.column.name))
        column.lacking_file = files_[file]->name();
    }
  }
  return found;
}

std::unique_ptr<InputRows> Input::rows(std::vector<ColumnRequest> requests) const {
  InputRows::Rules rules{
      .requests = std::move(requests), .rejects = options_.rejects(), .is_final = saw_every_row_};
  for (const FileColumns& file : columns_)
    rules.files.push_back({file.names, file.folder_values, file.notation});
  return std::make_unique<InputRows>(files_, std::move(rules));
}

}  // namespace weir::formats
