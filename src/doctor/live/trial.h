#pragma once

#include <string>
#include <vector>

#include "destinations/databricks/connection.h"
#include "pipeline/load.h"

namespace weir::doctor {

/// One round trip's pipeline and table. Everything that it makes in the workspace has the marker
/// of `context`, which is its own, in its name.
class Trial {
 public:
  /// `context` is that of an install that exists for this trial alone, and must outlive it.
  Trial(const pipeline::Context& context, pipeline::Definition definition,
        destinations::Connection connection)
      : context_(context), definition_(std::move(definition)), connection_(std::move(connection)) {}

  const pipeline::Context& context() const { return context_; }
  const pipeline::Definition& definition() const { return definition_; }
  const destinations::Connection& connection() const { return connection_; }
  const TableName& table() const { return destinations::databricks_target(definition_).name; }

  /// Loads CSV text as `weir load` does. What Unity Catalog refused is kept for `catalog_warnings`.
  Result<pipeline::Run> load(const std::string& csv, const pipeline::LoadOptions& options = {});
  const std::vector<std::string>& catalog_warnings() const { return catalog_warnings_; }

  /// Fails unless exactly `count` of the table's rows meet the condition.
  Status expect_rows(int64_t count, const databricks::Sql& condition) const;

 private:
  const pipeline::Context& context_;
  pipeline::Definition definition_;
  destinations::Connection connection_;
  std::vector<std::string> catalog_warnings_;  // Of the latest load.
};

/// The workspace did otherwise than Weir expects.
std::unexpected<Error> differs(std::string observation);

/// Something that Weir relies on, and the way to try it. Each may build on those before it.
struct Expectation {
  const char* step;
  const char* claim;
  Status (*attempt)(Trial&);
};

/// Creates the table, without which the others cannot be tried.
Expectation first_load();
std::vector<Expectation> load_expectations();
std::vector<Expectation> catalog_expectations();

}  // namespace weir::doctor
