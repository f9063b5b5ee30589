#include "formats/orc/orc_file.h"

#include <arrow/adapters/orc/adapter.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_time.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <list>
#include <map>
#include <orc/OrcFile.hh>

#include "base/clock.h"
#include "base/text.h"
#include "formats/archives/archive.h"
#include "model/arrow.h"

// Arrow's adapter gives times in nanoseconds, which do not reach 9999-12-31, and a CHAR(n) as n
// bytes. Such columns are read with the ORC library itself.
namespace weir::formats {
namespace {

using arrow::adapters::orc::ORCFileReader;

constexpr int64_t orc_batch_rows = 2048;

Result<std::unique_ptr<ORCFileReader>> open_adapter(const InputFile& input) {
  return sound(input,
               ORCFileReader::Open(WEIR_TRY(checked(arrow::io::ReadableFile::Open(input.path))),
                                   arrow::default_memory_pool()));
}

std::unique_ptr<::orc::Reader> open_library(const InputFile& input) {
  return ::orc::createReader(::orc::readLocalFile(input.path), {});
}

bool contains_kind(const ::orc::Type& type, ::orc::TypeKind kind) {
  for (uint64_t i = 0; i < type.getSubtypeCount(); ++i) {
    if (contains_kind(*type.getSubtype(i), kind)) return true;
  }
  return type.getKind() == kind;
}

struct TimeRange {
  bool any_far = false;  // Beyond what nanoseconds reach.
  bool any_beyond_micros = false;

  void add(const ::orc::ColumnVectorBatch& batch) {
    if (const auto* record = dynamic_cast<const ::orc::StructVectorBatch*>(&batch)) {
      for (const ::orc::ColumnVectorBatch* field : record->fields) add(*field);
    } else if (const auto* list = dynamic_cast<const ::orc::ListVectorBatch*>(&batch)) {
      add(*list->elements);
    } else if (const auto* map = dynamic_cast<const ::orc::MapVectorBatch*>(&batch)) {
      add(*map->keys);
      add(*map->elements);
    } else if (const auto* times = dynamic_cast<const ::orc::TimestampVectorBatch*>(&batch)) {
      constexpr int64_t most_seconds = INT64_MAX / 1'000'000'000 - 1;
      for (uint64_t row = 0; row < batch.numElements; ++row) {
        if (batch.hasNulls && batch.notNull.data()[row] == 0) continue;
        const int64_t seconds = times->data.data()[row];
        any_far |= seconds > most_seconds || seconds < -most_seconds;
        any_beyond_micros |= times->nanoseconds.data()[row] % 1000 != 0 ||
                             seconds > most_seconds * 1000 || seconds < -most_seconds * 1000;
      }
    }
  }
};

/// Reads one column by itself.
struct OrcColumn {
  OrcColumn(const ::orc::Reader& reader, uint64_t field)
      : rows(reader.createRowReader(::orc::RowReaderOptions().include(std::list{field}))),
        batch(rows->createRowBatch(orc_batch_rows)) {}

  const ::orc::ColumnVectorBatch& values() const {
    return *dynamic_cast<const ::orc::StructVectorBatch&>(*batch).fields.at(0);
  }

  /// The next batch, for a flat column of times or of CHAR.
  Result<std::shared_ptr<arrow::Array>> next(const std::shared_ptr<arrow::DataType>& type) const {
    rows->next(*batch);
    const auto* times = dynamic_cast<const ::orc::TimestampVectorBatch*>(&values());
    const auto* texts = dynamic_cast<const ::orc::StringVectorBatch*>(&values());
    const auto builder = WEIR_TRY(checked(arrow::MakeBuilder(type)));
    for (uint64_t row = 0; row < batch->numElements; ++row) {
      if (values().hasNulls && values().notNull.data()[row] == 0) {
        WEIR_TRY(checked(builder->AppendNull()));
      } else if (times != nullptr) {
        WEIR_TRY(checked(static_cast<arrow::TimestampBuilder&>(*builder).Append(
            times->data.data()[row] * micros_per_second + times->nanoseconds.data()[row] / 1000)));
      } else {
        WEIR_TRY(checked(static_cast<arrow::StringBuilder&>(*builder).Append(
            texts->data.data()[row], static_cast<int32_t>(texts->length.data()[row]))));
      }
    }
    return checked(builder->Finish());
  }

