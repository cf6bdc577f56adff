#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/base/os.h"
#include "onward/cli/commands.h"
#include "onward/cli/options.h"
#include "onward/cli/terminal.h"
#include "onward/server/server.h"
#include "onward/table/text.h"

namespace onward::cli {
namespace {

struct ServeArguments {
  std::vector<std::string> models;
  server::HttpSettings http;
  std::string token_file;
  Device device;
};

// Never an argument, which every user of the machine could read.
std::string read_token(const std::string& path) {
  const char* variable = std::getenv("ONWARD_TOKEN");
  if (path.empty() && variable == nullptr) return {};
  std::string line = variable != nullptr ? variable : "";
  if (!path.empty()) {
    std::ifstream file(path);
    if (!file) throw PathError("open", path, errno);
    std::getline(file, line);
  }
  const std::string_view token = table::trim(line);
  if (token.empty() || !std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; }))
    throw InputError("{} must hold a token: one word of ASCII letters, digits or signs",
                     path.empty() ? "ONWARD_TOKEN" : path);
  return std::string(token);
}

Json serve(const ServeArguments& arguments) {
  // Blocked before any thread starts, so that they all inherit it and only the wait below hears a signal.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // Nor may the server end with the reader of its log.
  std::signal(SIGPIPE, SIG_IGN);

  const std::string token = read_token(arguments.token_file);
  server::HttpSettings http = arguments.http;
  http.threads = thread_count();
  server::Server server(arguments.models, arguments.device, http, token, note);
  const std::string url = server.listener().url();
  note("Serving on " + url);
  if (token.empty() && !server.listener().is_loopback())
    note("Anyone who can reach this address can query the models; --token-file restricts that");

  while (!os::wait_for_signal(signals, std::chrono::milliseconds(100))) server.refresh();
  note("Finishing the requests under way; a second signal does not wait");
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  return {{"url", url}};
}

}  // namespace

void add_serve(Command& program) {
  const auto arguments = std::make_shared<ServeArguments>();
  Command command = program.command("serve", "Answer queries over HTTP, with a page to explore the models");
  command.option("MODEL", arguments->models, "Models of either kind. A file that is replaced goes live")
      .required();
  command.option("--host", arguments->http.host,
                 "The address to listen on; 0.0.0.0 opens it to other machines");
  command.option("--port", arguments->http.port, "The port, or 0 for any that is free").range(0, 65535);
  command.option("--token-file", arguments->token_file,
                 "Require the bearer token in this file (default: $ONWARD_TOKEN, or none)");
  command.option("--max-connections", arguments->http.connections, "Further clients get 503").range(1, 1e6);
  command
      .option("--timeout", arguments->http.timeout,
              "Seconds for a client to send a request, or take a response")
      .range(0.1, 3600);
  command
      .option("--keep-alive", arguments->http.keep_alive,
              "Seconds for which a connection may be idle; set it above your load balancer's")
      .range(0.1, 86400);
  add_compute_options(command, arguments->device);
  command.action([arguments] { return serve(*arguments); }, [](const Json&) {});
}

}  // namespace onward::cli
