#include "testing/files.h"

#include <unistd.h>

#include "base/text.h"
#include "testing/matchers.h"

namespace weir {

TestFolder::TestFolder()
    : scratch_(must(Scratch::create(fmt("{}weir-tests-{}", ::testing::TempDir(), ::getuid())))) {}

std::string TestFolder::write(const std::string& name, std::string_view bytes) const {
  const std::string file = fmt("{}/{}", path(), name);
  must(make_folders(parent_folder(file)));
  must(write_atomically(file, bytes, /*replace=*/true));
  return file;
}

std::optional<std::string> public_test_data() { return environment_variable("WEIR_TEST_DATA"); }

}  // namespace weir
