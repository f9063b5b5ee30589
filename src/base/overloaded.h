#pragma once

namespace weir {

/// Joins lambdas into one visitor for `std::visit`.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace weir
