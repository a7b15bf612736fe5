#pragma once

#include <format>
#include <stdexcept>
#include <utility>

namespace lithify {

/// A wrong call or unusable input: something that the user can put right. The message gives the
/// operation, the values and the likely cause. Other failures are std::runtime_error.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(std::format_string<Args...> message, Args&&... args)
      : std::runtime_error(std::format(message, std::forward<Args>(args)...)) {}
};

/// Long work stopped because its Monitor asked it to.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("interrupted") {}
};

}  // namespace lithify
