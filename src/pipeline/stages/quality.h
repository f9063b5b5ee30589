#pragma once

#include <string>
#include <vector>

#include "formats/input.h"
#include "pipeline/definition.h"
#include "pipeline/input/reject_log.h"
#include "pipeline/stages/spool.h"

namespace weir::pipeline {

/// The SELECT that finds the rows which break a `check` or `not_null` rule.
std::string failing_rows_query(const QualityRule& rule);

/// What is wrong with each file's header, or "". Any will do where no column is `expected`.
std::vector<std::string> header_faults(const formats::Input& input, const Columns& expected);

struct QualityCheck {
  const std::vector<QualityRule>& rules;
  const formats::TableFiles& files;
  std::vector<std::string> header_faults;  // By file.
  RejectLog& rejects;
  std::vector<RuleResult>& results;  // Filled where a rule fails the run, too.
};

/// Tests every row against every rule, and drops from `rows` those that a rule rejects. Requires
/// that the spool has positions.
Status check_quality(const QualityCheck& check, Spool& rows);

/// One for each rule that found something.
std::vector<std::string> quality_warnings(const std::vector<RuleResult>& results);

}  // namespace weir::pipeline
