#pragma once

#include <optional>

#include "destinations/objectstore/observation.h"

namespace weir::destinations {

/// What Iceberg tables and plain files have in common: a prefix, its record, and removing what is
/// there. A pipeline may change from one to the other, so each looks out for both.
class StoreDestination : public pipeline::Destination {
 public:
  explicit StoreDestination(TableSite site)
      : Destination(site.context, site.definition), site_(std::move(site)) {}

  Result<std::vector<std::string>> describe(const Columns& columns,
                                            const pipeline::RunFacts& facts) final;
  Result<pipeline::Erased> erase(bool keeps_pipeline) final;
  Result<std::string> memento() final;
  Status restore(pipeline::TrashEntry& entry) final;
  Status recall(const pipeline::TrashEntry& entry) final;
  Status purge(const pipeline::TrashEntry& entry) final;
  Status retire() final;
  void diagnose(pipeline::Examination& exam) final;
  Result<pipeline::CatalogStatus> catalog_status() final;

 protected:
  TableSite& site() { return site_; }

  /// Looks once, and then gives the same answer, even a failure: asking again would wait out the
  /// retries a second time.
  Result<Observation*> observation();
  /// Null unless `observation` has succeeded.
  const Observation* seen() const { return seen_ && *seen_ ? &**seen_ : nullptr; }
  void set_observation(std::optional<Result<Observation>> seen) { seen_ = std::move(seen); }

  virtual bool has_data(const Observation& seen) const = 0;
  /// The steps of a write that follow the clearing of the prefix.
  virtual Result<std::vector<std::string>> describe_write(const Observation& seen,
                                                          const Columns& columns) = 0;
  /// "append the rows", for a step.
  std::string action() const;

  /// Whether the mode leaves a table that has data alone. Fails where it forbids one.
  Result<bool> is_ignored(const Observation& seen, pipeline::Journal* journal) const;

 private:
  TableSite site_;
  std::optional<Result<Observation>> seen_;
};

}  // namespace weir::destinations
