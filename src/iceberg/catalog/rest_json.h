#pragma once

#include <string>

#include "iceberg/catalog/catalog.h"
#include "model/table_name.h"

// The bodies of the Iceberg REST specification.
namespace weir::iceberg {

std::string create_table_request(const std::string& name, const NewTable& table);
std::string commit_table_request(const std::vector<std::string>& name_space,
                                 const std::string& name, const TableChange& change);

/// The answer to a load, create, register or commit.
Result<Table> parse_table_response(std::string_view body);

/// The message in an error's body, in the specification's form or Databricks' own.
std::string error_message(std::string_view body);

}  // namespace weir::iceberg
