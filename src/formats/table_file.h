#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/file_facts.h"
#include "formats/input_file.h"
#include "formats/typing/cell.h"
#include "model/column.h"

namespace arrow {
class Array;
}

// What every format gives to inference and conversion. An offset is a place in a file: it grows
// about as bytes do, and only that file can say more about it.
namespace weir::formats {

/// A record that is no row, such as one with too many fields.
struct BadRecord {
  int64_t offset = 0;
  std::string_view text;
  Error error;  // Without the place.
};

/// Ends the fix of an error that rejecting its row would get past.
constexpr const char* reject_advice = " To load the other rows, pass --on-bad-row reject.";

/// A run of rows, by column. What it hands out is valid until the next call.
class Block {
 public:
  virtual ~Block() = default;

  virtual size_t rows() const = 0;
  virtual std::span<const Cell> column(int field) = 0;
  /// For a field with an `own_type`: its values, of that type.
  virtual std::shared_ptr<arrow::Array> typed_column(int /*field*/) { return nullptr; }

  virtual int64_t offset_of(size_t row) = 0;
  /// The row much as its file has it.
  virtual std::string text_of(size_t row) = 0;

  int64_t extent = 0;            // How far the block reaches in its file.
  int64_t bare_rows = 0;         // Lines of nothing but delimiters, which are no rows.
  int64_t repeated_headers = 0;  // Copies of the header, as where files were joined. Likewise.
  /// Empty unless bad rows are rejected: otherwise the first one fails the reading.
  std::vector<BadRecord> bad_records;
};

/// One file's table, readable in blocks from any record's start, and from several threads.
class TableFile {
 public:
  using BlockUser = std::function<Status(Block&)>;

  virtual ~TableFile() = default;

  virtual const std::string& name() const = 0;
  virtual FileFacts facts() const = 0;
  /// What was guessed about this file that its user should check.
  virtual std::vector<std::string> warnings() const { return {}; }

  /// One for each field of a row; "" where it has none.
  virtual const std::vector<std::string>& headers() const = 0;
  /// False while rows that have not been looked at could add to them.
  virtual bool has_all_headers() const { return true; }
  /// The type that the file itself gives a field.
  virtual std::optional<ColumnType> own_type(size_t /*field*/) const { return std::nullopt; }

  /// The zone of a field's times, where the file names one other than UTC.
  virtual std::string local_zone(size_t /*field*/) const { return {}; }

  /// Reads all of the file to be sure of what was guessed from its start, such as its escapes.
  virtual Status survey_all() { return {}; }

  virtual int64_t data_begin() const = 0;
  virtual int64_t data_end() const = 0;

  /// Hands the whole records from `begin` up to `limit` to `use`, or only steps over them if that
  /// is null. Returns where they end, which depends on `limit` alone.
  virtual Result<int64_t> read(int64_t begin, int64_t limit, const BlockUser& use) const = 0;

  /// The line of a text file, or the row of any other, counting from 1.
  virtual int64_t line_of(int64_t offset) const = 0;
  /// "orders.csv line 12"
  virtual std::string place(int64_t offset) const = 0;

 protected:
  /// Adds the record to the block's bad ones where those are rejected, and else fails with it.
  Status take_bad_record(BadRecord record, const ReadOptions& options, Block& block) const {
    if (!options.rejects()) {
      record.error.fix += reject_advice;
      return fail(record.error.within(place(record.offset)));
    }
    block.bad_records.push_back(std::move(record));
    return {};
  }
};

using TableFiles = std::vector<std::unique_ptr<TableFile>>;

/// Recognises the content, whatever the file is called. An archive gives a table for each file in
/// it. The `known` columns help to find a header; where the only one is `document_column`, a JSON
/// file has that one field.
Result<TableFiles> open_tables(const std::vector<InputFile>& inputs, const ReadOptions& options,
                               const Columns& known, ReadContext& read_context);

}  // namespace weir::formats
