#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <thread>

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/ids.h"
#include "base/json.h"
#include "base/process/spawn.h"
#include "base/text.h"
#include "base/wording.h"
#include "databricks/token_sources.h"
#include "net/url.h"

// OAuth's authorisation code flow with PKCE, and the file that keeps its tokens.
namespace weir::databricks {
namespace {

using process::Descriptor;

/// Where the browser is sent back to: a port of loopback that Databricks allows its tools.
class Redirect {
 public:
  static Result<Redirect> listen() {
    for (uint16_t port = 8020; port <= 8040; ++port) {
      Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
      const int on = 1;
      ::setsockopt(socket.number(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
      const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
      if (::bind(socket.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) ==
              0 &&
          ::listen(socket.number(), 8) == 0)
        return Redirect(std::move(socket), port);
    }
    return fail(ErrorKind::denied, "cannot sign in: the ports 8020 to 8040 are all taken",
                "End the programs that listen on them.");
  }

  std::string url() const { return fmt("http://localhost:{}", port_); }

  /// The query of the request that comes back with `state`. Others are turned away.
  Result<TextMap> wait_for(const std::string& state, const Cancellation& cancellation) const {
    for (const int64_t deadline = steady_ms() + 300'000; steady_ms() < deadline;) {
      WEIR_TRY(cancellation.check());
      if (!is_readable(socket_, 100)) continue;
      const Descriptor client(::accept4(socket_.number(), nullptr, nullptr, SOCK_CLOEXEC));
      TextMap query = read_query(client);
      const bool is_ours = query["state"] == state;
      const std::string answer =
          fmt("HTTP/1.1 {}\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n{}\n",
              is_ours ? "200 OK" : "404 Not Found", is_ours ? "You can go back to Weir." : "");
      ::send(client.number(), answer.data(), answer.size(), MSG_NOSIGNAL);
      if (is_ours) return query;
    }
    return fail(ErrorKind::denied, "nobody signed in within 5 minutes", "Try again.");
  }

 private:
  Redirect(Descriptor socket, int port) : socket_(std::move(socket)), port_(port) {}

  static bool is_readable(const Descriptor& socket, int wait_ms) {
    pollfd watched{socket.number(), POLLIN, 0};
    return ::poll(&watched, 1, wait_ms) > 0;
  }

  static TextMap read_query(const Descriptor& client) {
    std::string head;
    std::array<char, 4096> piece{};
    while (!head.contains("\r\n\r\n") && head.size() < 65'536 && is_readable(client, 1000)) {
      const ssize_t size = ::read(client.number(), piece.data(), piece.size());
      if (size <= 0) break;
      head.append(piece.data(), static_cast<size_t>(size));
    }
    head.resize(std::min(head.find(" HTTP/"), head.size()));
    return net::decode_query(head.substr(head.find('?') + 1));
  }

  Descriptor socket_;
  int port_;
};

/// Starts it in a session of its own, so that it outlives Weir. Where that fails, the user still
/// has the printed address.
void open_browser(std::string url) {
  std::string program = environment_variable("BROWSER").value_or("xdg-open");
  const std::array<char*, 3> arguments = {program.data(), url.data(), nullptr};
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t session;
  posix_spawnattr_init(&session);
  posix_spawnattr_setflags(&session, POSIX_SPAWN_SETSID);
  pid_t child = 0;
  if (posix_spawnp(&child, program.c_str(), &streams, &session, arguments.data(), environ) == 0)
    std::thread([child] { ::waitpid(child, nullptr, 0); }).detach();
  posix_spawnattr_destroy(&session);
  posix_spawn_file_actions_destroy(&streams);
}

/// `client` holds the form's fields that name the application.
Result<net::Token> ask_in_browser(net::Http& http, const OAuthEndpoints& server, TextMap client,
                                  const std::string& scope, const Cancellation& cancellation) {
  if (::isatty(STDERR_FILENO) == 0 && !environment_variable("BROWSER")) {
    return fail(ErrorKind::denied, "signing in takes a browser, and nobody is there to use it",
                "Run `weir doctor` in a terminal on this machine, and sign in.");
  }
  const Redirect redirect = WEIR_TRY(Redirect::listen());
  const std::string state = net::to_base64_url(random_bytes(16));
  const std::string verifier = net::to_base64_url(random_bytes(32));
  const std::string url = server.authorization + "?" +
                          net::encode_query({{"response_type", "code"},
                                             {"client_id", client["client_id"]},
                                             {"redirect_uri", redirect.url()},
                                             {"scope", scope + " offline_access"},
                                             {"state", state},
                                             {"code_challenge", net::code_challenge(verifier)},
                                             {"code_challenge_method", "S256"}});
  std::fputs(fmt("Sign in to Databricks in your browser:\n{}\n", url).c_str(), stderr);
  open_browser(url);
  TextMap answer = WEIR_TRY(redirect.wait_for(state, cancellation));
  if (answer["code"].empty()) {
    return fail(ErrorKind::denied,
                fmt("cannot sign in: {}",
                    in_quotes(fmt("{} {}", answer["error"], answer["error_description"]))),
                "Sign in as a user of this workspace, and allow the request.");
  }
  client.insert({{"grant_type", "authorization_code"},
                 {"code", answer["code"]},
                 {"code_verifier", verifier},
                 {"redirect_uri", redirect.url()}});
  return net::TokenCall::of_form(server.token, client, "Try again.").send(http, cancellation);
}

}  // namespace

Result<net::Token> browser_token(net::Http& http, const WorkspaceAccess& access,
                                 const Cancellation& cancellation) {
  TextMap fields = access.fields;
  const std::string scope = fields["scope"].empty() ? "all-apis" : fields["scope"];
  const TextMap client = {
      {"client_id", fields["clientId"].empty() ? "databricks-cli" : fields["clientId"]},
      {"client_secret", fields["clientSecret"]}};
  const std::string folder = environment_variable("XDG_CONFIG_HOME")
                                 .value_or(environment_variable("HOME").value_or("") + "/.config") +
                             "/weir/logins";
  const std::string path =
      fmt("{}/{}.json", folder,
          sha256(join({access.base_url, fields["clientId"], scope, fields["configProfile"]}, " ")));
  WEIR_TRY(make_folders(folder, 0700));
  // A refresh token may serve only once, so processes take turns.
  const File lock = WEIR_TRY(File::open_or_create(path + ".lock"));
  while (!WEIR_TRY(lock.try_lock())) WEIR_TRY(cancellation.sleep(100));

  const auto saved = JsonReader::parse(read_file(path).value_or(""));
  net::Token earlier = saved ? net::token_of(*saved, "access_token") : net::Token();
  if (!earlier.value.empty() && earlier.life_seconds > 120) return earlier;

  const OAuthEndpoints server = discover_endpoints(http, access, cancellation);
  Result<net::Token> token = fail(ErrorKind::denied, "there is no earlier login");
  if (!earlier.refresh_token.empty()) {
    TextMap form = client;
    form.insert({{"grant_type", "refresh_token"}, {"refresh_token", earlier.refresh_token}});
    token = net::TokenCall::of_form(server.token, form, "").send(http, cancellation);
    if (token && token->refresh_token.empty()) token->refresh_token = earlier.refresh_token;
  }
  if (!token && token.error().kind == ErrorKind::denied)
    token = ask_in_browser(http, server, client, scope, cancellation);
  if (!token) return token;
  const Json login = {{"access_token", token->value},
                      {"refresh_token", token->refresh_token},
                      {"expires_on", now_ms() / 1000 + token->life_seconds}};
  WEIR_TRY(write_atomically(path, to_text(login), /*replace=*/true, 0600));
  return token;
}

}  // namespace weir::databricks
