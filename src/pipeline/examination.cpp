#include "pipeline/examination.h"

#include <algorithm>

namespace weir::pipeline {

bool Report::has_failure() const {
  return std::ranges::contains(checks, Check::Verdict::failed, &Check::verdict);
}

bool Examination::step(std::string name, const Result<std::string>& outcome) {
  report_.checks.push_back(outcome ? Check{subject_, std::move(name), Check::Verdict::ok, *outcome}
                                   : Check{subject_, std::move(name), Check::Verdict::failed,
                                           outcome.error().message, outcome.error().fix});
  return outcome.has_value();
}

void Examination::warn(std::string name, const Error& error) {
  report_.checks.push_back(
      {subject_, std::move(name), Check::Verdict::warning, error.message, error.fix});
}

void Examination::ask_for(const std::string& grant) {
  if (!std::ranges::contains(report_.grants, grant)) report_.grants.push_back(grant);
}

}  // namespace weir::pipeline
