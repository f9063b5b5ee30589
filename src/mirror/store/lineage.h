#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mirror/store/mirror.h"

// A mirror's lineage, and who reads its tables. Writing requires the mirror's lease.
namespace weir::mirror {

Result<std::optional<int64_t>> lineage_watermark(const Mirror& mirror);
Status save_lineage_watermark(const Mirror& mirror, int64_t watermark_ms);

/// Saves the reads, and an edge for each that has a target. A day's reads may be given again, and
/// then the greater count holds.
Status add_reads(const Mirror& mirror, const std::vector<CatalogReads>& reads);

/// Drops the edges, reads and consumers that were last seen before then.
Status expire_lineage(const Mirror& mirror, int64_t oldest_ms);

/// Those that have not been looked up since `since_ms`.
Result<std::vector<Consumer>> consumers_to_describe(const Mirror& mirror, int64_t since_ms);
Status save_consumer(const Mirror& mirror, const Consumer& consumer, int64_t now_ms);

/// The reads of any of a table's `columns`, in lower case and with "" for the whole table. There
/// is one entry for each consumer and target, summed over the days, the latest first.
Result<std::vector<CatalogReads>> reads_of(const Mirror& mirror, const std::string& table,
                                           const std::set<std::string>& columns);

struct Usage {
  int64_t reads = 0;
  int64_t last_ms = 0;
  std::string last_user;
};

Result<Usage> usage_of(const Mirror& mirror, const std::string& table);

/// For those of the tables that were read at all.
Result<std::map<std::string, int64_t>> read_counts(const Mirror& mirror,
                                                   const std::vector<std::string>& tables);

}  // namespace weir::mirror
