#include "iceberg/format/manifest.h"

#include <cmath>

#include "base/text.h"
#include "formats/avro/encoding.h"
#include "iceberg/format/avro_reader.h"
#include "iceberg/format/avro_writer.h"
#include "iceberg/format/schema_json.h"
#include "iceberg/format/test_damage.h"
#include "testing/matchers.h"

namespace weir::iceberg {
namespace {

constexpr SnapshotId large_id{9007199254740993};

/// Decoded here, because the reader does not expose it.
TextMap header_of(std::string_view file) {
  file.remove_prefix(4);
  const auto number = [&] {
    size_t zigzag = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = static_cast<unsigned char>(file.at(0));
      file.remove_prefix(1);
      zigzag |= size_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return zigzag / 2;
    }
  };
  const auto text = [&] {
    const size_t size = number();
    return std::string(std::exchange(file, file.substr(size)).substr(0, size));
  };
  TextMap header;
  for (size_t left = number(); left > 0; --left) {
    const std::string key = text();
    header[key] = text();
  }
  return header;
}

JsonReader field_named(const JsonReader& record, const std::string& name) {
  for (const JsonReader& field : record["fields"].items()) {
    if (field["name"].text() == name) return field;
  }
  throw std::runtime_error("no field " + name);
}

class ManifestTest : public ::testing::Test {
 protected:
  /// Partitions by identity on a column `a key` of this type.
  void partition_by(std::string_view type) {
    schema = {.id = 3, .fields = {{1, "a key", parse_primitive_type(type)}}};
    spec = must(bind_spec({.id = 2, .fields = {{1, 1000, "a key"}}}, {&schema}));
  }

  void SetUp() override { partition_by("string"); }

  static ManifestEntry entry(const Literal& value) {
    return {.snapshot = large_id,
            .file = {.path = "s3://b/x%2Fy.parquet", .partition = {value}, .record_count = 7}};
  }

  EncodedManifest encode(const std::vector<ManifestEntry>& entries) const {
    return encode_manifest(entries, schema, spec, large_id);
  }

  /// As a snapshot with sequence number 9 lists it.
  static ManifestFile as_listed(const ManifestFile& manifest) {
    return must(decode_manifest_list(
                    encode_manifest_list({manifest}, {.id = large_id, .sequence_number = 9})))
        .at(0);
  }

  std::vector<ManifestEntry> decode(const EncodedManifest& manifest) const {
    return must(decode_manifest(manifest.bytes, as_listed(manifest.description), spec));
  }

