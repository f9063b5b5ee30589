#include "iceberg/table/snapshot_summary.h"

#include <array>
#include <set>

#include "base/text.h"

namespace weir::iceberg {
namespace {

struct Figure {
  const char* name;
  const char* removal_word;  // The specification is not consistent.
  int64_t (*of)(const DataFile&);
};

template <FileContent Content>
int64_t records_of(const DataFile& file) {
  return file.content == Content ? file.record_count : 0;
}

constexpr std::array<Figure, 6> figures = {{
    {"data-files", "deleted",
     [](const DataFile& file) -> int64_t { return file.content == FileContent::data; }},
    {"delete-files", "removed",
     [](const DataFile& file) -> int64_t { return file.content != FileContent::data; }},
    {"files-size", "removed",
     [](const DataFile& file) { return file.content_size.value_or(file.size); }},
    {"records", "deleted", records_of<FileContent::data>},
    {"position-deletes", "removed", records_of<FileContent::position_deletes>},
    {"equality-deletes", "removed", records_of<FileContent::equality_deletes>},
}};

}  // namespace

TextMap summarize(const Snapshot* parent, const std::vector<DataFile>& added,
                  const std::vector<DataFile>& removed) {
  TextMap summary;
  for (const Figure& figure : figures) {
    int64_t gained = 0;
    int64_t lost = 0;
    for (const DataFile& file : added) gained += figure.of(file);
    for (const DataFile& file : removed) lost += figure.of(file);
    if (gained > 0) summary[fmt("added-{}", figure.name)] = std::to_string(gained);
    if (lost > 0) summary[fmt("{}-{}", figure.removal_word, figure.name)] = std::to_string(lost);

    const std::string total = fmt("total-{}", figure.name);
    if (const auto before = parent == nullptr ? std::optional<int64_t>(0) : parent->figure(total)) {
      summary[total] = std::to_string(*before + gained - lost);
    }
  }
  std::set<std::pair<int32_t, std::string>> partitions;
  for (const auto* files : {&added, &removed}) {
    for (const DataFile& file : *files) partitions.emplace(file.spec_id, key_of(file.partition));
  }
  summary["changed-partition-count"] = std::to_string(partitions.size());
  return summary;
}

}  // namespace weir::iceberg
