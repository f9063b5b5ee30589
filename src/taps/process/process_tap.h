#pragma once

#include <string_view>

#include "taps/extractor.h"

// Taps that run a program: a Python script's fetch(), or any command.
namespace weir::taps {

TapKind python_tap_kind();
TapKind command_tap_kind();

/// The program that calls a script's `fetch()`. Its arguments are the file that holds the script,
/// the path to show for it, and the file to write.
extern const std::string_view python_runner;

}  // namespace weir::taps
