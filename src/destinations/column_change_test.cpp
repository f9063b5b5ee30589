#include "pipeline/column_change.h"

#include "destinations/databricks/target.h"
#include "pipeline/definition_change.h"
#include "pipeline/definition_json.h"
#include "testing/matchers.h"

namespace weir::pipeline {
namespace {

Definition with_column_of(const std::string& type, bool is_databricks) {
  Definition definition = default_definition("t");
  if (is_databricks) definition.target = std::make_shared<destinations::DatabricksTarget>();
  definition.source.fields = {{"v", must(parse_column_type(type))}};
  return definition;
}

TEST(ColumnChange, ADefinitionMayNameOnlyATypeThatTheNextLoadIsSureToApply) {
  struct Case {
    const char* from;
    const char* to;
    bool on_iceberg;
    bool on_databricks;
  };
  for (const Case& each : std::vector<Case>{{"int", "bigint", true, true},
                                            {"int", "double", true, true},
                                            {"bigint", "decimal(38,2)", true, true},
                                            {"bigint", "decimal(19,0)", true, false},
                                            {"bigint", "string", true, false},
                                            {"decimal(9,2)", "double", true, false},
                                            {"date", "timestamp", true, true},
                                            {"bigint", "double", false, false},
                                            {"double", "decimal(38,2)", false, false},
                                            {"bigint", "int", false, false},
                                            {"string", "date", false, false}}) {
    for (const bool is_databricks : {false, true}) {
      const Status checked = check_change_over_rows(with_column_of(each.from, is_databricks),
                                                    with_column_of(each.to, is_databricks));
      EXPECT_TRUE((is_databricks ? each.on_databricks : each.on_iceberg)
                      ? ::testing::AssertionResult(checked.has_value())
                      : fails_with(checked, ErrorKind::invalid, "weir table retype"))
          << each.from << " to " << each.to << (is_databricks ? " on Databricks" : "");
    }
  }
}

TEST(ColumnChange, ARenameReachesEveryListAndCanBeRepeated) {
  Definition definition = with_column_of("int", /*is_databricks=*/true);
  definition.writing.keys = {"v"};
  definition.source.inferred = {"v"};
  definition.source.former_names = {{"u", "v"}, {"w", "v"}};
  definition.destination_fields = definition.source.fields;
  definition.quality_rules = {{.kind = QualityRule::Kind::unique, .columns = {"v"}}};
  const ColumnChange change{.old_name = "v", .new_name = "w"};
  const Definition renamed = with_change(definition, change);
  for (const auto& names :
       {renamed.keys(), renamed.source.inferred, column_names(renamed.source.fields),
        column_names(renamed.destination_fields), renamed.quality_rules[0].columns})
    EXPECT_THAT(names, ::testing::ElementsAre("w"));
  EXPECT_EQ(renamed.source.former_names, (TextMap{{"u", "w"}, {"v", "w"}}));
  EXPECT_EQ(serialize(with_change(renamed, change)), serialize(renamed));
}

TEST(ColumnChange, OnlyAWholeWordOutsideTextAndCommentsNamesAColumn) {
  Definition definition = with_column_of("int", /*is_databricks=*/false);
  for (const auto& [check, names_it] :
       std::vector<std::pair<std::string, bool>>{{"V > 0", true},
                                                 {R"("v" > 0)", true},
                                                 {R"("it's" = v)", true},
                                                 {"a -- it's\n= v", true},
                                                 {"vv > v_1", false},
                                                 {"a = 'v'", false},
                                                 {"a /* v */", false}}) {
    definition.quality_rules = {{.name = "rule", .check = check}};
    EXPECT_NE(check_rename(definition, "v", "w").has_value(), names_it) << check;
  }
}

}  // namespace
}  // namespace weir::pipeline
