#include "mcp/revisions.h"

#include <algorithm>
#include <array>

#include "base/digest.h"
#include "base/text.h"
#include "base/wording.h"

namespace weir::mcp {
namespace {

constexpr std::string_view per_request_revision = "2026-07-28";
constexpr std::array<std::string_view, 4> handshake_revisions = {"2025-11-25", "2025-06-18",
                                                                 "2025-03-26", "2024-11-05"};
constexpr const char* version_key = "io.modelcontextprotocol/protocolVersion";
constexpr const char* capabilities_key = "io.modelcontextprotocol/clientCapabilities";
constexpr const char* version_header = "MCP-Protocol-Version";

std::optional<std::string> header_value(const TextMap* headers, const char* name) {
  if (headers == nullptr) return std::nullopt;
  const auto found = headers->find(ascii_lower(name));
  if (found == headers->end()) return std::nullopt;
  const std::string& value = found->second;
  constexpr std::string_view start = "=?base64?";
  if (!value.starts_with(start) || !value.ends_with("?=")) return value;
  return from_base64(value.substr(start.size(), value.size() - start.size() - 2)).value_or(value);
}

std::optional<Outcome> refuse_revision(const std::string& revision) {
  if (revision == per_request_revision || std::ranges::contains(handshake_revisions, revision))
    return std::nullopt;
  Outcome refusal = rpc_error(unsupported_version,
                              fmt("Weir does not speak the revision {}", in_quotes(revision)), 400);
  refusal.members["error"]["data"] = {{"supported", supported_revisions()},
                                      {"requested", revision}};
  return refusal;
}

/// A gateway may route or authorise by the headers, so they must say what the body does.
std::optional<Outcome> refuse_mismatch(const TextMap* headers, const char* name,
                                       const Json& in_body) {
  const auto value = header_value(headers, name);
  if (headers == nullptr || (value && in_body == *value)) return std::nullopt;
  return rpc_error(header_mismatch, fmt("the header {} must be {}", name, to_text(in_body)), 400);
}

}  // namespace

Json supported_revisions() {
  Json revisions = Json::array({per_request_revision});
  for (const std::string_view revision : handshake_revisions) revisions.push_back(revision);
  return revisions;
}

std::string negotiated_revision(const Json& asked) {
  const std::string revision = asked.is_string() ? asked.get<std::string>() : "";
  return std::ranges::contains(handshake_revisions, revision)
             ? revision
             : std::string(handshake_revisions.front());
}

std::optional<Outcome> refuse_version_header(const TextMap* headers) {
  return header_value(headers, version_header).and_then(refuse_revision);
}

bool takes_batches(const TextMap* headers) {
  return header_value(headers, version_header).value_or("") < "2025-06-18";
}

std::expected<Negotiation, Outcome> negotiation_of(const std::string& method, const Json& params,
                                                   const TextMap* headers) {
  Json meta = params.value("_meta", Json());
  if (!meta.is_object()) meta = Json::object();
  const Json revision = meta.value(version_key, Json());
  const bool must_name_it =
      method == "server/discover" || header_value(headers, version_header) == per_request_revision;
  if (method == "initialize" || (revision.is_null() && !must_name_it))
    return Negotiation::handshake;
  if (revision.is_string()) {
    auto refusal = refuse_mismatch(headers, version_header, revision).or_else([&] {
      return refuse_revision(revision.get<std::string>());
    });
    if (refusal) return std::unexpected(*std::move(refusal));
    if (revision != per_request_revision && !must_name_it) return Negotiation::handshake;
  }
  if (!revision.is_string() || !meta.value(capabilities_key, Json()).is_object()) {
    return std::unexpected(rpc_error(
        invalid_params, fmt("params._meta needs {} and {}", version_key, capabilities_key), 400));
  }
  auto refusal = refuse_mismatch(headers, "Mcp-Method", method);
  if (!refusal && method == "tools/call")
    refusal = refuse_mismatch(headers, "Mcp-Name", params.value("name", Json()));
  if (refusal) return std::unexpected(*std::move(refusal));
  return Negotiation::per_request;
}

}  // namespace weir::mcp
