#include "base/document.h"
#include "base/json.h"
#include "base/text.h"
#include "destinations/kinds.h"
#include "pipeline/definition_json.h"
#include "pipeline/input/column_plan.h"
#include "pipeline/validate.h"
#include "testing/matchers.h"

namespace weir::pipeline {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

bool register_all_kinds() noexcept {
  destinations::register_kinds();
  return true;
}

[[maybe_unused]] const bool has_kinds = register_all_kinds();

/// A valid definition with `patch`, in YAML, merged into it.
Result<Definition> patched(const std::string& patch) {
  Json json = must(parse_document(
      "{name: orders, destination: {objectStore: {prefixKey: orders, fileFormat: iceberg}}}"));
  json.merge_patch(must(parse_document(patch)));
  Definition definition = WEIR_TRY(parse_definition(to_text(json)));
  WEIR_TRY(validate(definition));
  return definition;
}

std::string in_store(const std::string& fields) {
  return "{destination: {objectStore: {" + fields + "}}}";
}

std::string in_schema(const std::string& fields) {
  return "{source: {schemaProperties: {" + fields + "}}}";
}

TEST(Definitions, ARefusalStartsWithThePathAndHasAFix) {
  const std::string store = "destination.objectStore.";
  const std::string schema = "source.schemaProperties.";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{name: null}", "name"},
      {"{name: '!!'}", "name"},
      {fmt("name: {}", std::string(81, 'n')), "name"},
      {"{destination: {objectStore: null}}", "destination"},
      {"{dataQuality: {aiRule: {instruction: be good}}}", "dataQuality.aiRule"},
      {"{dataQuality: {rules: [{name: idle}]}}", "dataQuality.rules[0]"},
      {"{transformation: {command: ./clean.sh --all}}", "transformation.command"},
      {"{unityCatalog: {catalog: main}}", "unityCatalog.enabled"},
      {"{unityCatalog: {enabled: true, catalog: main}}", "unityCatalog.credentialsSecret"},
      {"{source: {fileAttributes: {xmlAttributes: {}}}}", "source.fileAttributes.xmlAttributes"},
      {in_store("prefixKey: ../up"), store + "prefixKey"},
      {in_store("prefixKey: /root"), store + "prefixKey"},
      {in_store("provider: s3"), store + "destinationBucketOverride"},
      {in_store("writeMode: upsert"), store + "writeMode"},
      {in_store("writeMode: merge"), store + "keyFields"},
      {in_store("keyFields: [id]"), store + "keyFields"},
      {in_store("writeMode: merge, keyFields: [id], fileFormat: parquet"), store + "writeMode"},
      {in_store("writeToTemporaryLocation: true"), store + "writeToTemporaryLocation"},
      {in_store("partitionBy: [a, a]"), store + "partitionBy[0]"},
      {in_schema("fields: [{name: a b, type: int}]"), schema + "fields[0].name"},
      {in_schema("fields: [{name: a}, {name: A}]"), schema + "fields[1].name"},
      {in_schema("fields: [{name: a, type: blob}]"), schema + "fields[0].type"},
  };
  for (const auto& [patch, path] : cases) {
    SCOPED_TRACE(patch);
    const Result<Definition> definition = patched(patch);
    ASSERT_FALSE(definition.has_value());
    EXPECT_THAT(definition.error().message, StartsWith(path + ":"));
    EXPECT_NE(definition.error().fix, "");
  }
}

TEST(Definitions, ALackingFeatureThatAsksForNothingIsAllowed) {
  EXPECT_EQ(must(patched("{transformation: {deduplicate: false, rowFunctions: []}}")).name,
            "orders");
}

