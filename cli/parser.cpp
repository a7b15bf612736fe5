#include "cli/parser.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>

#include "lithify/core/parallel.h"

namespace lithify::cli {
namespace {

void add_argument(CLI::App& app, const Argument& argument) {
  const bool is_named = argument.names.starts_with('-');
  if (is_named && argument.value_name.empty()) {
    app.add_flag_callback(argument.names, [read = argument.read] { read(""); }, argument.help);
    return;
  }
  const auto read_each = [read = argument.read](const CLI::results_t& values) {
    std::ranges::for_each(values, read);
    return true;
  };
  CLI::Option* const added = app.add_option(argument.names, read_each, argument.help);
  added->type_name(argument.value_name)
      ->default_str(argument.default_text)
      ->required(argument.is_required);
  if (argument.value_is_optional) {
    // The next word may instead be a file.
    const auto unless_path = [](const std::string& word) -> std::string {
      std::error_code missing;
      const bool is_path = word.find_first_of("./") != std::string::npos ||
                           (word.size() > 1 && std::filesystem::exists(word, missing));
      return is_path ? "a path is no value for it" : "";
    };
    app.validate_optional_arguments();
    added->expected(0, 1)->default_str("")->check(unless_path);
  }
  // A named option takes one value each time, so that it cannot swallow positional arguments.
  if (argument.repeats) added->expected(1, -1)->allow_extra_args(!is_named);
}

}  // namespace

Call parse_call(const std::vector<Command>& commands, std::span<char*> words) {
  CLI::App app("Lithify: 3D rock and pore types from 2D images.", "lithify");
  app.set_version_flag("--version", "lithify " LITHIFY_VERSION);
  app.require_subcommand(0, 1);

  Call call;
  std::optional<int> threads;
  for (const Command& command : commands) {
    CLI::App* const subcommand = app.add_subcommand(command.name, command.summary);
    subcommand->callback([&] { call.command = &command; });
    for (const Argument& argument : command.arguments) add_argument(*subcommand, argument);
    add_argument(*subcommand, option("--threads", "N", threads, "Otherwise one for each core"));
    add_argument(*subcommand,
                 flag("--json", call.wants_json, true, "Print the result as one JSON object"));
  }

  try {
    app.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    const auto named = app.get_subcommands();
    throw InputError("{}. See 'lithify {}--help'", error.what(),
                     named.empty() ? "" : named.front()->get_name() + ' ');
  }
  if (!call.command) throw InputError("no command was given. 'lithify --help' lists them");
  if (threads) set_thread_count(*threads);
  return call;
}

}  // namespace lithify::cli
