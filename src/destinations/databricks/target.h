#pragma once

#include <string>

#include "pipeline/target.h"

namespace weir::destinations {

/// The `database` block.
class DatabricksTarget final : public pipeline::Target {
 public:
  TableName name;
  std::string credentials_secret;
  std::string warehouse;  // Empty for the secret's.
  bool manage_table_manually = false;

  std::string block() const override { return "database"; }
  Json to_json(const pipeline::Writing& writing) const override;
  Traits traits() const override { return {.has_warehouse = true}; }
  std::string secret() const override { return credentials_secret; }
  pipeline::TableFacts table(const Settings&, const pipeline::Definition&) const override {
    return {.format = "delta", .catalog = {{name, credentials_secret}}, .warehouse = warehouse};
  }
  std::string place(const pipeline::Definition&) const override { return name.qualified(); }
  Status validate(const pipeline::Definition& definition) const override;
  Result<std::vector<std::string>> review(const pipeline::Context& context,
                                          const pipeline::Definition& definition) const override;
  Result<pipeline::Writing> with_flags(pipeline::Writing saved,
                                       const pipeline::Writing& flags) const override;
  bool keeps_table(const pipeline::Definition& current, const pipeline::Definition&) const override;
  bool widens(const ColumnType& from, const ColumnType& to) const override;
  Result<std::unique_ptr<pipeline::Destination>> open(
      const pipeline::Context& context, const pipeline::Definition& definition) const override;
  std::unique_ptr<pipeline::Source> direct_source() const override;
};

/// Requires a Databricks pipeline.
const DatabricksTarget& databricks_target(const pipeline::Definition& definition);

}  // namespace weir::destinations
