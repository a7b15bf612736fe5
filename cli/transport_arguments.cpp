#include "cli/transport_arguments.h"

namespace lithify::cli {

std::vector<Argument> transport_arguments(std::optional<TransportOptions>& options) {
  const auto read_axes = [&options](const std::string& text) {
    TransportOptions& transport = turned_on(options);
    if (!text.empty()) transport.axes = parse_axes(text);
  };
  const auto read_sides = [&options](const std::string& text) {
    choice<SideWalls>("--sides", turned_on(options).sides,
                      {{"no-slip", SideWalls::no_slip}, {"slip", SideWalls::slip}}, "")
        .read(text);
  };
  const auto number = [&options](const std::string& name, auto member, const std::string& help) {
    const auto read = [=, &options](const std::string& text) {
      read_value(name, text, turned_on(options).*member);
    };
    return Argument{name, "N", help, read, std::format("{}", TransportOptions().*member)};
  };
  return {
      {.names = "--transport",
       .value_name = "[AXES]",
       .help = "Formation factor, tortuosity and permeability, along all axes or such as x,z",
       .read = read_axes,
       .value_is_optional = true},
      {"--sides", "no-slip|slip", "Whether the faces along the flow are walls or mirror planes",
       read_sides, "no-slip"},
      number("--tolerance", &TransportOptions::tolerance, "The largest residual of a solve"),
      number("--max-iterations", &TransportOptions::max_iterations,
             "A solve that needs more is an error"),
  };
}

Argument no_transport_argument(std::optional<TransportOptions>& options) {
  return flag("--no-transport", options, std::nullopt,
              "Leave out formation factor and permeability, which take most of the time");
}

}  // namespace lithify::cli
