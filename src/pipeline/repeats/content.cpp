#include "pipeline/repeats/content.h"

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"
#include "formats/archives/folder_rules.h"

namespace weir::pipeline {

FilePart FilePart::of(const formats::ReadOptions& reading) {
  FilePart part{reading.sheet, reading.records};
  if (!part.sheet && reading.sheet_index) part.sheet = std::to_string(*reading.sheet_index + 1);
  return part;
}

formats::ReadOptions FilePart::applied_to(formats::ReadOptions reading) const {
  reading.sheet = sheet;
  reading.sheet_index.reset();
  reading.records = records;
  return reading;
}

std::string part_suffix(const formats::ReadOptions& reading) {
  const auto& part = reading.sheet ? reading.sheet : reading.records;
  return part ? "-" + sha256(*part).substr(0, 8) : "";
}

std::string folder_values_suffix(const std::vector<std::string>& names) {
  std::string all;
  for (size_t i = 0; i < names.size(); ++i) {
    std::vector<formats::FolderValue> values = formats::folder_values(names[i]);
    std::ranges::sort(values, {}, &formats::FolderValue::name);
    for (const auto& [name, value] : values)
      all += fmt("{} {}={}\n", i, percent_encode(name), percent_encode(value));
  }
  return all.empty() ? "" : "+" + sha256(all).substr(0, 32);
}

std::string shared_content(const std::string& sha256_hex, const std::string& name) {
  return "sha256-" + sha256_hex + folder_values_suffix({name});
}

std::string without_folder_values(const std::string& fingerprint) {
  return fingerprint.substr(0, fingerprint.find('+'));
}

}  // namespace weir::pipeline
