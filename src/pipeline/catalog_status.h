#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/table_name.h"
#include "pipeline/definition.h"

namespace weir::pipeline {

/// How a pipeline stands in Unity Catalog. What does not apply, or has not happened, is empty or 0.
struct CatalogStatus {
  enum class State { never, synced, error };
  enum class Lineage { off, never, published, error };
  enum class Registration { off, never, registered, stale, error, rest, managed, refused };

  /// The metadata file that a catalog points at, and since when.
  struct Pointer {
    std::string metadata_location;
    int64_t changed_ms = 0;
  };

  bool enabled = false;
  State state = State::never;
  std::optional<TableName> table;
  Lineage lineage = Lineage::off;
  bool register_enabled = false;
  Registration registration = Registration::off;
  std::string last_run_id;
  std::string last_error;

  // For a table whose files Weir writes.
  std::string refused_reason;
  std::string location;
  std::optional<CatalogMode> mode;
  std::optional<Pointer> registered;
  std::optional<Pointer> committed;
  std::string created_table;

  // For a table that Weir annotates: when it last did, and digests of what it sent.
  int64_t synced_ms = 0;
  int64_t lineage_ms = 0;
  std::string comments_hash;
  std::string tags_hash;
  std::string properties_hash;
  std::string lineage_hash;
};

}  // namespace weir::pipeline
