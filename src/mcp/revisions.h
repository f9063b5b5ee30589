#pragma once

#include <expected>
#include <optional>
#include <string>

#include "base/json.h"
#include "base/json_reader.h"

// The protocol's revisions. Up to 2025-11-25 a client agrees on one in `initialize`; since then
// each request names its own. `headers` are null on standard input.
namespace weir::mcp {

enum RpcCode {
  parse_error = -32700,
  invalid_request = -32600,
  unknown_method = -32601,
  invalid_params = -32602,
  internal_error = -32603,
  header_mismatch = -32020,
  unsupported_version = -32022
};

/// A response without its envelope, and the status that it has over HTTP.
struct Outcome {
  Json members;
  int status = 200;
};

inline Outcome rpc_result(const Json& result) { return {Json{{"result", result}}}; }

inline Outcome rpc_error(RpcCode code, const std::string& message, int status = 200) {
  return {Json{{"error", {{"code", code}, {"message", message}}}}, status};
}

enum class Negotiation { handshake, per_request };

/// Newest first.
Json supported_revisions();

/// What `initialize` answers to a client that asks for this one.
std::string negotiated_revision(const Json& asked);

/// The refusal of a version header that names no supported revision.
std::optional<Outcome> refuse_version_header(const TextMap* headers);

/// 2025-06-18 removed batches, and is the first to name itself in a header.
bool takes_batches(const TextMap* headers);

/// How the request agrees on a revision, or the refusal of one that breaks its revision's rules.
std::expected<Negotiation, Outcome> negotiation_of(const std::string& method, const Json& params,
                                                   const TextMap* headers);

}  // namespace weir::mcp
