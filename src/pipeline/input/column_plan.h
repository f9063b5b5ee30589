#pragma once

#include <string>
#include <vector>

#include "formats/input.h"
#include "pipeline/input/column_knowledge.h"

namespace weir::pipeline {

struct ColumnPlan {
  std::vector<formats::ColumnRequest> requests;  // The columns to write, in order.
  SourceSettings source;                         // With the fields to save if the load lands.
  std::vector<std::string> warnings;

  Columns columns() const;
};

/// Decides which columns a load writes, and as what. An inferred type gives way to a wider one
/// where the values need that. Pure.
Result<ColumnPlan> plan_columns(const ColumnKnowledge& knowledge,
                                const std::vector<formats::FoundColumn>& found,
                                const std::string& source_name,
                                const formats::Notation& notation = {});

}  // namespace weir::pipeline
