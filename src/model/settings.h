#pragma once

#include <cstdint>
#include <string>

namespace weir {

/// How one install is set up. docs/settings.md describes each value.
struct Settings {
  std::string home;
  std::string database_url;  // Empty for SQLite in the home.
  std::string store;         // The built-in store's root, as a URI.
  std::string master_key;    // Base64; empty for the key file in the home.
  std::string temporary_folder;
  std::string marker = "weir";
  std::string environment = "oss";
  bool unity_catalog_sync = true;
  bool unity_catalog_default = false;
  int64_t retry_seconds = 60;
  int64_t lease_seconds = 30;
  int64_t statement_timeout_seconds = 3600;
  int64_t query_timeout_seconds = 90;
  int64_t query_memory_mb = 1024;
};

}  // namespace weir
