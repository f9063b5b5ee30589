#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "base/file.h"
#include "base/ids.h"
#include "base/text.h"
#include "state/database.h"
#include "testing/files.h"
#include "testing/matchers.h"

namespace weir::state {

/// Gives each test an empty database: a SQLite file, or a schema of its own on the server that
/// `WEIR_TEST_POSTGRES_URL` names. Instantiate a suite with
///
///     INSTANTIATE_TEST_SUITE_P(On, Suite, both_databases(), database_name);
///
/// A `SetUp` of your own calls this one first, and returns if `IsSkipped()`.
class DatabaseTest : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "postgres") {
      const auto url = environment_variable("WEIR_TEST_POSTGRES_URL");
      if (!url) GTEST_SKIP() << "WEIR_TEST_POSTGRES_URL names no PostgreSQL server";
      schema_ = "test_" + to_hex(random_bytes(8));
      url_ = fmt("{}{}options=-csearch_path%3D{}", *url, url->contains('?') ? '&' : '?', schema_);
    }
    database_ = open_again();
    if (!schema_.empty()) must(database_->execute("CREATE SCHEMA " + schema_));
  }

  void TearDown() override {
    if (database_ && !schema_.empty()) {
      must(database_->execute(fmt("DROP SCHEMA {} CASCADE", schema_)));
    }
  }

  /// Not yet migrated.
  Database& database() { return *database_; }
  TestFolder& folder() { return folder_; }

  /// The same database as another process would open it.
  std::unique_ptr<Database> open_again() const {
    return must(url_.empty() ? Database::open_sqlite(folder_.path() + "/state.db")
                             : Database::open_postgres(url_));
  }

 private:
  TestFolder folder_;
  std::string schema_;
  std::string url_;
  std::unique_ptr<Database> database_;
};

inline auto both_databases() {
  return ::testing::Values(std::string("sqlite"), std::string("postgres"));
}

inline std::string database_name(const ::testing::TestParamInfo<std::string>& info) {
  return info.param;
}

}  // namespace weir::state
