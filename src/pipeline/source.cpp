#include "pipeline/source.h"

#include "base/text.h"
#include "base/wording.h"

namespace weir::pipeline {

std::vector<std::string> SourceIdentity::names() const {
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const formats::InputFile& file : files) names.push_back(file.name);
  return names;
}

RunFacts facts_of(const Run& run, const SourceIdentity& identity) {
  std::vector<std::string> names = identity.names();
  for (std::string& name : names) name = std::string(file_name(name));
  return {run.id,       run.started_ms,  run.definition_version, listed(names),
          identity.tap, run.fingerprint, run.idempotency_key};
}

std::string no_rows_warning(const Run& run) {
  const bool could_empty = run.mode == spelling(WriteMode::overwrite) && run.counts.rejected == 0;
  return fmt("{}, so nothing was changed{}",
             run.counts.read == 0 ? "the input has no rows" : "no row was left to load",
             could_empty ? ". To empty the table, pass --allow-empty." : "");
}

}  // namespace weir::pipeline
