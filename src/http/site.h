#pragma once

#include "api/mcp_message.h"
#include "api/workers/service.h"
#include "http/assets.h"
#include "http/server.h"

namespace weir::http {

using McpHandler = api::McpAnswer (*)(api::Service&, const api::Identity&, const api::McpMessage&);

/// Everything that the server answers, and who may ask for it.
class Site final : public Responder {
 public:
  Site(api::Service& service, McpHandler mcp, bool listens_on_loopback,
       const Cancellation& stopping)
      : service_(service),
        mcp_(mcp),
        listens_on_loopback_(listens_on_loopback),
        stopping_(stopping) {}

  bool may_block(const Request& request) const override { return request.path != "/healthz"; }
  Result<Answer> begin(const Request& request) const override;
  Response end(const Request& request, Result<Response> outcome) const override;

 private:
  Response readiness() const;
  Result<Answer> answer_mcp(api::Identity identity, const Request& request) const;

  api::Service& service_;
  McpHandler mcp_;
  bool listens_on_loopback_;
  const Cancellation& stopping_;
  Assets assets_;
};

}  // namespace weir::http
