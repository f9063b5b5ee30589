#pragma once

#include <memory>
#include <optional>
#include <string>

#include "iceberg/catalog/catalog.h"
#include "iceberg/catalog/rest_json.h"
#include "net/http.h"

namespace weir::iceberg {

/// One table in an Iceberg REST catalog.
struct RestAddress {
  std::string url;  // What comes before `/v1`.
  std::string warehouse;
  /// The server's own prefix wins over `prefix`, and that over the server's default and
  /// `usual_prefix`.
  std::optional<std::string> prefix;
  std::string usual_prefix;
  std::vector<std::string> name_space;
  std::string table;
};

/// Has no way to drop, replace or rename a table.
class RestCatalog final : public Catalog {
 public:
  /// `http` adds credentials and retries what is safe to retry.
  RestCatalog(std::shared_ptr<net::Http> http, RestAddress address,
              const Cancellation& cancellation)
      : http_(std::move(http)), address_(std::move(address)), cancellation_(cancellation) {}

  Result<std::optional<Table>> load() override;
  CommitOutcome commit(const Table& base, const TableChange& change) override;

  /// The table that comes back has the ids and location that count. Rejected with `conflict` where
  /// the name is taken.
  CommitOutcome create(const NewTable& table);

  /// Points the catalog at an existing table's metadata file. Rejected with `unsupported` where the
  /// catalog has no such call.
  CommitOutcome register_table(const std::string& metadata_location);

  /// How to reach the table's files, with fresh credentials where the catalog vends them.
  Result<TextMap> storage_properties();

 private:
  Result<std::string> namespace_url();
  Result<std::string> table_url();
  CommitOutcome post(std::string_view action, const Result<std::string>& url, std::string body);
  Error refusal(std::string_view action, const net::Response& response) const;

  std::shared_ptr<net::Http> http_;
  RestAddress address_;
  const Cancellation& cancellation_;
  std::string namespace_url_;
};

}  // namespace weir::iceberg
