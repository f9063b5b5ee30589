#include "pipeline/stages/trim.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>
#include <arrow/record_batch.h>

#include "formats/typing/numbers.h"
#include "model/arrow.h"

namespace weir::pipeline {
namespace {

Result<std::shared_ptr<arrow::Array>> trim_texts(const arrow::StringArray& texts) {
  arrow::StringBuilder builder;
  WEIR_TRY(
      checked(builder.Reserve(texts.length()) & builder.ReserveData(texts.total_values_length())));
  for (const std::optional<std::string_view> text : texts)
    text ? builder.UnsafeAppend(formats::trim_value(*text)) : builder.UnsafeAppendNull();
  return checked(builder.Finish());
}

class TrimmedRows final : public RowSource {
 public:
  explicit TrimmedRows(RowSource& rows) : rows_(rows) {}

  const Columns& columns() const override { return rows_.columns(); }
  size_t parts() const override { return rows_.parts(); }

  Status read(size_t part, const BatchSink& sink) override {
    return rows_.read(part, [&](const Batch& batch) -> Status {
      arrow::ArrayVector arrays = batch->columns();
      for (auto& array : arrays) {
        if (array->type_id() == arrow::Type::STRING)
          array = WEIR_TRY(trim_texts(static_cast<const arrow::StringArray&>(*array)));
      }
      return sink(arrow::RecordBatch::Make(batch->schema(), batch->num_rows(), std::move(arrays)));
    });
  }

 private:
  RowSource& rows_;
};

}  // namespace

std::unique_ptr<RowSource> trimmed(RowSource& rows) { return std::make_unique<TrimmedRows>(rows); }

}  // namespace weir::pipeline
