#pragma once

#include <memory>
#include <string>

#include "pipeline/context.h"

namespace weir::api {

/// One install of Weir, opened: its settings and its migrated state.
class Install {
 public:
  /// Creates the home on first use.
  static Result<std::unique_ptr<Install>> open(Settings settings);

  /// The arguments must outlive the result.
  pipeline::Context context(access::Actor actor, const Cancellation& cancellation,
                            pipeline::Observer& observer) const;

 private:
  Settings settings_;
  std::unique_ptr<state::Database> database_;
  std::string id_;
};

}  // namespace weir::api
