#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/excel/number_format.h"
#include "formats/input_file.h"

namespace weir::formats {

struct Sheet {
  std::string name;
  std::string part;
  bool is_hidden = false;
};

/// What an xlsx file says about its sheets.
struct Workbook {
  std::vector<Sheet> sheets;
  DateSystem date_system = DateSystem::from_1900;
  std::vector<NumberFormat> styles;
  std::string strings_part;

  static Result<Workbook> read(const InputFile& input, ReadContext& read_context);
};

/// The texts that cells refer to by number. All but the first few megabytes stay on disk.
class SharedStrings {
 public:
  static Result<SharedStrings> read(const InputFile& input, const std::string& part,
                                    ReadContext& read_context);

  /// Nothing for a number that has no text.
  Result<std::optional<std::string>> at(int64_t index) const;

 private:
  class Reader;

  std::string first_bytes_;
  std::optional<File> later_bytes_;
  std::vector<int64_t> starts_ = {0};
};

}  // namespace weir::formats
