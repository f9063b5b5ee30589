#pragma once

#include <functional>
#include <memory>
#include <string>

#include "access/audit.h"
#include "access/context.h"
#include "access/secrets.h"
#include "model/settings.h"
#include "pipeline/definition.h"
#include "pipeline/destination.h"
#include "state/lease.h"

namespace weir::pipeline {

using access::Observer;

struct Context : access::Context {
  using OpenDestination = Result<std::unique_ptr<Destination>> (*)(const Context&,
                                                                   const Definition&);
  /// The partitions that a run which has just landed wrote to, as keys that mean the same in each
  /// of a table's runs. Nothing where the table has none, or the run replaced them all.
  using ListPartitions = Result<std::optional<std::vector<std::string>>> (*)(const Context&,
                                                                             const Definition&,
                                                                             const Run&);

  OpenDestination open_destination;
  ListPartitions list_partitions;
  Result<std::unique_ptr<Destination>> destination(const Definition& definition) const {
    return open_destination(*this, definition);
  }

  /// Waits for the pipeline's lease; `try_lease` gives null instead.
  Result<std::unique_ptr<state::Lease>> lease(const std::string& pipeline) const;
  Result<std::unique_ptr<state::Lease>> try_lease(const std::string& pipeline) const;

  /// The same, with other patience. Both must outlive the result.
  Context with(const Settings& other_settings, const Cancellation& other_cancellation) const;
};

}  // namespace weir::pipeline
