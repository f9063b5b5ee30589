#include "http/server.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <list>
#include <thread>

#include "base/text.h"
#include "testing/files.h"
#include "testing/matchers.h"

namespace weir::http {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

/// Answers with the request's body, unless its path asks for something else.
class Echo final : public Responder {
 public:
  bool may_block(const Request& request) const override { return request.path != "/quick"; }

  Result<Answer> begin(const Request& request) const override {
    if (request.path == "/throw") throw std::runtime_error("asked to throw");
    if (request.path == "/quick") return Response{.body = "quick"};
    if (request.path == "/file") return Response{.body_path = file};
    if (request.path == "/wait") {
      ++waiting;
      waiting.notify_all();
      is_released.wait(false);
    }
    const auto body = std::make_shared<std::string>();
    return BodyReader{[body](std::string_view bytes) {
                        *body += bytes;
                        return Status();
                      },
                      [body] { return Response{.body = *body}; }};
  }

  Response end(const Request&, Result<Response> outcome) const override {
    return outcome ? *outcome : error_response(outcome.error());
  }

  void await_waiting(int count) const {
    for (int seen = waiting; seen < count; seen = waiting) waiting.wait(seen);
  }
  void release() {
    is_released = true;
    is_released.notify_all();
  }

  std::string file;
  mutable std::atomic<int> waiting = 0;
  std::atomic<bool> is_released = false;
};

class RawClient {
 public:
  RawClient(int port, std::string_view bytes) : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    send(bytes);
  }
  RawClient(const RawClient&) = delete;
  RawClient& operator=(const RawClient&) = delete;
  ~RawClient() { ::close(socket_); }

  void send(std::string_view bytes) const {
    EXPECT_EQ(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
  }

  /// Until the server closes the connection, or what has come ends in `last`.
  std::string receive(std::string_view last = "never") const {
    std::string text;
    std::string piece(1 << 16, 0);
    for (ssize_t size = 1; size > 0 && !text.ends_with(last);) {
      size = ::recv(socket_, piece.data(), piece.size(), 0);
      text.append(piece, 0, std::max<ssize_t>(size, 0));
    }
    return text;
  }

 private:
  int socket_;
};

class ServerTest : public ::testing::Test {
 protected:
  void TearDown() override {
    echo.release();
    server->stop();
  }

  std::string answer_to(const std::string& bytes) const {
    return RawClient(server->port(), bytes).receive();
  }
  static std::string last_request(const char* line, const std::string& rest = "\r\n") {
    return fmt("{} HTTP/1.1\r\nConnection: close\r\n{}", line, rest);
  }

  Echo echo;
  std::unique_ptr<Server> server =
      must(Server::open({"127.0.0.1", 0}, {.client_timeout_seconds = 600}, echo));
  std::jthread running{[this] { server->run(); }};
};

TEST_F(ServerTest, RequestsThatCameTogetherAreAnsweredInOrder) {
  const std::string answers = answer_to(
      "POST / HTTP/1.1\r\nContent-Length: 3\r\n\r\none" +
      last_request("POST /", "Transfer-Encoding: chunked\r\n\r\n2\r\ntw\r\n1\r\no\r\n0\r\n\r\n"));
  EXPECT_THAT(answers, HasSubstr("\r\n\r\noneHTTP/1.1 200 OK"));
  EXPECT_THAT(answers, EndsWith("\r\n\r\ntwo"));
}

TEST_F(ServerTest, LargeBodiesAndFilesArriveWhole) {
  const TestFolder folder;
  std::string large;
  while (large.size() < 300'000) large += std::to_string(large.size());
  echo.file = folder.write("large", large);
  EXPECT_TRUE(answer_to(last_request("GET /file")).ends_with("\r\n\r\n" + large));
  EXPECT_TRUE(
      answer_to(last_request("POST /", fmt("Content-Length: {}\r\n\r\n{}", large.size(), large)))
          .ends_with("\r\n\r\n" + large));
  for (const char* line : {"HEAD /file", "HEAD /quick"})
    EXPECT_THAT(answer_to(last_request(line)), EndsWith("\r\n\r\n"));
}

TEST_F(ServerTest, OnlyABodyThatIsWantedIsAskedFor) {
  const std::string rest = "Expect: 100-continue\r\nContent-Length: 2\r\n\r\n";
  const RawClient client(server->port(), last_request("POST /", rest));
  EXPECT_EQ(client.receive("\r\n\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
  client.send("hi");
  EXPECT_THAT(client.receive(), EndsWith("hi"));
  const std::string unread = answer_to("POST /quick HTTP/1.1\r\n" + rest);
  EXPECT_THAT(unread, StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(unread, HasSubstr("Connection: close"));
}

TEST_F(ServerTest, AMalformedRequestEndsItsConnection) {
  for (const std::string& rest :
       {std::string("no header\r\n\r\n"), std::string("Transfer-Encoding: gzip\r\n\r\n"),
        std::string("Content-Length: 1\r\nContent-Length: 2\r\n\r\n"),
        std::string("Transfer-Encoding: chunked\r\n\r\nxyz\r\n"),
        "A: " + std::string(70'000, 'a') + "\r\n\r\n"})
    EXPECT_THAT(answer_to("POST / HTTP/1.1\r\n" + rest), StartsWith("HTTP/1.1 400"))
        << rest.substr(0, 30);
}

TEST_F(ServerTest, AHandlerThatThrowsIsAnInternalError) {
  EXPECT_THAT(answer_to(last_request("GET /throw")), StartsWith("HTTP/1.1 500"));
}

TEST_F(ServerTest, ClientsThatAreWaitedForTakeNoThread) {
  std::list<RawClient> slow;
  for (int i = 0; i < 100; ++i) {
    slow.emplace_back(server->port(),
                      last_request("POST /", "Expect: 100-continue\r\nContent-Length: 2\r\n\r\n"))
        .receive("\r\n\r\n");
  }
  const std::filesystem::directory_iterator threads("/proc/self/task");
  EXPECT_LT(std::distance(begin(threads), end(threads)), 20);
  EXPECT_THAT(answer_to(last_request("GET /")), StartsWith("HTTP/1.1 200"));
}

TEST_F(ServerTest, HandlersAreBoundedAndQuickRequestsPassThem) {
  std::list<RawClient> clients;
  for (int i = 0; i < 70; ++i) clients.emplace_back(server->port(), last_request("GET /wait"));
  echo.await_waiting(64);
  EXPECT_THAT(answer_to(last_request("GET /quick")), EndsWith("quick"));
  EXPECT_EQ(echo.waiting, 64);
  echo.release();
  for (const RawClient& client : clients) EXPECT_THAT(client.receive(), StartsWith("HTTP/1.1 200"));
}

TEST_F(ServerTest, StoppingClosesIdleConnectionsAndFinishesRequests) {
  const RawClient idle(server->port(), "GET /quick HTTP/1.1\r\n\r\n");
  idle.receive("quick");
  const RawClient busy(server->port(), "GET /wait HTTP/1.1\r\n\r\n");
  echo.await_waiting(1);
  server->stop();
  EXPECT_EQ(idle.receive(), "");
  echo.release();
  EXPECT_THAT(busy.receive(), HasSubstr("200 OK\r\nContent-Length: 0\r\nConnection: close"));
}

}  // namespace
}  // namespace weir::http
