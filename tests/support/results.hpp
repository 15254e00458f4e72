#pragma once

#include <hbdao/core/result.hpp>

#include <gmock/gmock.h>

#include <ostream>
#include <string>

namespace hbdao {

inline void PrintTo(const Error& error, std::ostream* out) { *out << error.message(); }

template <class T>
void PrintTo(const Result<T>& result, std::ostream* out) {
  *out << (result ? "a value" : result.error().message());
}

namespace test {

/// Matches a `Result` whose error has this code, and this text in its message.
MATCHER_P2(FailsWith, code, text, "") {
  return arg.has_error() && arg.error().code() == code &&
         arg.error().message().find(text) != std::string::npos;
}

}  // namespace test
}  // namespace hbdao
