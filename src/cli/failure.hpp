#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace hbdao::command_line {

enum class Exit {
  ok = 0,
  failed = 1,
  usage = 2,
  not_found = 3,
  bad_data = 4,
  unreachable = 5,
  needs_attention = 6,
  interrupted = 130,
};

/// Ends a command. Errors of the library travel as `hbdao::Exception`.
struct Failure : std::runtime_error {
  Failure(Exit exit, const std::string& message) : std::runtime_error(message), code(exit) {}
  Exit code;
};

template <class... Values>
[[noreturn]] void fail(Exit code, fmt::format_string<Values...> message, Values&&... values) {
  throw Failure(code, fmt::format(message, std::forward<Values>(values)...));
}

}  // namespace hbdao::command_line