TEST(Definitions, WhatIsWrittenReadsBackTheSame) {
  for (const std::string& patch :
       {in_store("writeMode: merge, keyFields: [ID], partitionBy: ['bucket(4, id)']"),
        in_schema("fields: [{name: a, type: 'decimal(9,2)'}, {name: b}], onNewColumn: fail"),
        in_schema("fields: [{name: a, type: 'map<int,struct<`A b`:array<decimal(9,2)>>>'}]"),
        std::string(
            "{dataQuality: {validateFileHeader: true, rules: [{unique: ID, onFailure: warn}]}}"),
        std::string("{transformation: {deduplicate: true, command: [cat], commandFormat: arrow}}"),
        std::string("{tags: [x], provenance: {stamp: true}, unityCatalog: {enabled: false}}")}) {
    const Definition definition = must(patched(patch));
    const Definition again = must(parse_definition(serialize(definition)));
    EXPECT_EQ(serialize(again), serialize(definition));
    EXPECT_TRUE(again.source == definition.source) << patch;
  }
}

/// Reads "id:bigint name:string".
Columns columns_of(const std::string& text) {
  Columns columns;
  for (const std::string& word : split(text, ' ')) {
    const std::vector<std::string> parts = split(word, ':');
    if (parts.size() == 2) columns.push_back({parts[0], must(parse_column_type(parts[1]))});
  }
  return columns;
}

struct PlanCase {
  std::string patch = "{}";
  std::string saved;  // The definition's columns, and the table's. Empty before a first load.
  std::string found;
  std::string given;
  std::string outcome;  // The columns, then each warning; or words of the error.
};

Result<std::string> outcome_of(const PlanCase& test) {
  Definition definition = must(patched(test.patch));
  ColumnKnowledge knowledge{definition, columns_of(test.given)};
  if (!test.saved.empty()) knowledge.table = definition.source.fields = columns_of(test.saved);
  std::vector<formats::FoundColumn> found;
  for (const Column& column : columns_of(test.found)) found.push_back({column});

  const ColumnPlan plan = WEIR_TRY(plan_columns(knowledge, found, "f.csv"));
  std::vector<std::string> words;
  for (const Column& column : plan.columns())
    words.push_back(fmt("{}:{}", column.name, to_string(column.type)));
  for (const std::string& warning : plan.warnings) words.push_back("| " + warning);
  return join(words, " ");
}

TEST(PlanColumns, ChoosesEachColumnAndItsType) {
  const std::vector<PlanCase> cases = {
      {.found = "a:bigint b:date", .outcome = "a:bigint b:date"},
      {.found = "a:bigint b:date", .given = "A:int", .outcome = "a:int b:date"},
      {in_schema("allStrings: true"), "", "a:bigint b:date", "b:date", "a:string b:date"},
      {in_schema("fields: [{name: b}]"), "", "b:date", "", "b:date"},
      {"{}", "a:string b:double", "b:bigint a:bigint", "", "a:string b:double"},
      {"{}", "a:int", "a:bigint b:date", "", "a:int b:date | added the new column b (date)"},
      {in_schema("onNewColumn: ignore"), "a:int", "a:int b:date", "", "a:int"},
      {"{}", "a:int b:date", "a:int", "",
       "a:int b:date | f.csv lacks column b, left null in its rows"},
      {in_schema("onMissingColumn: ignore"), "a:int b:date", "a:int", "", "a:int b:date"},
  };
  for (const PlanCase& test : cases) EXPECT_EQ(must(outcome_of(test)), test.outcome);
}

TEST(PlanColumns, RefusesWhatWouldLoseData) {
  const std::vector<PlanCase> cases = {
      {in_store("writeMode: overwrite"), "a:int b:date", "a:int", "", "column b"},
      {in_store("writeMode: merge, keyFields: [a]"), "a:int b:date", "b:date", "", "key column a"},
      {in_schema("onMissingColumn: fail"), "a:int b:date", "a:int", "", "column b"},
      {in_schema("onNewColumn: fail"), "a:int", "a:int b:date", "", "new column b"},
      {"{}", "a:int b:date", "x:int y:int", "", "columns a and b"},
      {.found = "total:int", .given = "totl:int", .outcome = R"(Did you mean "total")"},
  };
  for (const PlanCase& test : cases) {
    const Result<std::string> outcome = outcome_of(test);
    ASSERT_FALSE(outcome.has_value()) << *outcome;
    EXPECT_THAT(outcome.error().describe(), HasSubstr(test.outcome));
  }
}

}  // namespace
}  // namespace weir::pipeline