  std::unique_ptr<::orc::RowReader> rows;
  std::unique_ptr<::orc::ColumnVectorBatch> batch;
};

/// The type to read a field as, where the adapter's would alter its values.
Result<std::shared_ptr<arrow::DataType>> truer_type(const ::orc::Reader& reader, uint64_t field) {
  const ::orc::Type& type = *reader.getType().getSubtype(field);
  if (type.getKind() == ::orc::CHAR) return arrow::utf8();
  if (contains_kind(type, ::orc::CHAR)) {
    return fail(ErrorKind::unsupported, "Weir does not read a CHAR inside a nested ORC column",
                "Write it as a STRING.");
  }
  if (!contains_kind(type, ::orc::TIMESTAMP) && !contains_kind(type, ::orc::TIMESTAMP_INSTANT))
    return nullptr;
  TimeRange range;
  for (const OrcColumn column(reader, field); column.rows->next(*column.batch);)
    range.add(column.values());
  if (!range.any_far) return nullptr;
  if (range.any_beyond_micros || type.getSubtypeCount() > 0) {
    return fail(
        ErrorKind::unsupported,
        "it has times outside 1677 to 2262, which Weir reads from ORC only in a flat column "
        "without nanoseconds",
        "Write its times as text, or the file as Parquet.");
  }
  return arrow::timestamp(arrow::TimeUnit::MICRO, type.getKind() == ::orc::TIMESTAMP ? "" : "UTC");
}

/// Takes each column from the adapter, or from the library where the file's schema differs.
class StripeReader {
 public:
  explicit StripeReader(const BatchFile& file) : file_(file), library_(open_library(file.input)) {}

  Status open() {
    adapter_ = WEIR_TRY(open_adapter(file_.input));
    const auto schema = WEIR_TRY(sound(file_.input, adapter_->ReadSchema()));
    for (int i = 0; i < schema->num_fields(); ++i) {
      if (schema->field(i)->type()->Equals(file_.schema->field(i)->type())) {
        adapted_fields_.push_back(i);
      } else {
        direct_.try_emplace(i, *library_, static_cast<uint64_t>(i));
      }
    }
    return {};
  }

  /// Requires the rows of one stripe.
  Status read(int64_t row, int64_t end, const BatchSink& sink) {
    const InputFile& input = file_.input;
    if (const auto moved = adapter_->Seek(row); !moved.ok()) return damaged(input, moved.message());
    for (const auto& [field, column] : direct_) column.rows->seekToRow(static_cast<uint64_t>(row));
    const auto batches =
        WEIR_TRY(sound(input, adapter_->NextStripeReader(orc_batch_rows, adapted_fields_)));
    for (; row < end; row += orc_batch_rows) {
      arrow::ArrayVector arrays;
      if (!adapted_fields_.empty()) {
        const Batch batch = batches ? WEIR_TRY(sound(input, batches->Next())) : nullptr;
        if (batch == nullptr || batch->num_columns() != std::ssize(adapted_fields_))
          return damaged(input, "a stripe lacks some of its rows");
        arrays = batch->columns();
      }
      for (const auto& [field, column] : direct_)
        arrays.insert(arrays.begin() + field,
                      WEIR_TRY(column.next(file_.schema->field(field)->type())));
      const int64_t rows = std::min(orc_batch_rows, end - row);
      WEIR_TRY(hand_over(input, arrow::RecordBatch::Make(file_.schema, rows, arrays), sink));
    }
    return {};
  }

 private:
  const BatchFile& file_;
  std::unique_ptr<::orc::Reader> library_;
  std::unique_ptr<ORCFileReader> adapter_;
  std::vector<int> adapted_fields_;
  std::map<int, OrcColumn> direct_;  // By field.
};

}  // namespace

Status open_orc(BatchFile& file) {
  const InputFile& input = file.input;
  const auto adapter = WEIR_TRY(open_adapter(input));
  int64_t end = 3;  // Of the letters ORC.
  for (int64_t i = 0; i < adapter->NumberOfStripes(); ++i) {
    const auto stripe = adapter->GetStripeInformation(i);
    if (stripe.offset < 0 || stripe.length < 0 || stripe.length > input.size - stripe.offset)
      return damaged(input, "a stripe lies outside it");
    WEIR_TRY(file.add_group(stripe.num_rows));
    end = stripe.offset + stripe.length;
  }
  // Files that were joined would be read by the last one's footer, which knows only of its own.
  const int64_t tail = adapter->GetStripeStatisticsLength() + adapter->GetFileFooterLength() +
                       adapter->GetFilePostscriptLength() + 1;
  if (input.size - end - tail > 16) return joined_files(input);
  if (file.group_starts.back() != adapter->NumberOfRows())
    return damaged(input, "its stripes lack some of its rows");

  arrow::FieldVector fields = WEIR_TRY(sound(input, adapter->ReadSchema()))->fields();
  const auto library = open_library(input);
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto type = WEIR_TRY(
        within(fmt("{}, column {}", input.name, fields[i]->name()), truer_type(*library, i)));
    if (type != nullptr) fields[i] = fields[i]->WithType(type);
  }
  file.schema = arrow::schema(std::move(fields));
  return {};
}

Status read_orc(const BatchFile& file, size_t first, size_t last, const BatchSink& sink) {
  StripeReader reader(file);
  WEIR_TRY(reader.open());
  for (size_t stripe = first; stripe < last; ++stripe) {
    if (file.group_starts[stripe] < file.group_starts[stripe + 1])
      WEIR_TRY(reader.read(file.group_starts[stripe], file.group_starts[stripe + 1], sink));
  }
  return {};
}

}  // namespace weir::formats
