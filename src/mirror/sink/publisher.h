#pragma once

#include <map>
#include <set>
#include <string>

#include "mirror/sink/merge.h"
#include "mirror/sink/server.h"
#include "model/catalog_objects.h"

namespace weir::mirror {

/// Writes entities into one database service. Its const functions may run on several threads.
class Publisher {
 public:
  Publisher(const OpenMetadata& server, std::string service)
      : server_(server), service_(std::move(service)) {}

  /// The qualified name there of "c", "c.s" or "c.s.t".
  std::string name_of(const std::string& name) const;

  /// Creates whichever of these tags the server lacks.
  Status define_tags(const TextMap& tags);

  /// Gives `request` its owner, if the server knows a user or team of that name.
  Status add_owner(Json& request, const std::string& owner);

  /// Creates or updates `name`, keeping what is not among `ours`. A new entity takes over the edits
  /// of `earlier_name`, unless that is empty.
  Status publish(const std::string& name, const Json& request, const Marks& ours,
                 const std::string& earlier_name) const;

  /// `columns` are the edges between the two tables.
  Status publish_lineage(const CatalogObject& source, const CatalogObject& target,
                         const std::vector<CatalogEdge>& columns) const;

 private:
  Status define(const char* collection, const std::vector<std::string>& name);

  const OpenMetadata& server_;
  std::string service_;
  std::set<std::string> defined_;
  std::map<std::string, TextMap> owners_;  // Empty for one that is unknown there.
};

}  // namespace weir::mirror
