#pragma once

#include <string>
#include <vector>

#include "pipeline/changes/edits.h"
#include "pipeline/changes/row_editor.h"

namespace weir::api {

struct Erasure {
  pipeline::Run run;
  int64_t rejects = 0;  // Rejected rows that held an erased value.
  int64_t texts = 0;    // Messages, samples and lines of logs that did.
  std::vector<pipeline::Leftover> leftovers;
};

/// Deletes the rows, and takes their values out of all else that Weir keeps of the pipeline. Each
/// step can be made twice, so a call that was cut short is finished by another.
Result<Erasure> erase_rows(const pipeline::Context& context,
                           const pipeline::DeleteRequest& request);

}  // namespace weir::api
