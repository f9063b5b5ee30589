#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/folder.h"
#include "model/rows.h"
#include "pipeline/context.h"
#include "sql/duckdb.h"

namespace weir::pipeline {

/// Some of a spool's rows, at one bit each.
struct RowSet {
  std::vector<std::vector<bool>> by_part;
  int64_t count = 0;

  bool contains(size_t part, int64_t row) const { return by_part[part][static_cast<size_t>(row)]; }
  void add(size_t part, int64_t row);
};

sql::Limits stage_limits(const Settings& settings, const std::string& spill_folder);

/// Rows in temporary Parquet files, one for each part, where DuckDB can read them.
class Spool final : public RowSource {
 public:
  /// Names that no column of a pipeline can have. The first numbers the rows, in order.
  static constexpr const char* id_column = "weir row";
  static constexpr const char* position_column = "weir position";

  /// A last column called `position_column` is kept, but is not among `columns`.
  static Result<std::unique_ptr<Spool>> write(RowSource& rows, const Context& context,
                                              Scratch& scratch);

  Spool(const Context& context, Scratch& scratch) : context_(context), scratch_(scratch) {}

  /// Without those that were dropped.
  int64_t rows() const;
  std::vector<std::string> files() const;
  RowSet no_rows() const;

  /// The rows whose `id_column` a SELECT over `source` gives. SQL sees dropped rows too.
  Result<RowSet> select(const std::string& text) const;
  /// The rows that repeat an earlier one in these columns. Null equals null only if `with_nulls`.
  Result<RowSet> repeats(const std::vector<std::string>& columns, bool with_nulls) const;

  void drop(const RowSet& rows);

  /// Like `read`, but with the dropped rows and any `position_column`.
  Status read_stored(size_t part, const BatchSink& sink) const;

  const Columns& columns() const override { return columns_; }
  size_t parts() const override { return paths_.size(); }
  Status read(size_t part, const BatchSink& sink) override;

 private:
  const Context& context_;
  Scratch& scratch_;
  Columns columns_;
  std::vector<std::string> paths_;
  std::vector<int64_t> sizes_;  // By part.
  RowSet dropped_;
};

}  // namespace weir::pipeline
