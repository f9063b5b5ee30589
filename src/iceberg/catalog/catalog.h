#pragma once

#include <optional>
#include <string>
#include <variant>

#include "iceberg/format/table_change.h"

namespace weir::iceberg {

struct Table {
  TableMetadata metadata;
  std::string metadata_location;  // Empty for a table whose first commit is still to come.
};

struct Committed {
  Table table;
};
/// Certainly not applied. The reason's kind is `conflict` where a retry on the new state may work.
struct Rejected {
  Error reason;
};
/// May have been applied, or may yet be: remove nothing.
struct Unknown {
  Error reason;
};
using CommitOutcome = std::variant<Committed, Rejected, Unknown>;

/// Where one table's current metadata is kept.
class Catalog {
 public:
  virtual ~Catalog() = default;

  /// Empty where the table does not exist; an error where that cannot be told.
  virtual Result<std::optional<Table>> load() = 0;

  /// Makes one attempt at `change`, which was prepared from `base`.
  virtual CommitOutcome commit(const Table& base, const TableChange& change) = 0;
};

}  // namespace weir::iceberg
