#include "pipeline/run_files.h"

#include "base/digest.h"
#include "base/text.h"
#include "base/unicode.h"
#include "storage/stores.h"

namespace weir::pipeline {

Result<std::shared_ptr<storage::ObjectStore>> built_in_store(const Settings& settings) {
  return storage::open_store(settings.store, {.retry_seconds = settings.retry_seconds});
}

std::string run_files_folder(const Settings& settings, std::string_view kind,
                             const std::string& pipeline) {
  return fmt("{}/{}/{}-{}", settings.store, kind, first_code_points(snake_case(pipeline), 40),
             sha256(unicode_lower(pipeline)).substr(0, 8));
}

Result<int64_t> remove_run_files(const Settings& settings, std::string_view kind,
                                 const std::string& pipeline) {
  const auto store = WEIR_TRY(built_in_store(settings));
  const std::string folder = run_files_folder(settings, kind, pipeline);
  int64_t count = 0;
  for (const std::string& file : WEIR_TRY(store->locations(folder))) {
    if (!file.ends_with(".jsonl") && !file.ends_with(".marks")) continue;
    WEIR_TRY(store->remove(file));
    ++count;
  }
  WEIR_TRY(store->tidy(folder, ""));
  return count;
}

}  // namespace weir::pipeline
