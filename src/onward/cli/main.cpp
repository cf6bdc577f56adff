#include "onward/cli/main.h"

#include "onward/cli/commands.h"

int onward::cli::main(int argc, char** argv) {
  return run_program(argc, argv, [](Command program) {
    Command sessions = program.group("sessions", "The next item of a shop session");
    add_sessions_train(sessions);
    add_sessions_evaluate(sessions);
    add_sessions_queries(sessions);
    add_sessions_split(sessions);

    Command routes = program.group("routes", "The next road of a trip");
    add_routes_maps(routes);
    add_routes_learning(routes);
    add_routes_queries(routes);

    add_info(program);
#if ONWARD_SERVER
    add_serve(program);
#endif
  });
}
