#include "pipeline/input/learned.h"

#include <algorithm>

namespace weir::pipeline {

void keep_learned(const SourceSettings& current, SourceSettings& given) {
  // A type counts as inferred only while it is the one that was inferred.
  std::erase_if(given.inferred, [&](const std::string& name) {
    const auto old = find_column(current.fields, name);
    const auto now = find_column(given.fields, name);
    return !old || !now || current.fields[*old].type != given.fields[*now].type;
  });
  const bool lists_columns = given.fields.size() > given.untyped.size() && !given.inferred.empty();
  for (const Column& field : current.fields) {
    if (!std::ranges::contains(current.inferred, field.name)) continue;
    const auto now = find_column(given.fields, field.name);
    if (now && std::erase(given.untyped, field.name) > 0) {
      given.fields[*now].type = field.type;
      given.inferred.push_back(field.name);
    } else if (!now && !lists_columns) {
      given.fields.push_back(field);
      given.inferred.push_back(field.name);
    }
  }
  given.former_names.insert(current.former_names.begin(), current.former_names.end());
  given.currencies.insert(current.currencies.begin(), current.currencies.end());
  if (!given.reading.escapes) given.reading.escapes = current.reading.escapes;
  given.transformed = current.transformed;
  given.schema_version = std::max(given.schema_version, current.schema_version);
  if (!given.reading.delimiter) given.reading.delimiter = current.reading.delimiter;
  formats::Notation& notation = given.reading.notation;
  if (!notation.date_order) notation.date_order = current.reading.notation.date_order;
  if (!notation.decimal_mark) notation.decimal_mark = current.reading.notation.decimal_mark;
}

}  // namespace weir::pipeline
