#include "discovery/find/ownership.h"

#include "base/unicode.h"
#include "discovery/browse/workspaces.h"
#include "pipeline/definition_store.h"
#include "pipeline/target.h"

namespace weir::discovery {

Result<Ownership> Ownership::read(const pipeline::Context& context, const Clearance& clearance) {
  Ownership all;
  all.tag_keys_ = pipeline_tag_keys(context.settings);
  for (auto& definition : WEIR_TRY(pipeline::DefinitionStore(context.database).all())) {
    if (!clearance.pipeline(definition)) continue;
    if (const auto table = definition.target->table(context.settings, definition);
        table.catalog && !table.files) {
      const TableName& name = table.catalog->name;
      all.by_table_.emplace(unicode_lower(name.qualified()), all.pipelines_.size());
      all.tables_.push_back(
          {unicode_lower(name.catalog), unicode_lower(name.schema), unicode_lower(name.table)});
    }
    all.by_name_.emplace(unicode_lower(definition.name), all.pipelines_.size());
    all.pipelines_.push_back(std::move(definition));
  }
  return all;
}

std::vector<const pipeline::Definition*> Ownership::owners(const TableName& table,
                                                           const TextMap& tags) const {
  std::vector<const pipeline::Definition*> owners;
  if (pipelines_.empty()) return owners;
  for (auto [at, end] = by_table_.equal_range(unicode_lower(table.qualified())); at != end; ++at)
    owners.push_back(&pipelines_[at->second]);
  for (const std::string& key : tag_keys_) {
    if (!tags.contains(key)) continue;
    if (const auto named = by_name_.find(unicode_lower(tags.at(key))); named != by_name_.end())
      owners.push_back(&pipelines_[named->second]);
  }
  return owners;
}

}  // namespace weir::discovery
