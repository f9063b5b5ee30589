#include "cli/command_line.h"

#include "base/json.h"
#include "base/text.h"
#include "cli/input.h"
#include "testing/files.h"
#include "testing/matchers.h"

namespace weir::cli {
namespace {

using ::testing::HasSubstr;

Result<Invocation> parsed(const std::string& line) { return parse_command_line(split(line, ' ')); }

Result<std::string> input_for(const std::string& line) {
  std::string document_name;
  return to_text(WEIR_TRY(input_of(WEIR_TRY(parsed(line)), document_name)));
}

TEST(CommandLine, WordsBecomeTheOperationsInput) {
  EXPECT_EQ(
      must(input_for("load a.csv b.csv --key x --key [y,z] --dry-run --type a=b=int")),
      R"({"files":["a.csv","b.csv"],"keys":["x","[y,z]"],"dryRun":true,"types":{"a=b":"int"}})");
  EXPECT_EQ(must(input_for("key create k --capability a:b c:d")),
            R"({"label":"k","capabilities":["a:b","c:d"]})");
}

TEST(CommandLine, ACommandMayAlsoBeAGroup) {
  EXPECT_EQ(must(parsed("runs abc")).operation->command, "runs");
  EXPECT_EQ(must(parsed("runs cancel abc")).operation->command, "runs cancel");
}

TEST(CommandLine, CommonFlagsStandBeforeOrAfterTheCommand) {
  for (const char* line : {"--json pipeline list", "pipeline --json list", "pipeline list --json",
                           "query x --format json"})
    EXPECT_TRUE(must(parsed(line)).json) << line;
  EXPECT_EQ(must(parsed("serve --listen :1 --home h")).home, "h");
}

TEST(CommandLine, AMistakeIsNamedWithItsFix) {
  for (const auto& [line, words] : TextMap{{"lod", R"(Did you mean "load"?)"},
                                           {"pipeline", "apply, list"},
                                           {"load", "FILE is required"},
                                           {"load t.csv --dry-rn", R"(Did you mean "--dry-run"?)"},
                                           {"load t.csv --type id", "COL=TYPE"},
                                           {"query x --format xml", "--format"},
                                           {"doctor --live", "a secret and a schema"},
                                           {"doctor --secret s --schema a.b", "--live"}})
    EXPECT_TRUE(fails_with(input_for(line), ErrorKind::usage, words)) << line;
}

TEST(CommandLine, AMistakeDoesNotRepeatWhatCouldBeASecret) {
  for (const char* line :
       {"secret list token=hunter2", "secret set s hunter2", "secret set s token=@hunter2"})
    EXPECT_THAT(input_for(line).error_or(Error{.message = "hunter2"}).describe(),
                ::testing::Not(HasSubstr("hunter2")))
        << line;
}

TEST(CommandLine, ALiveCheckIsAnOperationThatWrites) {
  EXPECT_EQ(must(parsed("doctor --secret s")).operation->effect, api::Effect::reads);
  EXPECT_EQ(must(parsed("doctor --live --secret s --schema a.b")).operation->effect,
            api::Effect::writes);
  EXPECT_EQ(must(input_for("doctor --live --secret s --schema a.b")),
            R"({"secret":"s","schema":"a.b"})");
}

TEST(CommandLine, ASecretsValueMayHoldAnEqualsSignOrComeFromAFile) {
  const TestFolder folder;
  EXPECT_EQ(must(input_for("secret set s a=b=c d=@" + folder.write("d", "e\r\n"))),
            R"({"name":"s","fields":{"a":"b=c","d":"e"}})");
}

TEST(CommandLine, ADocumentThatDoesNotParseStillHasAName) {
  const TestFolder folder;
  std::string name;
  EXPECT_FALSE(input_of(
      must(parsed("pipeline apply " + folder.write("a.yaml", "name: 'orders'\nx: [\n"))), name));
  EXPECT_EQ(name, "orders");
}

TEST(CommandLine, HelpAndCompletionsRunNothing) {
  EXPECT_EQ(must(parsed("help secret set")).help, must(parsed("secret set -h")).help);
  EXPECT_THAT(must(parsed("--complete pipeline")).help, HasSubstr("apply\n"));
  EXPECT_EQ(must(parsed("load --help")).operation, nullptr);
}

}  // namespace
}  // namespace weir::cli
