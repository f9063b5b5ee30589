#include "destinations/objectstore/iceberg/iceberg_columns.h"

#include "base/parallel.h"
#include "base/text.h"
#include "base/unicode.h"
#include "destinations/objectstore/iceberg/iceberg_write.h"
#include "destinations/objectstore/iceberg/own_table.h"
#include "destinations/objectstore/iceberg/table_rewrite.h"
#include "iceberg/table/commit.h"
#include "iceberg/table/evolution.h"
#include "iceberg/table/recaster.h"
#include "iceberg/table/task_reader.h"

namespace weir::destinations {
namespace {

/// A change starts again where another writer changed what it had read.
constexpr int most_alterations = 8;

Status check_columns(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                     const iceberg::Schema& next, const std::vector<size_t>& positions,
                     iceberg::RecastRules rules, const Cancellation& cancellation) {
  if (positions.empty()) return {};
  iceberg::Schema from;
  iceberg::Schema to;
  for (const size_t i : positions) {
    from.fields.push_back(table.schema().fields[i]);
    to.fields.push_back(next.fields[i]);
  }
  iceberg::Recaster recaster(from, to, std::move(rules));
  const auto tasks = WEIR_TRY(iceberg::plan_scan(store, table, table.current_snapshot()));
  return parallel_for(tasks.size(), [&](size_t i) {
    return iceberg::read_task(store, table, tasks[i], from, [&](const Batch& batch) -> Status {
      WEIR_TRY(recaster.convert(batch));
      return cancellation.check();
    });
  });
}

/// Commits a schema that the files fit as they are.
Status commit_schema(TableSite& site, OpenTable& table, const iceberg::Schema& next) {
  const iceberg::TableMetadata base = table.table.metadata;
  const auto prepare = [&](const iceberg::Table& current) -> Result<iceberg::TableChange> {
    const iceberg::TableMetadata& now = current.metadata;
    if (now.uuid != base.uuid || now.head() != base.head() ||
        now.current_schema_id != base.current_schema_id ||
        now.schemas.size() != base.schemas.size())
      return fail(ErrorKind::conflict, "another writer changed the table at the same time",
                  "Try again.");
    // With the head asserted, a request that is never answered cannot land after a later load.
    iceberg::TableChange change{
        {iceberg::AssertTableUuid{now.uuid}, iceberg::AssertHead{now.head()}}};
    change.append(iceberg::change_schema(now, next));
    return change;
  };
  const auto has_landed = [&](const iceberg::TableMetadata& now) {
    return now.schema().fields == next.fields;
  };
  table.table = WEIR_TRY(iceberg::commit_with_retries(
      *table.catalog, table.table, {prepare, has_landed}, site.context.cancellation));
  return {};
}

/// Returns the number of files rewritten.
Result<int64_t> retype_once(TableSite& site, OpenTable& table, const Columns& columns) {
  const iceberg::TableMetadata base = table.table.metadata;
  const iceberg::Schema next = WEIR_TRY(iceberg::retyped_schema(base, columns));
  iceberg::RecastRules rules{columns, site.definition.source.reading.notation,
                             site.definition.writing.keys};
  if (iceberg::replaced_columns(base.schema(), next).empty() || !base.head()) {
    // The table has no way to say smallint or varchar(10), but its values must fit them.
    std::vector<size_t> limited;
    for (const Column& column : columns) {
      const iceberg::Field* field = next.find(column.name);
      if (iceberg::to_any_column_type(field->type) != column.type)
        limited.push_back(static_cast<size_t>(field - next.fields.data()));
    }
    WEIR_TRY(check_columns(*table.store, base, next, limited, std::move(rules),
                           site.context.cancellation));
    WEIR_TRY(commit_schema(site, table, next));
    return 0;
  }
  const auto tasks = WEIR_TRY(iceberg::plan_scan(*table.store, base, base.current_snapshot()));
  const iceberg::Schema stored = iceberg::with_lineage(base.schema(), base);
  iceberg::Recaster recaster(stored, iceberg::with_lineage(next, base), std::move(rules));
  const auto converted = [&](const iceberg::ScanTask& task, const BatchSink& sink) {
    return iceberg::read_task(*table.store, base, task, stored, [&](const Batch& batch) {
      return recaster.convert(batch).and_then(sink);
    });
  };
  const auto copy_all = [&](iceberg::WriteTarget& target) -> Result<iceberg::Rewrite> {
    target.schema = iceberg::with_lineage(target.schema, base);
    iceberg::Rewrite rewrite = iceberg::replacing_all(*table.store, base, tasks);
    rewrite.added = WEIR_TRY(iceberg::copy_files(target, tasks, converted, progress_of(site)));
    return rewrite;
  };
  if (const auto done = commit_rewrite(site, table, next, copy_all); !done)
    return fail(table.entry ? explain_refused_replacement(done.error()) : done.error());
  return std::ssize(tasks);
}

Result<pipeline::Altered> alter(TableSite& site,
                                const std::function<Result<int64_t>(OpenTable&)>& change) {
  for (int attempt = 1;; ++attempt) {
    pipeline::Altered altered;
    const auto table = change_own_table(site, [&](OpenTable& open) -> Status {
      WEIR_TRY(check_writable(site, open.table.metadata, {}));
      altered.files_rewritten = WEIR_TRY(change(open));
      return {};
    });
    if (!table && table.error().kind == ErrorKind::conflict && attempt < most_alterations) continue;
    altered.table = WEIR_TRY(table);
    return altered;
  }
}

}  // namespace

Columns columns_of(const iceberg::Schema& schema) {
  Columns columns;
  for (const iceberg::Field& field : schema.fields) {
    if (const auto type = iceberg::to_any_column_type(field.type))
      columns.push_back({unicode_lower(field.name), *type, field.doc});
  }
  return columns;
}

std::vector<std::string> type_changes(const iceberg::Schema& schema, const iceberg::Schema& next) {
  std::vector<std::string> changes;
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    const std::string before = iceberg::display_name(schema.fields[i].type);
    const std::string after = iceberg::display_name(next.fields[i].type);
    if (before != after)
      changes.push_back(fmt("{} from {} to {}", next.fields[i].name, before, after));
  }
  return changes;
}

Status check_stored_values(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                           const iceberg::Schema& next, const Cancellation& cancellation) {
  return check_columns(store, table, next, iceberg::replaced_columns(table.schema(), next), {},
                       cancellation);
}

Error explain_refused_replacement(Error error) {
  if (error.fix.empty() &&
      (error.kind == ErrorKind::invalid || error.kind == ErrorKind::unsupported)) {
    error.fix =
        "Nothing was changed. If the catalog does not let a column be replaced by one of "
        "another type, load into a new pipeline with --type.";
  }
  return error;
}

Result<pipeline::Altered> retype_iceberg_columns(TableSite& site, const Columns& columns) {
  return alter(site, [&](OpenTable& table) { return retype_once(site, table, columns); });
}

Result<pipeline::Altered> rename_iceberg_column(TableSite& site, const std::string& from,
                                                const std::string& to) {
  return alter(site, [&](OpenTable& table) -> Result<int64_t> {
    WEIR_TRY(commit_schema(site, table,
                           WEIR_TRY(iceberg::renamed_schema(table.table.metadata, from, to))));
    return 0;
  });
}

}  // namespace weir::destinations
