#pragma once

#include <string>

#include "databricks/sql_text.h"
#include "formats/typing/convert.h"

namespace weir::destinations::direct {

/// How the text of a field was written.
struct Writing {
  formats::Format format = formats::Format::csv;
  char delimiter = ',';
  formats::ReadOptions options;
};

/// An expression that gives the value of `field`, which is of `type`, just as Weir's own readers
/// would, or else fails the statement. An error where there is none for these types.
Result<databricks::Sql> strict_value(const databricks::Sql& field, const ColumnType& type,
                                     const formats::ColumnRequest& request, const Writing& writing);

/// An expression that fails the statement with the row's file, followed by `problem`.
databricks::Sql raise_in_file(const std::string& problem);

}  // namespace weir::destinations::direct
