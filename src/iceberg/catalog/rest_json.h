#pragma once

#include <string>

#include "base/json_reader.h"
#include "iceberg/catalog/catalog.h"

// The bodies of the Iceberg REST specification.
namespace weir::iceberg {

std::string create_table_request(const std::string& name, const NewTable& table);
std::string commit_table_request(const std::vector<std::string>& name_space,
                                 const std::string& name, const TableChange& change);

std::string register_table_request(const std::string& name, const std::string& metadata_location);

/// From a load's answer: the storage credentials with the longest prefix of the table's data
/// folder, laid over the table's `config`.
Result<TextMap> parse_storage_properties(std::string_view body);

/// The answer to a load, create, register or commit.
Result<Table> parse_table_response(std::string_view body);

/// The message in an error's body, in the specification's form or Databricks' own.
std::string error_message(std::string_view body);
std::string error_type(std::string_view body);

}  // namespace weir::iceberg
