#pragma once

#include <optional>
#include <vector>

#include "api/operation.h"
#include "base/folder.h"

// A file that an agent sends inside its arguments.
namespace weir::api {

std::vector<Parameter> sent_file_parameters();

/// Writes the content to `scratch`. Nothing where none was given.
Result<std::optional<GivenFile>> sent_file(const JsonReader& input, Scratch& scratch);

/// What to call an uploaded file: the last part of the name that it came with, behind those of its
/// folders that give its rows values, such as `day=2024-01-31/`. Safe to print.
std::string shown_file_name(std::string_view given);

}  // namespace weir::api
