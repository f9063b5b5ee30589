#pragma once

#include <string>
#include <vector>

#include "base/result.h"

namespace weir::pipeline {

struct Check {
  enum class Verdict { ok, warning, failed };

  std::string subject;  // "secret dbx", "pipeline orders"
  std::string step;     // "host", "sign-in", "warehouse", "grants", "store"
  Verdict verdict = Verdict::ok;
  std::string detail;
  std::string fix;
};

struct Report {
  std::vector<Check> checks;
  std::vector<std::string> grants;  // Statements for an admin to run, each once.

  bool has_failure() const;
};

/// Adds the checks of one subject to a report.
class Examination {
 public:
  Examination(Report& report, std::string subject)
      : report_(report), subject_(std::move(subject)) {}

  /// Records the step with its detail or its error, and returns whether it passed.
  bool step(std::string name, const Result<std::string>& outcome);
  void warn(std::string name, const Error& error);
  void ask_for(const std::string& grant);

 private:
  Report& report_;
  std::string subject_;
};

}  // namespace weir::pipeline
