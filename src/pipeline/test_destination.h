#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pipeline/destination.h"

namespace weir::pipeline {

/// The one table of the kind "memory", which every pipeline in this folder's tests writes to.
struct MemoryTable {
  struct Commit {
    std::string run_id;
    int64_t rows = 0;
  };

  std::optional<Columns> columns;
  std::vector<Commit> commits;
  int writes = 0;

  /// Faults, each asked once a write: after its intent is saved, and after its commit.
  std::function<Status(Journal&)> before_commit;
  std::function<Status()> after_commit;
  /// What settling says of a write that has no commit.
  Settlement::Verdict if_absent = Settlement::Verdict::not_landed;
  bool is_down = false;  // Settling fails.

  int64_t rows() const;
};

MemoryTable& memory_table();

}  // namespace weir::pipeline
