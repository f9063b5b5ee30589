#pragma once

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>

#include <string>
#include <vector>

#include "base/text.h"
#include "formats/input.h"
#include "testing/files.h"
#include "testing/matchers.h"

namespace weir::formats {

using Texts = std::vector<std::string>;

inline std::string repeated(std::string_view text, size_t times) {
  std::string result;
  for (size_t i = 0; i < times; ++i) result += text;
  return result;
}

inline std::string shown(const arrow::Array& array, int64_t row) {
  return array.IsNull(row) ? "<null>" : array.GetScalar(row).ValueOrDie()->ToString();
}

/// Writes the contents as 1.csv, 2.csv and so on.
inline std::vector<InputFile> write_inputs(const TestFolder& folder, const Texts& contents) {
  std::vector<InputFile> inputs;
  for (const std::string& content : contents) {
    const std::string name = fmt("{}.csv", inputs.size() + 1);
    inputs.push_back({name, folder.write(name, content), std::ssize(content)});
  }
  return inputs;
}

struct Loaded {
  std::string columns;  // "id bigint, name string"
  int64_t rows = 0;
  std::string last_row;  // "7|Ada"
  Texts first_rows;      // Up to 20.
  std::string warnings;
  bool restarted = false;
};

inline Result<Loaded> read_once(const Input& input, const Columns& declared) {
  std::vector<ColumnRequest> requests;
  Texts columns;
  for (const FoundColumn& found : input.columns()) {
    const auto known = find_column(declared, found.column.name);
    const Column& column = known ? declared[*known] : found.column;
    requests.push_back(known ? ColumnRequest{column} : found.as_guessed());
    columns.push_back(fmt("{} {}", column.name, to_string(column.type)));
  }
  Loaded loaded{.columns = join(columns, ", "), .warnings = join(input.warnings(requests), "\n")};
  const auto rows = input.rows(requests);
  for (size_t part = 0; part < rows->parts(); ++part) {
    WEIR_TRY(rows->read(part, [&](const Batch& batch) -> Status {
      const auto text_of = [&](int64_t row) {
        Texts cells;
        for (const auto& array : batch->columns()) cells.push_back(shown(*array, row));
        return join(cells, "|");
      };
      loaded.last_row = text_of(batch->num_rows() - 1);
      for (int64_t row = 0; row < batch->num_rows() && loaded.first_rows.size() < 20; ++row)
        loaded.first_rows.push_back(text_of(row));
      loaded.rows += batch->num_rows();
      return {};
    }));
  }
  return loaded;
}

/// Reads files as a first load does: once, and again after a wrong guess.
inline Result<Loaded> load(const Texts& contents, const ReadOptions& options = {},
                           const Columns& declared = {}) {
  const TestFolder folder;
  ReadContext read_context{folder.scratch(), Cancellation::never()};
  const auto input =
      WEIR_TRY(Input::open(write_inputs(folder, contents), options, declared, read_context));
  Result<Loaded> first = read_once(*input, declared);
  if (first || first.error().kind != ErrorKind::wrong_guess || !WEIR_TRY(input->survey_all())) {
    return first;
  }
  Loaded second = WEIR_TRY(read_once(*input, declared));
  second.restarted = true;
  return second;
}

}  // namespace weir::formats
