#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/column.h"

namespace weir::openlineage {

enum class RunState { start, complete, abort, fail };

/// How OpenLineage names a job or a dataset.
struct Identity {
  std::string space;
  std::string name;
};

/// One column of the output, and the columns of the inputs that it is made from.
struct FieldLineage {
  std::string field;
  std::vector<std::string> inputs;
  bool is_copy = false;
  std::string description;
};

/// A column of the inputs that affects the whole output.
struct IndirectField {
  std::string field;
  std::string subtype;  // FILTER, JOIN, GROUP_BY or SORT.
};

struct RunEvent {
  RunState state = RunState::start;
  int64_t time_ms = 0;
  std::string run_id;  // A UUID.
  Identity job;
  std::string sql;
  std::string error;
  std::vector<Identity> inputs;
  Columns input_columns;
  std::optional<Identity> output;
  Columns output_columns;
  std::vector<FieldLineage> fields;
  std::vector<IndirectField> indirect;
  std::optional<int64_t> rows;
  std::string output_version;
};

/// As JSON that follows OpenLineage 2-0-2. A facet with nothing to say is left out.
std::string encode(const RunEvent& event);

}  // namespace weir::openlineage
