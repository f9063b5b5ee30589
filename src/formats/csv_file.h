#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "formats/csv_block.h"
#include "formats/csv_layout.h"
#include "formats/input_file.h"

namespace weir::formats {

/// One CSV file with its layout known, readable in UTF-8 blocks from any record's start.
class CsvFile {
 public:
  using BlockUser = std::function<Status(CsvBlock&)>;

  static Result<CsvFile> open(const InputFile& input, const CsvOptions& options, Scratch& scratch,
                              const Cancellation& cancellation);

  /// Reads the whole file to be sure of its encoding, and reopens it if the guess was wrong.
  Status confirm_encoding(Scratch& scratch, const Cancellation& cancellation);

  const std::string& name() const { return text_.name; }
  const CsvLayout& layout() const { return layout_; }
  int64_t data_begin() const { return data_begin_; }
  int64_t data_end() const { return data_end_; }

  /// What was guessed about this file that its user should check.
  std::vector<std::string> warnings() const;

  /// "orders.csv line 12"
  std::string place(int64_t offset) const;

  /// Hands the whole records from `begin` up to `limit` to `use`, or only steps over them if that
  /// is null. Returns where they end, which depends on `limit` alone.
  Result<int64_t> read(int64_t begin, int64_t limit, const Cancellation& cancellation,
                       const BlockUser& use) const;

 private:
  Status prepare(Scratch& scratch, const Cancellation& cancellation);
  Status find_data(int64_t begin);
  Status parse(CsvBlock& block, std::string_view records, int64_t offset) const;
  std::unexpected<Error> quote_failure(const QuoteFault& fault, std::string_view text,
                                       int64_t offset) const;

  InputFile original_;
  InputFile text_;  // The original, or its copy in UTF-8.
  CsvOptions options_;
  bool encoding_known_ = false;
  bool encoding_guessed_ = false;
  CsvLayout layout_;
  int64_t data_begin_ = 0;
  int64_t data_end_ = 0;
};

}  // namespace weir::formats
