#pragma once

#include <string>

#include "iceberg/catalog/catalog.h"
#include "model/credentials.h"

// The bodies of the Iceberg REST specification.
namespace weir::iceberg {

std::string create_table_request(const std::string& name, const NewTable& table);
std::string commit_table_request(const std::vector<std::string>& name_space,
                                 const std::string& name, const TableChange& change);

std::string register_table_request(const std::string& name, const std::string& metadata_location);

struct VendedAccess {
  S3Access access;  // Always with credentials.
  std::optional<int64_t> expires_ms;
};

/// From a load's answer: the storage credentials with the longest prefix of the table's data
/// folder, or else those in its `config`.
Result<std::optional<VendedAccess>> parse_vended_access(std::string_view body);

/// The answer to a load, create, register or commit.
Result<Table> parse_table_response(std::string_view body);

/// The message in an error's body, in the specification's form or Databricks' own.
std::string error_message(std::string_view body);
std::string error_type(std::string_view body);

}  // namespace weir::iceberg
