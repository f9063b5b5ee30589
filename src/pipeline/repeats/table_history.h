#pragma once

#include <functional>
#include <map>
#include <string>

#include "pipeline/context.h"
#include "pipeline/destination.h"
#include "pipeline/repeats/landing_store.h"

namespace weir::pipeline {

/// A run whose rows the table still has.
struct Standing {
  Landing landing;
  /// A later run that may have replaced some of them, if any.
  std::string overwritten_by;
};

/// Which of a pipeline's runs stand: those that landed in its present table, and that no rollback,
/// reset or overwrite has taken out. The table has the last word on rollbacks, so one that is
/// undone, or that another engine made, needs no record.
class TableHistory {
 public:
  /// The arguments must outlive this.
  TableHistory(const Context& context, const Definition& definition, Destination& destination);

  /// The position of the newest, or 0.
  Result<int64_t> newest();

  /// Those from a position on, by their positions.
  Result<std::map<int64_t, Standing>> since(int64_t position);

 private:
  /// Newest first, back to `oldest`, while `visit` returns true.
  Status walk(int64_t oldest, const std::function<bool(const Landing&, Replaces)>& visit);
  Result<Placement> placement_of(const Landing& landing);

  const Context& context_;
  const Definition& definition_;
  Destination& destination_;
  std::map<int64_t, Definition> versions_;
};

/// Whether the rows of a run that landed have been taken out again, by a rollback or by an undo.
Result<bool> was_taken_back(const Context& context, Destination& destination,
                            const std::string& run_id, const TableRef& written);

/// What a run by this definition does to a table that is there.
Replaces replaced_by(const Definition& definition, WriteMode mode);

}  // namespace weir::pipeline
