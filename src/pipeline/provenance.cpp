#include "pipeline/provenance.h"

#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/text.h"
#include "base/wording.h"
#include "model/arrow.h"

namespace weir::pipeline {
namespace {

struct Description {
  const char* name;
  const char* comment;
};

/// In the order of `ProvenanceKind`.
constexpr std::array<Description, 6> descriptions = {{
    {"run_id", "The run that loaded this row."},
    {"ingested_at", "When that run started, in UTC."},
    {"config_version", "The version of the pipeline's definition that the run used."},
    {"tap_run", "The tap and its run time; empty for a file."},
    {"script_sha", "The identity of the tap's script; empty for a file."},
    {"source", "The tap's source; empty for a file."},
}};

std::vector<ProvenanceKind> kinds_of(const Definition& definition) {
  return provenance_kinds(definition.provenance.value_or(Provenance{}))
      .value_or(std::vector<ProvenanceKind>{});
}

std::optional<std::string> value_of(ProvenanceKind kind, const RunFacts& facts) {
  switch (kind) {
    case ProvenanceKind::run_id: return facts.run_id;
    case ProvenanceKind::ingested_at: return iso_instant(facts.started_ms);
    case ProvenanceKind::config_version: return std::to_string(facts.definition_version);
    default: break;
  }
  if (!facts.tap) return std::nullopt;
  if (kind == ProvenanceKind::tap_run)
    return fmt("{}|{}", facts.tap->name, iso_instant(facts.tap->started_ms));
  return kind == ProvenanceKind::script_sha ? facts.tap->script_sha : facts.tap->source;
}

class StampedRows final : public RowSource {
 public:
  StampedRows(RowSource& rows, const Columns& added, std::vector<std::optional<std::string>> values)
      : rows_(rows), columns_(rows.columns()), values_(std::move(values)) {
    columns_.append_range(added);
    schema_ = arrow_schema(columns_);
  }

  const Columns& columns() const override { return columns_; }
  size_t parts() const override { return rows_.parts(); }

  Status read(size_t part, const BatchSink& sink) override {
    return rows_.read(part, [&](const Batch& batch) -> Status {
      arrow::ArrayVector arrays = batch->columns();
      for (const auto& value : values_) {
        const arrow::StringScalar scalar =
            value ? arrow::StringScalar(*value) : arrow::StringScalar();
        arrays.push_back(WEIR_TRY(checked(arrow::MakeArrayFromScalar(scalar, batch->num_rows()))));
      }
      return sink(arrow::RecordBatch::Make(schema_, batch->num_rows(), std::move(arrays)));
    });
  }

 private:
  RowSource& rows_;
  Columns columns_;
  std::vector<std::optional<std::string>> values_;
  std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace

Result<std::vector<ProvenanceKind>> provenance_kinds(const Provenance& provenance) {
  std::vector<std::string> names;
  names.reserve(descriptions.size());
  for (const Description& description : descriptions) names.emplace_back(description.name);
  // A field may be named with its marker, as in _datris_run_id.
  const auto means = [](const std::string& field, const std::string& name) {
    return field == name || (field.starts_with('_') && field.ends_with("_" + name));
  };
  for (const std::string& field : provenance.fields) {
    if (std::ranges::any_of(names, [&](const std::string& name) { return means(field, name); }))
      continue;
    return fail(ErrorKind::invalid, fmt("{} is not a provenance column", in_quotes(field)),
                suggest_one_of(field, names));
  }
  std::vector<ProvenanceKind> kinds;
  for (size_t i = 0; i < names.size() && provenance.stamp; ++i) {
    const auto is_meant = [&](const std::string& field) { return means(field, names[i]); };
    if (provenance.fields.empty() || std::ranges::any_of(provenance.fields, is_meant))
      kinds.push_back(static_cast<ProvenanceKind>(i));
  }
  return kinds;
}

Columns provenance_columns(const Definition& definition, const std::string& marker) {
  Columns columns;
  for (const ProvenanceKind kind : kinds_of(definition)) {
    const auto& [name, comment] = descriptions[static_cast<size_t>(kind)];
    columns.push_back({.name = fmt("_{}_{}", marker, name), .comment = comment});
  }
  return columns;
}

Columns period_columns(const Writing& writing, const Columns& columns, const std::string& marker) {
  if (writing.mode != WriteMode::history) return {};
  ColumnType type{TypeKind::timestamptz};
  if (const auto sequence = find_column(columns, writing.sequence);
      sequence && columns[*sequence].type.is_temporal())
    type = columns[*sequence].type;
  return {{fmt("_{}_valid_from", marker), type, "When this version of the row began."},
          {fmt("_{}_valid_to", marker), type, "When it ended; null while it is the current one."}};
}

Column file_column(const std::string& marker) {
  return {.name = fmt("_{}_file", marker), .comment = "The file that this row came from."};
}

bool is_provenance_column(std::string_view name, const std::string& marker) {
  if (name == file_column(marker).name) return true;
  if (name == fmt("_{}_valid_from", marker) || name == fmt("_{}_valid_to", marker)) return true;
  return std::ranges::any_of(descriptions, [&](const Description& description) {
    return name == fmt("_{}_{}", marker, description.name);
  });
}

std::unique_ptr<RowSource> with_provenance(RowSource& rows, const Definition& definition,
                                           const std::string& marker, const RunFacts& facts,
                                           const std::optional<std::string>& file) {
  Columns added = provenance_columns(definition, marker);
  std::vector<std::optional<std::string>> values;
  if (file) {
    added.insert(added.begin(), file_column(marker));
    values.push_back(file);
  }
  for (const ProvenanceKind kind : kinds_of(definition)) values.push_back(value_of(kind, facts));
  return std::make_unique<StampedRows>(rows, added, std::move(values));
}

}  // namespace weir::pipeline
