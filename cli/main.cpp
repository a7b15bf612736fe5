#include <csignal>
#include <iostream>
#include <new>

#include "cli/commands.h"
#include "cli/parser.h"
#include "cli/terminal.h"

namespace lithify::cli {
namespace {

void run(std::span<char*> words) {
  const std::vector<Command> commands{
      reconstruct_command(), train_command(), generate_command(),
      score_command(),       pores_command(), measure_command(),
      compare_command(),     info_command(),  convert_command(),
  };
  const Call call = parse_call(commands, words);
  if (!call.command) return;
  const Output output = call.command->run(terminal_monitor());
  std::cout << (call.wants_json ? output.json + '\n' : output.text) << std::flush;
  if (!std::cout) throw std::runtime_error("cannot write the result to standard output");
}

int fail(const char* message, int status) {
  std::cerr << "error: " << message << '\n';
  return status;
}

}  // namespace
}  // namespace lithify::cli

int main(int count, char** words) {
  using lithify::cli::fail;
  // A write beyond "ulimit -f" then fails like any other, and does not end the program.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    lithify::cli::run(std::span(words, count));
    return 0;
  } catch (const lithify::InputError& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}
