#pragma once

#include "http/assets.h"
#include "http/server.h"
#include "service/service.h"

namespace weir::http {

using McpHandler = service::McpAnswer (*)(service::Service&, const service::Identity&,
                                          const service::McpMessage&);

/// Everything that the server answers, and who may ask for it.
class Site final : public Responder {
 public:
  Site(service::Service& service, McpHandler mcp, bool listens_on_loopback,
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
  Result<Answer> answer_mcp(service::Identity identity, const Request& request) const;

  service::Service& service_;
  McpHandler mcp_;
  bool listens_on_loopback_;
  const Cancellation& stopping_;
  Assets assets_;
};

/// Serves the install and runs its background work until `stopping`, then shuts down in order.
Status serve(const api::Install& install, McpHandler mcp, const Cancellation& stopping);

}  // namespace weir::http
