#include "http/serve.h"

#include <sys/resource.h>

#include "access/key_rotation.h"
#include "access/keys.h"
#include "api/workers/notifications.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "http/server.h"

namespace weir::http {
namespace {

/// Each connection can hold a socket, an upload and a lock, which the usual 1,024 would not cover.
void raise_file_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max<rlim_t>(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 65'536));
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

Status serve(const api::Install& install, McpHandler mcp, const Cancellation& stopping) {
  const api::ServerSettings& settings = install.server();
  const Address address = WEIR_TRY(parse_address(settings.listen));
  const bool needs_key = WEIR_TRY(access::Keys(install.database()).are_required());
  if (!needs_key && !is_loopback(address.host)) {
    return fail(ErrorKind::denied,
                fmt("with no API key, anyone who can reach {} could do anything", address.host),
                "Make one first: weir key create admin --capability '*:*'");
  }
  WEIR_TRY(access::check_master_key(install.database(), install.settings()));
  raise_file_limit();
  api::Service service(install);
  const Site site(service, mcp, is_loopback(address.host), stopping);
  const auto server = WEIR_TRY(Server::open(address, settings, site));
  WEIR_TRY(
      api::Notifications(install.database()).set_targets(api::targets_of(settings.webhook_urls)));
  service.start_workers(api::Duties::all);
  const std::jthread listening([&] { server->run(); });
  const std::string host = address.host.contains(':') ? fmt("[{}]", address.host) : address.host;
  log_event("listening", {{"url", fmt("{}://{}:{}", settings.tls_key.empty() ? "http" : "https",
                                      host, server->port())},
                          {"version", version()},
                          {"keyRequired", needs_key}});

  while (stopping.sleep(60'000)) {
  }
  log_event("stopping", {{"graceSeconds", settings.shutdown_seconds}});
  service.begin_shutdown();
  server->stop();
  return {};
}

}  // namespace weir::http
