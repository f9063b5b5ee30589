#pragma once

#include <string>
#include <vector>

#include "base/json_reader.h"
#include "pipeline/definition.h"

// What the readers and writers of a definition's blocks share.
namespace weir::pipeline {

using Names = std::vector<std::string>;

/// Allows `known`, and `lacking` as long as they ask for nothing.
void check_fields(const JsonReader& in, Names known, const Names& lacking = {},
                  const std::string& instead = {});

Names read_column_names(const JsonReader& in);

/// Without `untyped`, to which those that have none are added, each field needs a type.
Columns read_fields(const JsonReader& in, Names* untyped);
Json fields_to_json(const Columns& fields, const Names& untyped);

SourceSettings read_source(const JsonReader& in);
Json encode(const SourceSettings& source);

std::vector<QualityRule> read_quality_rules(const JsonReader& in);
Json encode(const std::vector<QualityRule>& rules);

Transformation read_transformation(const JsonReader& in);
Json encode(const Transformation& transformation);

}  // namespace weir::pipeline
