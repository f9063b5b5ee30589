#pragma once

#include <string>
#include <vector>

#include "pipeline/context.h"
#include "pipeline/definition.h"
#include "pipeline/run.h"

namespace weir::pipeline {

struct SourceIdentity;

/// Tells the OpenLineage endpoint, if there is one, that `run` has started or how it ended.
/// `written` are its columns, once they are known. Returns warnings; it never fails a run.
std::vector<std::string> report_run(const Context& context, const Definition& definition,
                                    const Run& run, const Columns& written,
                                    const SourceIdentity& input);

}  // namespace weir::pipeline
