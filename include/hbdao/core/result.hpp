#pragma once

#include <hbdao/core/error.hpp>

#include <boost/system/result.hpp>

#include <initializer_list>
#include <optional>
#include <type_traits>

namespace hbdao {

/// Boost.System finds this by argument-dependent lookup.
[[noreturn, gnu::cold]] inline void throw_exception_from_error(
    const Error& error, const boost::source_location& /*location*/) {
  throw Exception(error);
}

namespace detail {

/// Whether a value of this type says yes or no by itself.
template <class T>
inline constexpr bool is_answer = std::is_same_v<T, bool>;

template <class T>
inline constexpr bool is_answer<std::optional<T>> = true;

}  // namespace detail

/// A `T` or an `Error`. `value()` throws `Exception` when it holds an error.
template <class T>
struct [[nodiscard]] Result : boost::system::result<T, Error> {
  using boost::system::result<T, Error>::result;

  constexpr explicit operator bool() const& noexcept { return this->has_value(); }

  /// `if (dao.exists(key))` would hold for a missing row too.
  [[deprecated(
      "this tests whether the call worked, not its answer: add .value()")]] constexpr explicit
  operator bool() && noexcept
    requires detail::is_answer<T>
  {
    return this->has_value();
  }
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
