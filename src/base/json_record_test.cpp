#include "base/json_record.h"

#include "testing/matchers.h"

namespace weir {
namespace {

enum class Shade { light, dark };

struct Branch {
  std::string branch_name;
  std::vector<Branch> twigs;
  WEIR_RECORD("Branch", branch_name, unless_empty(twigs));
};

struct Tree : Branch {
  Shade shade = Shade::light;
  std::optional<int64_t> height, girth;
  Instant planted_at;
  std::map<std::string, bool> marks;
  std::string unlisted;
  WEIR_RECORD("", members_of<Branch>(*this), one_of(shade, "light|dark"), height,
              unless_empty(girth), renamed("since", unless_empty(planted_at)), marks,
              constant("kind", "a, (tree"));
};

constexpr const char* oak =
    R"({"branchName":"oak","twigs":[{"branchName":"low"}],"shade":"dark","height":null,"girth":0,)"
    R"("since":"2024-01-31T08:00:01.002Z","marks":{"x":true},"kind":"a, (tree"})";

TEST(JsonRecord, IsWrittenAndReadBack) {
  const Tree tree{{"oak", {{"low"}}}, Shade::dark, {}, 0, {1'706'688'001'002}, {{"x", true}}, "no"};
  EXPECT_EQ(to_text(json_of(tree)), oak);
  EXPECT_EQ(to_text(json_of(read_json<Tree>(must(parse_json(oak))))), oak);
}

TEST(JsonRecord, WhatIsMissingOrOfAnotherTypeKeepsItsDefault) {
  const auto tree = read_json<Tree>(
      must(parse_json(R"({"branchName":7,"shade":"pink","girth":3,"marks":[],"later":1})")));
  EXPECT_EQ(tree.branch_name, "");
  EXPECT_EQ(tree.shade, Shade::light);
  EXPECT_EQ(tree.girth, 3);
}

TEST(JsonRecord, AVariantIsTheFirstAlternativeThatFits) {
  using Plant = std::variant<std::vector<Branch>, Tree, Branch>;
  EXPECT_EQ(read_json<Plant>(Json::array()).index(), 0);
  EXPECT_EQ(read_json<Plant>(must(parse_json(oak))).index(), 1);
  EXPECT_EQ(read_json<Plant>({{"branchName", "low"}}).index(), 2);
}

TEST(JsonRecord, RawJsonKeepsWhatItsViewLacks) {
  const auto raw = read_json<RawJson<Branch>>(must(parse_json(oak)));
  EXPECT_EQ(raw.view().twigs.at(0).branch_name, "low");
  EXPECT_EQ(to_text(json_of(raw)), oak);
}

TEST(JsonRecord, HasASchemaThatRefersToNamedRecords) {
  JsonSchemas schemas{"#/"};
  EXPECT_EQ(to_text(schema_of(codec_of<Tree>(), schemas)),
            R"({"type":"object","properties":{"branchName":{"type":"string"},)"
            R"("twigs":{"type":"array","items":{"$ref":"#/Branch"}},)"
            R"("shade":{"type":"string","enum":["light","dark"]},)"
            R"("height":{"anyOf":[{"type":"integer"},{"type":"null"}]},"girth":{"type":"integer"},)"
            R"("since":{"type":"string"},)"
            R"("marks":{"type":"object","additionalProperties":{"type":"boolean"}},)"
            R"("kind":{"type":"string","enum":["a, (tree"]}},)"
            R"("required":["branchName","shade","height","marks","kind"]})");
  EXPECT_EQ(to_text(schemas.named.at("Branch").at("required")), R"(["branchName"])");
}

}  // namespace
}  // namespace weir
