#pragma once

#include <random>
#include <string>
#include <vector>

namespace weir::iceberg {

/// Copies of `bytes` with one bit flipped in each, the same on every run.
inline std::vector<std::string> with_flipped_bits(const std::string& bytes, size_t copies) {
  std::mt19937 random(copies);
  std::vector<std::string> damaged(copies, bytes);
  for (std::string& copy : damaged) {
    char& byte = copy[random() % copy.size()];
    byte = static_cast<char>(byte ^ 1 << random() % 8);
  }
  return damaged;
}

}  // namespace weir::iceberg
