# Threads come first: found later, -pthread would change every command on the second configure.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

find_package(Arrow REQUIRED)
find_package(Parquet REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(expat CONFIG REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PostgreSQL REQUIRED)
find_package(re2 REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(utf8proc REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

# glibc has iconv too, but a GNU libiconv header on the include path needs its own library.
find_library(ICONV_LIBRARY iconv)
if(ICONV_LIBRARY)
  set(Iconv_IS_BUILT_IN OFF)
endif()
find_package(Iconv REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(Sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(XxHash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)

# DuckDB is called through its ADBC entry point, so only the library and adbc.h are needed.
find_library(DUCKDB_LIBRARY duckdb REQUIRED)
find_path(ADBC_INCLUDE_DIR arrow-adbc/adbc.h REQUIRED)
add_library(DuckDB::adbc SHARED IMPORTED)
set_target_properties(DuckDB::adbc PROPERTIES
  IMPORTED_LOCATION ${DUCKDB_LIBRARY}
  INTERFACE_INCLUDE_DIRECTORIES ${ADBC_INCLUDE_DIR})

if(WEIR_BUILD_TESTS)
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
endif()
