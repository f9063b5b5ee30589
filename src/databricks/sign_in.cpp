#include "databricks/sign_in.h"

#include <algorithm>
#include <mutex>

#include "base/text.h"
#include "databricks/errors.h"
#include "databricks/token_sources.h"
#include "net/sign_in.h"

namespace weir::databricks {
namespace {

class WorkspaceSignIn final : public net::Http {
 public:
  WorkspaceSignIn(std::shared_ptr<net::Http> http, WorkspaceAccess access)
      : http_(std::move(http)),
        access_(std::move(access)),
        may_discover_(access_.oauth->token_url == access_.base_url + "/oidc/v1/token"),
        may_narrow_(access_.oauth->scope == "all-apis"),
        current_(net::signed_in(http_, access_)) {}

  Result<net::Response> send(const net::Request& request,
                             const Cancellation& cancellation) override {
    std::unique_lock lock(mutex_);
    while (true) {
      const std::shared_ptr<net::Http> tried = current_;
      lock.unlock();
      auto response = tried->send(request, cancellation);
      // Only signing in fails in this way, so the request itself has not been carried out.
      if (response || response.error().kind != ErrorKind::denied) return response;
      lock.lock();
      if (tried != current_) continue;
      const std::vector<std::string> refused = unassigned_scopes(response.error().message);
      if (!(refused.empty() ? discover(cancellation) : narrow(refused))) {
        if (!refused.empty()) response.error().fix = scopes_fix();
        return response;
      }
      current_ = net::signed_in(http_, access_);
    }
  }

 private:
  /// Databricks refuses a request for more than the client has, and names what is too much.
  bool narrow(const std::vector<std::string>& refused) {
    if (!may_narrow_) return false;
    std::string& scope = access_.oauth->scope;
    std::vector<std::string> wanted = split(scope, ' ');
    if (scope == "all-apis") {
      wanted.assign(api_scopes.begin(), api_scopes.end());
    } else if (std::erase_if(wanted,
                             [&](const std::string& each) {
                               return std::ranges::contains(refused, each);
                             }) == 0 ||
               wanted.empty()) {
      return false;
    }
    scope = join(wanted, " ");
    return true;
  }

  bool discover(const Cancellation& cancellation) {
    if (!std::exchange(may_discover_, false)) return false;
    const std::string url = discover_endpoints(*http_, access_, cancellation).token;
    return std::exchange(access_.oauth->token_url, url) != url;
  }

  std::shared_ptr<net::Http> http_;
  std::mutex mutex_;
  WorkspaceAccess access_;
  bool may_discover_;
  bool may_narrow_;
  std::shared_ptr<net::Http> current_;
};

}  // namespace

std::shared_ptr<net::Http> signed_in(std::shared_ptr<net::Http> http, WorkspaceAccess access) {
  if (!access.sign_ins.empty()) return net::signed_in(http, access, token_source(http, access));
  if (!access.oauth) return net::signed_in(std::move(http), std::move(access));
  return std::make_shared<WorkspaceSignIn>(std::move(http), std::move(access));
}

}  // namespace weir::databricks
