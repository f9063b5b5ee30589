#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "service/work_list.h"

namespace weir::service {

/// Applies each table's maintenance policy after every few runs, and once a day. What it counts is
/// only a hint, so it is kept in memory, and several servers need not agree.
class TableKeeper {
 public:
  explicit TableKeeper(WorkList& work_list);

  /// Looks after the tables that are due. A table that fails is logged, and waits for its next
  /// turn.
  Status tend();

 private:
  WorkList& work_list_;
  int64_t position_ = 0;                 // Of the latest run that has been counted.
  std::map<std::string, int64_t> runs_;  // By pipeline, since its last turn.
  int64_t next_round_ms_;
};

}  // namespace weir::service
