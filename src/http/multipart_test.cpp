#include "http/multipart.h"

#include "base/text.h"
#include "testing/matchers.h"

namespace weir::http {
namespace {

/// Each part as "field|file name|content", where the form arrives in pieces of that size.
Result<std::vector<std::string>> parts_of(std::string_view form, size_t piece = 1 << 16) {
  std::vector<std::string> parts;
  MultipartParser parser(
      "b", [&](const std::string& field, const std::string& name) -> Result<ByteSink> {
        parts.push_back(fmt("{}|{}|", field, name));
        return [&](std::string_view bytes) {
          parts.back() += bytes;
          return Status();
        };
      });
  for (size_t at = 0; at < form.size(); at += piece) WEIR_TRY(parser.take(form.substr(at, piece)));
  WEIR_TRY(parser.finish());
  return parts;
}

std::string form_with(const std::string& parameters, const std::string& content = "") {
  return fmt("--b\r\nContent-Disposition: form-data; {}\r\n\r\n{}\r\n--b--\r\n", parameters,
             content);
}

TEST(Multipart, GivesTheSamePartsWhereverItIsCut) {
  const std::string form =
      "preamble\r\n--b\r\ncontent-disposition: form-data; name=empty\r\n\r\n"
      "\r\n--b \r\nContent-Type: text/csv\r\nContent-Disposition: form-data; name=\"file\"; "
      "filename=\"a\"\r\n\r\n"
      "\r\n\r\n--\r\n-b--b\n--b\r\n\r\n--b--\r\nepilogue";
  for (size_t piece = 1; piece <= form.size(); ++piece) {
    EXPECT_THAT(must(parts_of(form, piece)),
                ::testing::ElementsAre("empty||", "file|a|\r\n\r\n--\r\n-b--b\n--b\r\n"))
        << piece;
  }
}

TEST(Multipart, AFormThatEndsEarlyIsNeverWhole) {
  const std::string form = form_with("name=a", "id\n1\n");
  for (size_t size = 0; size < form.size() - 2; ++size)
    EXPECT_TRUE(fails_with(parts_of(form.substr(0, size)), ErrorKind::usage)) << size;
}

TEST(Multipart, AFilesNameKeepsItsFoldersAndIsDecodedOnce) {
  for (const auto& [parameters, name] :
       TextMap{{R"(name="f"; filename="day=1;2/a.csv")", "day=1;2/a.csv"},
               {R"(filename="a%2525%22.csv"; name="f")", "a%25\".csv"},
               {R"(name=f; filename="C:\x\100%")", R"(C:\x\100%)"},
               {"name=f; filename=a; filename*=UTF-8''%C3%A9", "é"}})
    EXPECT_EQ(must(parts_of(form_with(parameters))).at(0), fmt("f|{}|", name));
}

TEST(Multipart, APartNeedsANameAndAWholeBoundary) {
  EXPECT_TRUE(fails_with(parts_of(form_with("filename=a")), ErrorKind::usage));
  EXPECT_TRUE(fails_with(parts_of("--bb" + form_with("name=a").substr(3)), ErrorKind::usage));
}

TEST(Multipart, BytesThatAreNoPartsContentAreBounded) {
  const std::string padding(300 << 10, 'x');
  for (const std::string& form :
       {padding, form_with("name=a") + padding, form_with("name=" + padding)})
    EXPECT_TRUE(fails_with(parts_of(form), ErrorKind::too_large));
}

TEST(Multipart, TheContentTypeNamesTheBoundary) {
  EXPECT_EQ(form_boundary("Multipart/Form-Data; charset=utf-8; Boundary=\"a b\""), "a b");
  EXPECT_EQ(form_boundary("multipart/form-data"), "");
  EXPECT_EQ(form_boundary("application/json; boundary=b"), std::nullopt);
}

}  // namespace
}  // namespace weir::http
