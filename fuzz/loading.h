#pragma once

#include "base/file.h"
#include "formats/input.h"
#include "fuzzing.h"

namespace weir::fuzz {

/// Reads `bytes` as a first load would. Inferred types must fit every value, and each row that is
/// read must be handed over or rejected.
inline void load(std::string_view bytes, const formats::ReadOptions& options) {
  const auto scratch = Scratch::create(environment_variable("TMPDIR").value_or("/tmp")).value();
  File file = File::create(scratch->new_path(".input")).value();
  require(file.write(bytes).has_value(), "the input can be written");
  formats::ReadContext read_context{*scratch, Cancellation::never(), int64_t{16} << 20};
  const auto input =
      formats::Input::open({{"input", file.path(), std::ssize(bytes)}}, options, {}, read_context);
  if (!input || !(*input)->survey_all() || !(*input)->has_rows()) return;

  std::vector<formats::ColumnRequest> requests;
  for (const formats::FoundColumn& found : (*input)->columns())
    requests.push_back(found.as_guessed());
  (*input)->warnings(requests);
  const auto rows = (*input)->rows(requests);
  rows->add_positions("position in the file");
  int64_t rejected = 0;
  rows->reject_to([&](size_t, const formats::RejectedRow& row) {
    require(row.column.empty(), row.reason);
    ++rejected;
    return Status();
  });
  const auto loaded = count_rows(*rows);
  // A typed file needs no survey, so its damage shows only now.
  if (!loaded && formats::has_own_types((*input)->files()[0]->facts().format)) return;
  require(loaded.has_value(), loaded ? "" : loaded.error().message);
  require(*loaded + rejected == rows->counts().read, "rows read are loaded or rejected");
}

}  // namespace weir::fuzz
