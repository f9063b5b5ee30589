#pragma once

#include <functional>
#include <string>

#include "pipeline/column_change.h"
#include "pipeline/context.h"
#include "pipeline/destination.h"
#include "state/migrations.h"

// A table and its definition cannot change in one step. So a change is saved before the table is
// touched, and the definition follows once the table shows it, also after a crash.
namespace weir::pipeline {

state::Migrations column_change_migrations();

/// Has `alter` change the table, whose columns are `stored`, and then saves the definition with
/// `change`. Requires the pipeline's lease.
Status change_columns(const Context& context, const std::string& pipeline, const Columns& stored,
                      const ColumnChange& change, const std::function<Status()>& alter);

/// Saves the definition that an interrupted change left unsaved, if the table shows that change.
Status settle_column_change(const Context& context, const std::string& pipeline);

/// The same for a caller that has read `definition` already. Fails where that is now out of date,
/// since a load would undo the change.
Status check_columns_settled(const Context& context, const Definition& definition,
                             Destination& destination);

}  // namespace weir::pipeline
