#include "iceberg/table/evolution.h"

#include <algorithm>

#include "base/text.h"

namespace weir::iceberg {
namespace {

Field field_for(const Column& column, int32_t id) {
  return {.id = id, .name = column.name, .type = to_iceberg(column.type), .doc = column.comment};
}

std::string pipeline_name_of(const Type& type) {
  const auto column_type = to_column_type(type);
  return column_type ? to_string(*column_type) : to_string(type);
}

}  // namespace

Schema schema_for(const Columns& columns) {
  Schema schema;
  for (const Column& column : columns) {
    schema.fields.push_back(field_for(column, static_cast<int32_t>(schema.fields.size()) + 1));
  }
  return schema;
}

Result<std::optional<Schema>> evolve_schema(const TableMetadata& table, const Columns& columns) {
  Schema next = table.schema();
  // Above every id ever used: a dropped column's id would bring its old values back.
  int32_t last_id = table.last_column_id;
  for (const Column& column : columns) {
    const Field* existing = next.find(column.name);
    const Type wanted = to_iceberg(column.type);
    if (existing == nullptr) {
      if (std::ranges::contains(table.spec().fields, column.name, &PartitionField::name)) {
        return fail(
            ErrorKind::invalid,
            fmt("a new column cannot be called {}, like one of the table's partition fields",
                column.name),
            "Rename it in the file.");
      }
      next.fields.push_back(field_for(column, ++last_id));
    } else if (can_promote(existing->type, wanted)) {
      next.fields[static_cast<size_t>(existing - next.fields.data())].type = wanted;
    } else if (!can_promote(wanted, existing->type)) {
      return fail(
          ErrorKind::invalid,
          fmt("column {} is {} in the table, and Iceberg cannot change that to {}", column.name,
              pipeline_name_of(existing->type), to_string(column.type)),
          "Only int to bigint, float to double and a decimal's precision can grow. Keep the "
          "type, use a new column, or reset the pipeline.");
    }
  }
  if (next.fields == table.schema().fields) return std::nullopt;
  next.id = std::ranges::max_element(table.schemas, {}, &Schema::id)->id + 1;
  return next;
}

}  // namespace weir::iceberg
