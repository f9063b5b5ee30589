#include "formats/columnar/parquet_writer.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/metadata.h>

#include "model/arrow.h"
#include "testing/matchers.h"

namespace weir::formats {
namespace {

/// A distinct `id` with field id 7, and a `note` that is always the same or null.
Batch batch_of(int64_t rows, const std::string& note) {
  arrow::Int64Builder ids;
  arrow::StringBuilder notes;
  for (int64_t row = 0; row < rows; ++row) {
    must(checked(ids.Append(row)));
    must(checked(row % 2 == 0 ? notes.Append(note) : notes.AppendNull()));
  }
  const auto field_id = arrow::key_value_metadata({"PARQUET:field_id"}, {"7"});
  const auto schema = arrow::schema(
      {arrow::field("id", arrow::int64(), field_id), arrow::field("note", arrow::utf8())});
  return arrow::RecordBatch::Make(
      schema, rows, arrow::ArrayVector{must(checked(ids.Finish())), must(checked(notes.Finish()))});
}

class ParquetWriterTest : public ::testing::Test {
 protected:
  std::shared_ptr<arrow::io::BufferOutputStream> out =
      must(checked(arrow::io::BufferOutputStream::Create()));
  ParquetWriter writer{out};
};

TEST_F(ParquetWriterTest, WritesBatchesThatReadBackTheSame) {
  const std::vector<Batch> batches = {batch_of(100, "a")->Slice(3), batch_of(5, "b")};
  for (const Batch& batch : batches) must(writer.write(batch));
  EXPECT_EQ(must(writer.finish())->num_rows(), 102);

  const auto bytes = std::make_shared<arrow::io::BufferReader>(must(checked(out->Finish())));
  const auto reader = must(checked(parquet::arrow::OpenFile(bytes, arrow::default_memory_pool())));
  const auto expected = must(checked(arrow::Table::FromRecordBatches(batches)));
  EXPECT_TRUE(must(checked(reader->ReadTable()))->Equals(*expected));
}

TEST_F(ParquetWriterTest, KeepsFieldIdsAndGivesOnlyRepetitiveColumnsADictionary) {
  must(writer.write(batch_of(3000, "same")));
  const auto metadata = must(writer.finish());
  EXPECT_EQ(metadata->schema()->Column(0)->schema_node()->field_id(), 7);
  const auto group = metadata->RowGroup(0);
  EXPECT_EQ(group->ColumnChunk(0)->compression(), arrow::Compression::ZSTD);
  EXPECT_FALSE(group->ColumnChunk(0)->has_dictionary_page());
  EXPECT_TRUE(group->ColumnChunk(1)->has_dictionary_page());
}

TEST_F(ParquetWriterTest, StartsANewRowGroupBeforeMemoryGrows) {
  const Batch four_mebibytes = batch_of(8192, std::string(1024, 'x'));
  for (int i = 0; i < 20; ++i) must(writer.write(four_mebibytes));
  EXPECT_GT(writer.size(), 1000);
  EXPECT_EQ(must(writer.finish())->num_row_groups(), 2);
}

class FullDisk final : public arrow::io::MockOutputStream {
 public:
  arrow::Status Write(const void* data, int64_t size) override {
    if (GetExtentBytesWritten() + size > 100) return to_arrow(Error{ErrorKind::denied, "no room"});
    return MockOutputStream::Write(data, size);
  }
};

TEST(ParquetWriter, ReturnsTheErrorOfItsStream) {
  ParquetWriter writer(std::make_shared<FullDisk>());
  must(writer.write(batch_of(3000, "a")));
  EXPECT_TRUE(fails_with(writer.finish(), ErrorKind::denied, "no room"));
}

}  // namespace
}  // namespace weir::formats
