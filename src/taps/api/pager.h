#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "taps/api/api_client.h"

namespace weir::taps {

/// Decides which request asks for each page of one list. Pure.
class Pager {
 public:
  /// `resource` has its placeholders filled, and must outlive this. `since` is the value for its
  /// cursor's parameter, or null.
  Pager(const Resource& resource, const Json& since);

  /// Nothing once the last page has been read.
  const std::optional<ApiRequest>& next() const { return next_; }

  /// Takes the answer to `next`, and returns its records, which last until the next call. Fails
  /// where the pages would go round in a loop.
  Result<std::span<const Json>> read(const ApiAnswer& answer);

  /// Whether a 404 for `next` only says that the pages have ended.
  bool may_be_past_end() const;

 private:
  ApiRequest request_with(const Json& position) const;
  Result<std::span<const Json>> find_records() const;
  Result<std::optional<ApiRequest>> following(const ApiAnswer& answer, int64_t count);

  const Resource& resource_;
  Json parameters_ = Json::object();  // Of the cursor and the page's size.
  std::optional<ApiRequest> next_;
  Json page_;
  int64_t pages_ = 0;
  int64_t records_ = 0;
  std::set<std::string> seen_;  // Digests of the requests so far, and of their records.
};

/// The target of a `Link` header's `rel="next"`; empty for none.
std::string next_link(std::string_view header);

}  // namespace weir::taps
