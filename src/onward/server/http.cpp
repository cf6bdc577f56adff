// The one file that knows Boost. Each thread runs a loop with its own connections. It reads whatever has
// arrived and answers all of that together, so batches grow with the load and nobody waits for one to fill.
#include "onward/server/http.h"

#include <fmt/chrono.h>
#include <poll.h>
#include <sys/resource.h>

#include <atomic>
#include <utility>  // Asio 1.74 forgets it.

#include <boost/asio/dispatch.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <deque>
#include <thread>
#include <unordered_set>

#include "onward/base/error.h"
#include "onward/base/parallel.h"
#include "onward/table/text.h"

namespace onward::server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using namespace std::chrono_literals;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;

constexpr std::size_t kReadSize = 8 << 10;
constexpr auto kTick = 100ms;
// Closing with bytes unread would reset the connection, and the client might never see the response.
constexpr auto kLinger = 1s;
// At a stop, a request may already be on its way down an idle connection.
constexpr auto kLastCall = 300ms;

Clock::duration seconds(double count) { return std::chrono::duration_cast<Clock::duration>(count * 1s); }

// A target may be a whole URL, whose host then counts in place of the Host header (RFC 9112, section 3.2.2).
// False if that URL has no host, or has a user name.
bool read_target(std::string_view target, Request& request) {
  std::string_view query = target;
  target = table::take_until(query, '?');
  request.query = query;
  const std::string scheme = target.starts_with('/') ? "" : table::fold(target.substr(0, target.find("://")));
  if ((scheme == "http" || scheme == "https") && target.find("://") == scheme.size()) {
    target.remove_prefix(scheme.size() + 3);
    request.host = table::take_until(target, '/');
    request.path = "/" + std::string(target);
    return !request.host.empty() && request.host.find('@') == std::string::npos;
  }
  request.path = target;
  return true;
}

class Connection;

struct Shared {
  HttpSettings settings;
  Handler* handler = nullptr;
  std::atomic<std::size_t> connections = 0;  // Without those that are being turned away.
  std::atomic<bool> stopping = false;
};

class Loop {
 public:
  explicit Loop(Shared& all) : shared(all) {}

  void run();
  void submit(Call call);

  Shared& shared;
  std::unordered_set<Connection*> connections;
  std::atomic<std::size_t> load = 0;  // With the connections that are still on their way to this thread.
  std::atomic<bool> may_end = false;
  std::string date;  // For the Date header.
  asio::io_context context{1};

 private:
  void tick();

