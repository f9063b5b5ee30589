# One library per folder, each using only those above it. docs/architecture.md has the rows.
weir_library(base LINKS
  nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp utf8proc::utf8proc Iconv::Iconv
  PkgConfig::Sodium PkgConfig::XxHash)
weir_library(model USES base LINKS Arrow::arrow_shared)

weir_library(net USES model LINKS CURL::libcurl)
weir_library(state USES base LINKS SQLite3::SQLite3 PostgreSQL::PostgreSQL)
weir_library(formats USES model LINKS Parquet::parquet_shared)
weir_library(sql USES model LINKS DuckDB::adbc)

weir_library(storage USES net LINKS aws-cpp-sdk-s3 aws-cpp-sdk-core)
weir_library(access USES net state)
weir_library(databricks USES net)

weir_library(iceberg USES storage formats LINKS ZLIB::ZLIB)
weir_library(pipeline USES access formats)

weir_library(destinations USES pipeline iceberg databricks)

weir_library(query USES destinations sql)
weir_library(doctor USES destinations)

weir_library(api USES query doctor)

weir_library(cli USES api LINKS CLI11::CLI11)

add_executable(weir main.cpp)
target_link_libraries(weir PRIVATE weir_cli)

set_property(SOURCE net/http.cpp cli/command_line.cpp
  PROPERTY COMPILE_DEFINITIONS WEIR_VERSION="${PROJECT_VERSION}")

if(WEIR_BUILD_TESTS)
  add_library(weir_testing STATIC EXCLUDE_FROM_ALL testing/files.cpp testing/matchers.cpp)
  target_link_libraries(weir_testing PUBLIC weir_base GTest::gmock_main rapidcheck)
endif()
