#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

namespace hbdao {

template <class Signature>
class FunctionRef;

/// A view of a named callable, like C++26's `std::function_ref`, but it may be empty.
template <class R, class... Args>
class FunctionRef<R(Args...)> {
 public:
  FunctionRef() = default;

  template <class F>
    requires(!std::same_as<F, FunctionRef> && std::invocable<const F&, Args...>)
  FunctionRef(const F& callable)
      : callable_(&callable), call_([](const void* erased, Args... args) -> R {
          return (*static_cast<const F*>(erased))(std::forward<Args>(args)...);
        }) {}

  /// A task would outlive a temporary.
  template <class F>
    requires(!std::same_as<F, FunctionRef>)
  FunctionRef(const F&&) = delete;

  explicit operator bool() const { return call_ != nullptr; }
  R operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_ = nullptr;
  R (*call_)(const void*, Args...) = nullptr;
};

}  // namespace hbdao
