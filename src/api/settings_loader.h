#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/result.h"
#include "model/settings.h"

namespace weir::api {

using Environment = std::function<std::optional<std::string>(const std::string& name)>;

/// Each setting from its `WEIR_` variable, its `DATRIS_` twin, `config.yaml` in the home, or its
/// default, in that order. `home` is the flag, which beats `WEIR_HOME`.
Result<Settings> load_settings(const std::optional<std::string>& home,
                               const Environment& environment);

}  // namespace weir::api