  std::vector<Call> calls_;
  asio::steady_timer timer_{context};
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Loop& loop, Socket socket, bool admitted)
      : loop_(loop), socket_(std::move(socket)), admitted_(admitted) {
    loop_.connections.insert(this);
  }
  ~Connection() {
    loop_.connections.erase(this);
    loop_.shared.connections -= admitted_ ? 1 : 0;
    --loop_.load;
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  void start() {
    socket_.set_option(tcp::no_delay(true), ignored_);
    if (admitted_) return await_request(timeout());
    refuse(503, fmt::format("the server has its limit of {} connections; retry, or raise --max-connections",
                            settings().connections));
  }

  // One sweep over all connections costs less than a timer for each request.
  void check_deadline(Clock::time_point now) {
    if (phase_ == Phase::kIdle && loop_.shared.stopping) deadline_ = std::min(deadline_, now + kLastCall);
    if (phase_ == Phase::kAnswering) return check_client();
    if (now < deadline_) return;
    if (phase_ != Phase::kReading) return close();
    phase_ = Phase::kLate;
    socket_.cancel(ignored_);
  }

 private:
  enum class Phase { kIdle, kReading, kLate, kAnswering, kWriting, kClosing };

  const HttpSettings& settings() const { return loop_.shared.settings; }
  Handler& handler() const { return *loop_.shared.handler; }
  Clock::duration timeout() const { return seconds(settings().timeout); }
  void close() { socket_.close(ignored_); }

  // A client that has gone looks like one that has only finished sending, until it is sent something. So it
  // gets the first letter of its response early, and one that has gone resets the connection.
  void check_client() {
    pollfd state{socket_.native_handle(), POLLIN, 0};
    if (::poll(&state, 1, 0) == 1 && sent_early_ == 0) {
      sent_early_ = send_now("H");
      ::poll(&state, 1, 0);
    }
    if ((state.revents & (POLLHUP | POLLERR)) != 0) hung_up_ = true;
  }

  // It fits the socket's buffer unless the client has stopped reading, and then it is not missed.
  std::size_t send_now(std::string_view text) {
    socket_.non_blocking(true, ignored_);
    return socket_.write_some(asio::buffer(text), ignored_);
  }

  void enter(Phase phase, Clock::duration allowed) {
    phase_ = phase;
    deadline_ = Clock::now() + allowed;
  }

  void await_request(Clock::duration allowed) {
    enter(Phase::kIdle, allowed);
    parser_.emplace();
    parser_->header_limit(kLargestHeader);
    parser_->body_limit(kLargestBody);
    request_ = {};
    parse();
  }

  void read() {
    socket_.async_read_some(buffer_.prepare(kReadSize), [this, self = shared_from_this()](error_code error,
                                                                                          std::size_t size) {
      if (phase_ == Phase::kLate)
        return refuse(408, fmt::format("the request did not arrive whole within {} s", settings().timeout));
      if (error) return;
      if (phase_ == Phase::kClosing) return read();
      buffer_.commit(size);
      parse();
    });
  }

  void parse() {
    if (phase_ == Phase::kIdle && buffer_.size() > 0) enter(Phase::kReading, timeout());
    while (buffer_.size() > 0 && !parser_->is_done()) {
      const bool had_header = parser_->is_header_done();
      error_code error;
      try {
        buffer_.consume(parser_->put(buffer_.data(), error));
      } catch (const std::length_error&) {
        return refuse(431, "a header is larger than the limit of 64 KiB");  // Which is Beast's.
      }
      // The parser sets no limit on what follows a chunk.
      if (error == http::error::need_more && buffer_.size() <= kLargestHeader) break;
      if (error) return refuse(error);
      if (!had_header && parser_->is_header_done() && !accept_header()) return;
    }
    if (!parser_->is_done()) return read();

    phase_ = Phase::kAnswering;
    request_.body = std::move(parser_->get().body());
    request_.received = Clock::now();
    loop_.submit({std::move(request_),
                  [self = shared_from_this()](Response response) mutable {
                    // The connection must end on its own thread, so the reply gives up its hold.
                    const auto executor = self->socket_.get_executor();
                    asio::dispatch(executor,
                                   [owner = std::move(self), answer = std::move(response)]() mutable {
                                     owner->write(std::move(answer), owner->parser_->keep_alive());
                                   });
                  },
                  &hung_up_});
  }

  bool accept_header() {
    const auto& header = parser_->get();
    request_.method = header.method() == http::verb::head ? "GET" : std::string(header.method_string());
    request_.host = std::string(header[http::field::host]);
    request_.authorization = std::string(header[http::field::authorization]);
    if (!read_target({header.target().data(), header.target().size()}, request_) ||
        header.count(http::field::host) > 1) {
      refuse(400, "this is not valid HTTP/1.1: a request must name one host, and no user");
      return false;
    }
    // Beast 1.74 loses this error when it stops after the header.
    if (parser_->content_length().value_or(0) > kLargestBody) {
      refuse(http::error::body_limit);
      return false;
    }
    if (std::optional<Response> refusal = handler().screen(request_)) {
      write(std::move(*refusal), false);
      return false;
    }
    if (boost::beast::iequals(header[http::field::expect], "100-continue"))
      send_now("HTTP/1.1 100 Continue\r\n\r\n");
    return true;
  }

  void refuse(error_code error) {
    if (error == http::error::body_limit)
      return refuse(413, fmt::format("the body is larger than the limit of {} bytes", kLargestBody));
    if (error == http::error::header_limit || error == http::error::need_more)
      return refuse(431, fmt::format("the headers are larger than the limit of {} bytes", kLargestHeader));
    refuse(400, "this is not valid HTTP/1.1: " + error.message());
  }

  void refuse(int status, const std::string& cause) { write(handler().refuse(status, cause), false); }

  void write(Response response, bool keep_alive) {
    enter(Phase::kWriting, timeout());
    const auto view = [](std::string_view text) {
      return boost::beast::string_view(text.data(), text.size());
    };
    response_ = {static_cast<http::status>(response.status), parser_ ? parser_->get().version() : 11,
                 std::move(response.body)};
    response_.set(http::field::date, loop_.date);
    response_.set(http::field::content_type, view(response.type));
    response_.set("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : response.headers) response_.set(view(name), view(value));
    response_.keep_alive(keep_alive && !loop_.shared.stopping);
    response_.prepare_payload();
    if (parser_ && parser_->get().method() == http::verb::head) response_.body().clear();

    serializer_.emplace(response_);
    if (sent_early_ > 0) {
      serializer_->next(ignored_, [](error_code&, const auto&) {});
      serializer_->consume(std::exchange(sent_early_, 0));
    }
    http::async_write(socket_, *serializer_,
                      [this, self = shared_from_this()](error_code error, std::size_t) {
                        if (error) return;
                        std::string().swap(response_.body());
                        if (response_.keep_alive()) return await_request(seconds(settings().keep_alive));
                        enter(Phase::kClosing, kLinger);
                        socket_.shutdown(Socket::shutdown_send, ignored_);
                        read();
                      });
  }

  Loop& loop_;
  Socket socket_;
  bool admitted_;
  Phase phase_ = Phase::kIdle;
  Clock::time_point deadline_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  Request request_;
  http::response<http::string_body> response_;
  std::optional<http::response_serializer<http::string_body>> serializer_;
  std::size_t sent_early_ = 0;  // Bytes of the response.
  std::atomic<bool> hung_up_ = false;
  error_code ignored_;  // A broken socket also fails its next read or write.
};

void Loop::run() {
  const ThreadLimit alone(1);
  tick();
  context.run();
}

void Loop::submit(Call call) {
  // This runs after the other reads that are already complete.
  if (calls_.empty()) asio::post(context, [this] { shared.handler->answer(std::exchange(calls_, {})); });
  calls_.push_back(std::move(call));
}

void Loop::tick() {
  const Clock::time_point now = Clock::now();
  date = fmt::format("{:%a, %d %b %Y %H:%M:%S} GMT", fmt::gmtime(std::time(nullptr)));
  for (Connection* connection : connections) connection->check_deadline(now);
  if (may_end && load == 0) return;
  timer_.expires_after(kTick);
  timer_.async_wait([this](error_code) { tick(); });
}

// Many systems allow 1024 files unless asked, and turning a client away takes one too.
void allow_files_for(std::size_t connections) {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_max < connections + 64)
    throw InputError("this process may open only {} files; lower --max-connections or raise ulimit -n",
                     limit.rlim_max);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

struct Listener::State {
  explicit State(const HttpSettings& settings) : shared{settings} {
    for (std::size_t i = 0; i < settings.threads; ++i) loops.emplace_back(shared);
  }

  // Hands each client that waits to the loop with the fewest.
  error_code accept_waiting() {
    while (true) {
      Loop& loop = *std::ranges::min_element(loops, {}, [](const Loop& other) { return other.load.load(); });
      Socket socket(loop.context);
      error_code error;
      acceptor.accept(socket, error);
      if (error) return error;
      const bool admitted = shared.connections < shared.settings.connections;
      shared.connections += admitted ? 1 : 0;
      ++loop.load;
      asio::post(loop.context, [&loop, admitted, client = std::move(socket)]() mutable {
        std::make_shared<Connection>(loop, std::move(client), admitted)->start();
      });
    }
  }

  void await_clients() {
    acceptor.async_wait(tcp::acceptor::wait_read, [this](error_code closed) {
      if (closed || !acceptor.is_open()) return;
      // Out of files, most likely. Others will close.
      if (accept_waiting() != asio::error::would_block) std::this_thread::sleep_for(kTick);
      await_clients();
    });
  }

  Shared shared;
  std::deque<Loop> loops;
  asio::io_context accepting{1};
  tcp::acceptor acceptor{accepting};
  tcp::endpoint address;
  std::vector<std::thread> threads;
};

Listener::Listener(const HttpSettings& settings) try : state_(std::make_unique<State>(settings)) {
  allow_files_for(settings.connections);
  const tcp::endpoint wanted(
      asio::ip::make_address(settings.host == "localhost" ? "127.0.0.1" : settings.host), settings.port);
  state_->acceptor = tcp::acceptor(state_->accepting, wanted);
  state_->acceptor.non_blocking(true);
  state_->address = state_->acceptor.local_endpoint();
} catch (const boost::system::system_error& error) {
  throw InputError(
      "cannot listen on {} port {}: {}; give --host an IP address of this machine, and --port a free port",
      settings.host, settings.port, error.code().message());
}

Listener::~Listener() { stop(); }

void Listener::start(Handler& handler) {
  state_->shared.handler = &handler;
  state_->await_clients();
  state_->threads.emplace_back([this] { state_->accepting.run(); });
  for (Loop& loop : state_->loops) state_->threads.emplace_back([&loop] { loop.run(); });
}

void Listener::stop() {
  if (state_->shared.stopping.exchange(true)) return;
  asio::post(state_->accepting, [this] {
    state_->accept_waiting();
    state_->acceptor.close();
    for (Loop& loop : state_->loops) loop.may_end = true;
  });
  for (std::thread& thread : state_->threads) thread.join();
}

std::string Listener::url() const {
  const std::string host = state_->address.address().to_string();
  return fmt::format("http://{}:{}", state_->address.address().is_v6() ? "[" + host + "]" : host,
                     state_->address.port());
}

bool Listener::is_loopback() const { return state_->address.address().is_loopback(); }

std::size_t Listener::open_connections() const { return state_->shared.connections; }

}  // namespace onward::server
