#pragma once

#include <string>
#include <vector>

#include "formats/input_file.h"
#include "pipeline/definition.h"
#include "pipeline/stages/spool.h"

// The steps whose columns can differ from those that they are given.
namespace weir::pipeline {

struct StepOutput {
  formats::InputFile file;
  std::vector<std::string> names;  // To be kept as they are, where the file has them.
  std::string log;
};

/// Requires that `rows` has some, and that none were dropped.
Result<StepOutput> run_sql(const std::string& text, const Spool& rows, const Context& context,
                           Scratch& scratch);

/// Gives the rows to the definition's command on its standard input.
Result<StepOutput> run_command(const Definition& definition, RowSource& rows,
                               const Context& context, Scratch& scratch);

/// Checks a definition's SQL as far as can be done without rows.
Status check_stages(const Context& context, const Definition& definition);

}  // namespace weir::pipeline
