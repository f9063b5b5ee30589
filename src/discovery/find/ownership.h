#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "access/grants.h"
#include "model/table_name.h"
#include "pipeline/context.h"
#include "pipeline/definition.h"

namespace weir::discovery {

/// What the asker may see. Nothing else takes part in a search.
struct Clearance {
  std::function<bool(const pipeline::Definition&)> pipeline;
  std::function<bool(const std::string&)> secret;
  const access::Grants& grants;  // For taps and lineage.
};

/// The pipelines that the asker may see, and the tables that they own.
class Ownership {
 public:
  static Result<Ownership> read(const pipeline::Context& context, const Clearance& clearance);

  const std::vector<pipeline::Definition>& pipelines() const { return pipelines_; }
  const std::vector<std::string>& tag_keys() const { return tag_keys_; }
  /// Those that pipelines load into, in lower case.
  const std::vector<TableName>& tables() const { return tables_; }

  /// The pipelines that load into the table, and then the one that its tag names.
  std::vector<const pipeline::Definition*> owners(const TableName& table,
                                                  const TextMap& tags) const;

 private:
  std::vector<pipeline::Definition> pipelines_;
  std::vector<std::string> tag_keys_;
  std::vector<TableName> tables_;
  std::multimap<std::string, size_t> by_table_;
  std::map<std::string, size_t> by_name_;
};

}  // namespace weir::discovery