  Schema schema;
  BoundSpec spec;
};

TEST_F(ManifestTest, AvroSchemasCarryTheIdsAndNamesThatReadersMatchBy) {
  const JsonReader root =
      must(JsonReader::parse(header_of(encode({entry("x")}).bytes)["avro.schema"]));
  EXPECT_EQ(root["name"].text(), "manifest_entry");
  const JsonReader file = field_named(root, "data_file")["type"];
  for (const JsonReader& field : file["fields"].items())
    EXPECT_GE(field["field-id"].integer(), 100);
  const JsonReader bounds = field_named(file, "lower_bounds")["type"].items().at(1);
  EXPECT_EQ(bounds["logicalType"].text(), "map");
  EXPECT_EQ(field_named(bounds["items"], "value")["field-id"].integer(), 127);
  EXPECT_EQ(field_named(file, "split_offsets")["type"].items().at(1)["element-id"].integer(), 133);
  EXPECT_EQ(field_named(field_named(file, "partition")["type"], "a_x20key")["field-id"].integer(),
            1000);

  const JsonReader list =
      must(JsonReader::parse(header_of(encode_manifest_list({}, {}))["avro.schema"]));
  EXPECT_EQ(list["name"].text(), "manifest_file");
  EXPECT_EQ(field_named(list, "partitions")["type"].items().at(1)["element-id"].integer(), 508);
}

TEST_F(ManifestTest, HeaderDescribesTheTable) {
  TextMap header = header_of(encode({entry("x")}).bytes);
  EXPECT_EQ(read_schema(must(JsonReader::parse(header["schema"]))).fields, schema.fields);
  EXPECT_EQ(header["schema-id"], "3");
  EXPECT_EQ(header["partition-spec"],
            R"([{"name":"a key","transform":"identity","source-id":1,"field-id":1000}])");
  EXPECT_EQ(header["partition-spec-id"], "2");
  EXPECT_EQ(header["format-version"], "2");
  EXPECT_EQ(header["content"], "data");
}

TEST_F(ManifestTest, NewEntriesInheritTheirSequenceNumbers) {
  const EncodedManifest manifest = encode({entry("x")});
  must(avro::read_records(manifest.bytes, [](const avro::Datum& record) {
    EXPECT_TRUE(record[3].is_null() && record[4].is_null());
    return Status();
  }));
  const ManifestEntry read = decode(manifest).at(0);
  EXPECT_EQ(read.sequence_number, 9);
  EXPECT_EQ(read.file_sequence_number, 9);
  EXPECT_EQ(read.snapshot, large_id);
  EXPECT_EQ(read.file.path, "s3://b/x%2Fy.parquet");
}

TEST_F(ManifestTest, LowestSequenceNumberCountsOnlyLiveEntries) {
  const DataFile file = entry("x").file;
  const EncodedManifest manifest = encode(
      {{EntryStatus::deleted, large_id, 1, 1, file}, {EntryStatus::existing, {5}, 4, 6, file}});
  const ManifestFile listed = as_listed(manifest.description);
  EXPECT_EQ(listed.min_sequence_number, 4);
  EXPECT_THAT(listed.files, ::testing::ElementsAre(1, 0, 1));
  EXPECT_THAT(listed.rows, ::testing::ElementsAre(7, 0, 7));
  EXPECT_EQ(decode(manifest).at(1).sequence_number, 4);
  EXPECT_EQ(decode(manifest).at(1).file_sequence_number, 6);
}

TEST_F(ManifestTest, PartitionValuesOfEveryTypeComeBack) {
  const std::map<std::string, Literal> values = {{"boolean", true},
                                                 {"int", -1L},
                                                 {"long", INT64_MIN},
                                                 {"float", 1.5},
                                                 {"double", -0.1},
                                                 {"date", -3L},
                                                 {"time", 5L},
                                                 {"timestamptz", -7L},
                                                 {"string", "x/y z"},
                                                 {"binary", "\xFF"},
                                                 {"fixed[2]", "ab"},
                                                 {"uuid", std::string(16, 'u')},
                                                 {"decimal(20, 2)", Int128{-256}}};
  for (const auto& [type, value] : values) {
    partition_by(type);
    const auto entries = decode(encode({entry(value), entry({})}));
    EXPECT_EQ(entries.at(0).file.partition, Partition{value}) << type;
    EXPECT_TRUE(is_null(entries.at(1).file.partition.at(0))) << type;
  }
}

TEST_F(ManifestTest, SummaryKeepsNanAndNullOutOfItsBounds) {
  partition_by("double");
  const PartitionSummary summary =
      as_listed(encode({entry(0.0), entry(std::nan("")), entry({}), entry(-0.0)}).description)
          .partitions.at(0);
  EXPECT_TRUE(summary.contains_null);
  EXPECT_EQ(summary.contains_nan, true);
  EXPECT_EQ(to_hex(summary.lower_bound.value()), "0000000000000080");
  EXPECT_EQ(to_hex(summary.upper_bound.value()), "0000000000000000");
}

TEST_F(ManifestTest, SpansSeveralBlocks) {
  EXPECT_EQ(decode(encode(std::vector(3000, entry("x")))).size(), 3000);
}

TEST_F(ManifestTest, IsRefusedWhereverItIsCutOff) {
  const auto [bytes, description] = encode({entry("x"), entry("y")});
  for (size_t size = 0; size < bytes.size(); ++size) {
    ASSERT_TRUE(
        fails_with(decode_manifest(bytes.substr(0, size), description, spec), ErrorKind::invalid))
        << size;
  }
}

// Avro has no checksum, so some damage can only go unnoticed.
TEST_F(ManifestTest, FlippedBitsGiveAnErrorOrTheSameNumberOfEntries) {
  const auto [bytes, description] = encode({entry("x"), entry("y")});
  for (const std::string& damaged : with_flipped_bits(bytes, 500)) {
    const auto entries = decode_manifest(damaged, description, spec);
    EXPECT_TRUE(entries ? entries->size() == 2 : entries.error().kind != ErrorKind::internal);
  }
  for (const std::string& damaged :
       with_flipped_bits(encode_manifest_list({description}, {}), 500)) {
    const auto manifests = decode_manifest_list(damaged);
    EXPECT_TRUE(manifests ? manifests->size() == 1 : manifests.error().kind != ErrorKind::internal);
  }
}

TEST(Avro, RefusesEndlessArraysAndRecursiveSchemas) {
  for (const char* schema :
       {R"({"type":"array","items":"null"})",
        R"({"type":"record","name":"r","fields":[{"name":"a","type":"r"}]})"}) {
    avro::Writer out(schema, {});
    out.integer(INT64_MAX);
    out.end_record();
    EXPECT_TRUE(
        fails_with(avro::read_records(out.finish(), [](const avro::Datum&) { return Status(); }),
                   ErrorKind::invalid));
  }
}

TEST(Avro, ReadsBlocksInOtherWritersCodecs) {
  using namespace std::string_literals;
  const std::map<std::string, std::string> blocks = {
      {"snappy", "\x03\x08xyz\xeb\x8e\xba\x67"},
      {"zstandard", "\x28\xb5\x2f\xfd\x20\x03\x19\0\0xyz"s}};
  const auto unpack = [](const std::string& codec, std::string_view block) {
    return formats::avro::FileHeader{.codec = codec}.unpack(block, 1 << 20);
  };
  EXPECT_TRUE(fails_with(unpack("snappy", "\x03\x08xyZ\xeb\x8e\xba\x67"), ErrorKind::invalid));
  for (const auto& [codec, block] : blocks) {
    EXPECT_EQ(must(unpack(codec, block)), "xyz");
    EXPECT_TRUE(fails_with(unpack(codec, block.substr(0, 7)), ErrorKind::invalid));
  }
  EXPECT_TRUE(fails_with(unpack("xz", ""), ErrorKind::unsupported, "xz"));
}

}  // namespace
}  // namespace weir::iceberg
