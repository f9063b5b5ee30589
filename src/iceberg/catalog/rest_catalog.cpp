#include "iceberg/catalog/rest_catalog.h"

#include "base/text.h"
#include "iceberg/catalog/rest_json.h"
#include "net/url.h"

namespace weir::iceberg {
namespace {

/// Whether a refusal is one for which the specification has 409. Unity Catalog answers 400 to a
/// name that is taken and, with its code 2010, to a commit that was overtaken. So do catalogs built
/// on Iceberg 1.10 or older where a commit to another branch took the sequence number.
bool is_conflict(const net::Response& response) {
  return error_type(response.body).ends_with("ALREADY_EXISTS") ||
         (response.status == 400 && (response.body.contains("ErrorCode: 2010") ||
                                     response.body.contains("older than last sequence number")));
}

bool wants_aws_signature(const net::Response& response) {
  const auto type = response.headers.find("x-amzn-errortype");
  return type != response.headers.end() &&
         (type->second.starts_with("MissingAuthenticationToken") ||
          type->second.starts_with("IncompleteSignature"));
}

}  // namespace

Result<std::string> RestCatalog::namespace_url() {
  if (!namespace_url_.empty()) return namespace_url_;
  const std::string_view root = without_trailing(address_.url, '/');
  const std::string query = address_.warehouse.empty()
                                ? ""
                                : "?" + net::encode_query({{"warehouse", address_.warehouse}});
  const net::Response response =
      WEIR_TRY(http_->send({.url = fmt("{}/v1/config{}", root, query)}, cancellation_));
  if (!response.ok()) {
    Error error = refusal("read its configuration for", response);
    if (error.kind != ErrorKind::denied && error.kind != ErrorKind::unavailable) {
      error = {ErrorKind::invalid, error.message,
               "Check the catalog's name, and the secret's host and icebergRestPath."};
    }
    return fail(error);
  }
  const auto parsed = JsonReader::parse(response.body);
  if (!parsed) {
    return fail(
        parsed.error().kind,
        fmt("{} does not answer as an Iceberg catalog: its configuration is not JSON", root),
        "Check the secret's host and icebergRestPath, and any proxy on the way.");
  }
  const JsonReader& config = *parsed;
  const auto setting = [&](const char* key, const std::optional<std::string>& own,
                           const std::string& usual) {
    return config["overrides"][key].text_or(own.value_or(config["defaults"][key].text_or(usual)));
  };
  // Both come ready for a URL: Unity Catalog's prefix holds a slash that must stay one.
  const std::string prefix = setting("prefix", address_.prefix, address_.usual_prefix);
  const std::string separator = setting("namespace-separator", std::nullopt, "%1F");
  std::vector<std::string> levels;
  levels.reserve(address_.name_space.size());
  for (const std::string& level : address_.name_space) levels.push_back(percent_encode(level));
  namespace_url_ = fmt("{}/v1/{}{}namespaces/{}", root, prefix, prefix.empty() ? "" : "/",
                       join(levels, separator));
  return namespace_url_;
}

Result<std::string> RestCatalog::table_url() {
  return fmt("{}/tables/{}", WEIR_TRY(namespace_url()), percent_encode(address_.table));
}

Result<std::optional<Table>> RestCatalog::load() {
  const net::Response response =
      WEIR_TRY(http_->send({.url = WEIR_TRY(table_url())}, cancellation_));
  if (response.status == 404) return std::nullopt;
  if (!response.ok()) return fail(refusal("load", response));
  return WEIR_TRY(within("the catalog's answer", parse_table_response(response.body)));
}

CommitOutcome RestCatalog::create(const NewTable& table) {
  return post("create",
              namespace_url().transform([](const std::string& url) { return url + "/tables"; }),
              create_table_request(address_.table, table));
}

CommitOutcome RestCatalog::register_table(const std::string& metadata_location) {
  CommitOutcome outcome =
      post("register",
           namespace_url().transform([](const std::string& url) { return url + "/register"; }),
           register_table_request(address_.table, metadata_location));
  // A 404 means either that the call is unknown or that the namespace is.
  if (auto* rejected = std::get_if<Rejected>(&outcome);
      rejected != nullptr && rejected->reason.kind == ErrorKind::not_found) {
    const auto name_space = namespace_url().and_then(
        [&](const std::string& url) { return http_->send({.url = url}, cancellation_); });
    if (name_space && name_space->ok())
      rejected->reason = {ErrorKind::unsupported, rejected->reason.message};
  }
  return outcome;
}

Result<TextMap> RestCatalog::storage_properties() {
  const net::Response response =
      WEIR_TRY(http_->send({.url = WEIR_TRY(table_url()),
                            .headers = {{"X-Iceberg-Access-Delegation", "vended-credentials"}}},
                           cancellation_));
  if (!response.ok()) return fail(refusal("load", response));
  return within("the catalog's answer", parse_storage_properties(response.body));
}

CommitOutcome RestCatalog::commit(const Table&, const TableChange& change) {
  return post("commit to", table_url(),
              commit_table_request(address_.name_space, address_.table, change));
}

CommitOutcome RestCatalog::post(std::string_view action, const Result<std::string>& url,
                                std::string body) {
  if (!url) return Rejected{url.error()};
  // Once begun, a commit is seen through, so that Ctrl-C does not leave its outcome open.
  const auto response = http_->send({.method = "POST",
                                     .url = *url,
                                     .headers = {{"Content-Type", "application/json"}},
                                     .body = std::move(body),
                                     .repeatable = false},
                                    Cancellation::never());
  if (!response && response.error().kind == ErrorKind::outcome_unknown)
    return Unknown{response.error()};
  if (!response) return Rejected{response.error()};
  const bool is_uncertain = response->status >= 500 && response->status != 501;
  if (is_uncertain || response->status == 408) return Unknown{refusal(action, *response)};
  if (!response->ok()) return Rejected{refusal(action, *response)};

  auto table = within("the catalog's answer", parse_table_response(response->body));
  if (!table) return Unknown{table.error()};
  return Committed{*std::move(table)};
}

Error RestCatalog::refusal(std::string_view action, const net::Response& response) const {
  const std::string name_space = join(address_.name_space, ".");
  std::string message =
      fmt("the catalog at {} could not {} {}.{}: HTTP {} {}", address_.url, action, name_space,
          address_.table, response.status, error_message(response.body));
  if (wants_aws_signature(response)) {
    return {ErrorKind::denied, message,
            "This catalog takes only requests signed with AWS SigV4. Give its secret the field "
            "signingName, such as glue or s3tables."};
  }
  switch (is_conflict(response) ? 409 : response.status) {
    case 405:
    case 406:
    case 501: return {ErrorKind::unsupported, message};
    case 401:
    case 403:
    case 419:
      return {ErrorKind::denied, message, "Check the secret's credentials and their grants."};
    case 404:
      return {ErrorKind::not_found, message,
              fmt("Check that the schema {} exists: Weir does not create it.", name_space)};
    case 409: return {ErrorKind::conflict, message};
    case 429: return {ErrorKind::unavailable, message, "Try again later."};
    default:
      if (response.status < 500) return {ErrorKind::invalid, message};
      return {ErrorKind::unavailable, message,
              fmt("Check that the catalog is healthy, and that the schema {} exists.", name_space)};
  }
}

}  // namespace weir::iceberg
