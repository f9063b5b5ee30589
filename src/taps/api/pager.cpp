#include "taps/api/pager.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"
#include "base/wording.h"
#include "taps/api/exact_json.h"

namespace weir::taps {
namespace {

std::string page_digest(std::string_view text) {
  Fingerprint digest;
  digest.add(text);
  return digest.hex();
}

bool is_blank(const Json& value) {
  return value.is_null() || (value.is_string() && value.get_ref<const std::string&>().empty());
}

/// Null where the answer has nothing there that could lead on.
const Json* lead_at(const Json& page, const std::string& path) {
  const Json* value = value_at(page, path);
  return value == nullptr || is_blank(*value) || *value == false ? nullptr : value;
}

}  // namespace

Pager::Pager(const Resource& resource, const Json& since) : resource_(resource) {
  const Paging& paging = resource.paging;
  if (resource.cursor && !resource.cursor->param.empty() && !since.is_null())
    parameters_[resource.cursor->param] = since;
  if (paging.size) parameters_[paging.size_param] = *paging.size;
  const bool counts = paging.kind == Paging::Kind::offset || paging.kind == Paging::Kind::page;
  next_ = request_with(counts ? Json(paging.start) : Json());
}

ApiRequest Pager::request_with(const Json& position) const {
  Json parameters = parameters_;
  if (!position.is_null()) parameters[resource_.paging.param] = position;
  TextMap query = resource_.query;
  Json body = resource_.body.is_null() ? Json::object() : resource_.body;
  for (const auto& parameter : parameters.items()) {
    if (!resource_.has_params_in_body) {
      query[parameter.key()] = plain_text(parameter.value());
      continue;
    }
    Json* place = &body;
    for (const std::string& name : split(parameter.key(), '.')) {
      if (!place->is_object()) *place = Json::object();
      place = &(*place)[name];
    }
    *place = parameter.value();
  }
  return {with_query(resource_.url, query), resource_.method == "POST" ? exact_text(body) : ""};
}

Result<std::span<const Json>> Pager::read(const ApiAnswer& answer) {
  const std::string url = shown_url(answer.url);
  const ApiRequest asked = *std::exchange(next_, std::nullopt);
  if (answer.status == 204) return std::span<const Json>();
  page_ = WEIR_TRY(within("the answer from " + url, parse_exact(answer.body)));
  const auto records = WEIR_TRY(within("the answer from " + url, find_records()));
  ++pages_;
  records_ += std::ssize(records);
  next_ = WEIR_TRY(following(answer, std::ssize(records)));
  // A feed's last page is empty, and says where to ask again later.
  if (records.empty() && next_ && next_->url == asked.url && next_->body == asked.body)
    next_.reset();

  std::string content;
  for (const Json& record : records) content += exact_text(record);
  const bool repeats = !records.empty() && !seen_.insert(page_digest(content)).second;
  seen_.insert(page_digest(asked.url + asked.body));
  if (!repeats && !(next_ && seen_.contains(page_digest(next_->url + next_->body)))) return records;
  return fail(
      ErrorKind::bad_data,
      fmt("the paging of {} loops: page {} {}", url, pages_,
          repeats ? "has the records of an earlier one" : "leads back to an earlier one"),
      fmt("Nothing was loaded. Check {}.paging against the API's documentation.", resource_.path));
}

bool Pager::may_be_past_end() const {
  const Paging& paging = resource_.paging;
  return pages_ > 0 && paging.kind == Paging::Kind::page && paging.more.empty() &&
         paging.total.empty();
}

Result<std::span<const Json>> Pager::find_records() const {
  const Json* found = value_at(page_, resource_.records);
  if (found == nullptr || (resource_.records.empty() && !found->is_array())) {
    std::vector<std::string> lists;
    for (const auto& member : page_.items()) {
      if (member.value().is_array()) lists.push_back(in_quotes(member.key()));
    }
    return fail(ErrorKind::bad_data,
                found == nullptr ? "it has no " + in_quotes(resource_.records) : "it is not a list",
                fmt("Say where its rows are with {}.records{}{}.", resource_.path,
                    lists.empty() ? "" : ", such as ", listed(lists, "or")));
  }
  if (found->is_null()) return std::span<const Json>();
  const auto records = found->is_array()
                           ? std::span<const Json>(found->get_ref<const Json::array_t&>())
                           : std::span<const Json>(found, 1);
  if (std::ranges::all_of(records, [](const Json& one) { return one.is_object(); })) return records;
  return fail(ErrorKind::bad_data, "its records are not objects",
              fmt("Have {}.records name a list of objects.", resource_.path));
}

Result<std::optional<ApiRequest>> Pager::following(const ApiAnswer& answer, int64_t count) {
  using enum Paging::Kind;
  const Paging& paging = resource_.paging;
  const auto wrong = [&](const char* problem, const std::string& path, const char* field) {
    return fail(ErrorKind::bad_data,
                fmt("the answer from {} {} {}", shown_url(answer.url), problem, in_quotes(path)),
                fmt("Nothing was loaded. Check {}.paging.{}.", resource_.path, field));
  };
  if (!paging.more.empty()) {
    const Json* more = value_at(page_, paging.more);
    if (more == nullptr || !more->is_boolean())
      return wrong("has no true or false at", paging.more, "more");
    if (*more == false) return std::nullopt;
  }
  if (!paging.total.empty()) {
    const Json* found = value_at(page_, paging.total);
    const auto total = found != nullptr ? parse_integer(plain_text(*found)) : std::nullopt;
    if (!total) return wrong("has no count at", paging.total, "total");
    if (records_ >= *total) return std::nullopt;
  }
  if (paging.kind == offset || paging.kind == page) {
    // A short page is no end, since a server may give fewer than it was asked for.
    if (count == 0) return std::nullopt;
    return request_with(paging.start + (paging.kind == page ? pages_ : records_));
  }
  Json lead;
  if (paging.kind == link && answer.headers.contains("link"))
    lead = next_link(answer.headers.at("link"));
  if (const Json* found = paging.next.empty() ? nullptr : lead_at(page_, paging.next))
    lead = *found;
  if (is_blank(lead)) {
    if (paging.more.empty()) return std::nullopt;
    return wrong("leads to no next page, although it is true at", paging.more, "next");
  }
  if (paging.kind == token) return request_with(lead);
  return ApiRequest{WEIR_TRY(resolve_url(answer.url, plain_text(lead))), request_with({}).body};
}

std::string next_link(std::string_view header) {
  static const RE2 link(R"re(<([^>]*)>((?:"[^"]*"|[^,"])*))re");
  static const RE2 relation(
      R"re((?i);\s*rel\s*=\s*(?:"(?:[^"]*\s)?next(?:\s[^"]*)?"|next\s*(?:;|$)))re");
  std::string target;
  std::string parameters;
  for (re2::StringPiece rest(header.data(), header.size());
       RE2::FindAndConsume(&rest, link, &target, &parameters);) {
    if (RE2::PartialMatch(parameters, relation)) return target;
  }
  return {};
}

}  // namespace weir::taps
