#include "destinations/databricks/direct/survey.h"

#include <algorithm>

#include "base/text.h"
#include "base/wording.h"
#include "destinations/databricks/direct/csv_edges.h"
#include "destinations/databricks/direct/refusals.h"

namespace weir::destinations::direct {
namespace {

/// Such faults are in the files, or in what the warehouse can make of them.
Error in_reading(Error error, const CloudFiles& files) {
  error = error.within("the warehouse cannot read " + files.label());
  if (error.kind != ErrorKind::invalid) return error;
  return {ErrorKind::bad_data, error.message,
          "Correct the file. Or move it elsewhere and load it alone without --via warehouse: Weir "
          "itself reads more layouts and spellings, and names the line of a fault."};
}

}  // namespace

Result<SurveyedFiles> survey_fields(const Ask& ask, CloudFiles files,
                                    const formats::ReadOptions& options, const Columns& known) {
  SurveyedFiles source{std::move(files)};
  std::vector<CsvEdges> edges;
  if (source.files.format == formats::Format::csv) {
    edges = WEIR_TRY(check_headers(ask, source.files, options, known));
    source.delimiter = edges.front().layout.dialect.delimiter;
  }
  const auto described = ask(describe_fields(source));
  if (!described) return fail(in_reading(described.error(), source.files));
  for (const auto& row : described->rows) {
    if (row.at(0).contains("${"))
      return cannot(fmt("name the field {} in a statement", in_quotes(row.at(0))));
    if (row.at(0) != rescued_column) source.fields.push_back({row.at(0), row.at(1)});
  }
  if (edges.empty()) return source;
  // Databricks makes up its own names for empty and repeated headers.
  const auto is_same = [](const std::string& header, const FileField& field) {
    return trim(header) == trim(field.name);
  };
  if (!std::ranges::equal(edges.front().layout.headers, source.fields, is_same)) {
    return cannot(
        fmt("match the header of {} to the fields that Databricks finds", source.files.label()),
        "Start each file with one line of distinct names");
  }
  if (const Status ends = check_footers(ask, source, edges, options); !ends)
    return fail(ends.error().kind == ErrorKind::invalid ? in_reading(ends.error(), source.files)
                                                        : ends.error());
  return source;
}

Result<int64_t> check_rows(const Ask& ask, const SurveyedFiles& source,
                           const Selection& selection) {
  const auto counted = ask(count_checked_rows(source, selection));
  return counted ? counted->number() : fail(in_reading(counted.error(), source.files));
}

}  // namespace weir::destinations::direct
