#pragma once

#include <memory>

#include "api/server_settings.h"
#include "http/address.h"
#include "http/message.h"

namespace weir::http {

/// What a server asks about each request. It is called from several threads at once.
class Responder {
 public:
  virtual ~Responder() = default;

  /// False for a request that is answered at once, and so need not wait for a handler thread.
  virtual bool may_block(const Request& request) const = 0;
  /// The request outlives the answer.
  virtual Result<Answer> begin(const Request& request) const = 0;
  /// The response to send. Is called once for each request, also where its body broke off.
  virtual Response end(const Request& request, Result<Response> outcome) const = 0;
};

/// Speaks HTTP/1.1, with TLS if the settings have a certificate. Waiting for a client takes no
/// thread, and at most 64 requests are being handled at once. A client that stays silent, or sends
/// or reads less than a kilobyte a second, is dropped.
class Server {
 public:
  /// Takes the port. Connections wait from now on, and are served once `run` is called.
  static Result<std::unique_ptr<Server>> open(const Address& address,
                                              const api::ServerSettings& settings,
                                              const Responder& responder);
  virtual ~Server() = default;

  virtual int port() const = 0;
  /// Returns after `stop`, once the requests under way have been answered.
  virtual void run() = 0;
  /// May be called from any thread, also before `run`.
  virtual void stop() = 0;
};

}  // namespace weir::http
