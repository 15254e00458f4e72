#pragma once

#include <hbdao/core/error.hpp>

#include <boost/system/result.hpp>

#include <initializer_list>

namespace hbdao {

/// Boost.System finds this by argument-dependent lookup.
[[noreturn, gnu::cold]] inline void throw_exception_from_error(
    const Error& error, const boost::source_location& /*location*/) {
  throw Exception(error);
}

/// A `T` or an `Error`. `value()` throws `Exception` when it holds an error.
template <class T>
struct [[nodiscard]] Result : boost::system::result<T, Error> {
  using boost::system::result<T, Error>::result;
};

namespace detail {

inline Result<void> first_failure(std::initializer_list<Result<void>> steps) {
  for (const Result<void>& step : steps) {
    if (!step) {
      return step;
    }
  }
  return {};
}

}  // namespace detail
}  // namespace hbdao
