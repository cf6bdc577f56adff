#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// HTTP/1.1 with limits, and nothing of models.
namespace onward::server {

// Room for the URL of a table of 2,000 places.
inline constexpr std::size_t kLargestHeader = 128 << 10;
// Room for 100,000 UUIDs in each of two lists.
inline constexpr std::size_t kLargestBody = 8 << 20;

struct HttpSettings {
  std::string host = "127.0.0.1";
  std::size_t port = 8080;  // Or 0 for any that is free.
  std::size_t connections = 1024;
  double timeout = 10;  // Seconds for a client to send a whole request, or to take a whole response.
  // Seconds between requests. Longer than the minute of most proxies, so that it is they who close.
  double keep_alive = 75;
  std::size_t threads = 1;
};

struct Request {
  std::string method, path, query, host, authorization, body;
  std::chrono::steady_clock::time_point received;  // When its last byte arrived.
};

struct Response {
  int status = 200;
  std::string body;
  std::string_view type = "application/json";
  std::vector<std::pair<std::string_view, std::string_view>> headers{};
};

// A request that waits for its reply, which any thread may give, once.
struct Call {
  Request request;
  std::function<void(Response)> reply;
  const std::atomic<bool>* hung_up = nullptr;  // Valid until the reply.

  // Whether the client has gone, so that any reply will do.
  bool is_abandoned() const { return hung_up != nullptr && *hung_up; }
};

// Every thread of the listener calls these.
class Handler {
 public:
  virtual ~Handler() = default;

  // Sees a request before its body is read, and may turn it away.
  virtual std::optional<Response> screen(const Request& request) = 0;
  // Takes all the requests that became complete while this thread was last busy.
  virtual void answer(std::vector<Call> calls) = 0;
  // The response to what is no HTTP, or is past a limit.
  virtual Response refuse(int status, const std::string& cause) = 0;
};

class Listener {
 public:
  // Binds the port, or throws an InputError.
  explicit Listener(const HttpSettings& settings);
  ~Listener();

  void start(Handler& handler);
  // Takes no more connections, and returns once the requests under way are answered.
  void stop();

  std::string url() const;
  bool is_loopback() const;
  std::size_t open_connections() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace onward::server
