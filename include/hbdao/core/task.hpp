#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace hbdao {
namespace detail {

template <class T>
class TaskValue {
 public:
  void return_value(T value) { value_.emplace(std::move(value)); }
  T take_value() { return std::move(*value_); }  // NOLINT(bugprone-unchecked-optional-access)

 private:
  std::optional<T> value_;
};

template <>
class TaskValue<void> {
 public:
  void return_void() {}
  void take_value() {}
};

}  // namespace detail

/// A lazy coroutine that runs on one thread.
///
/// - Await only a named task, in a statement of its own: g++ 12 frees the temporaries of a
///   `co_await` expression twice, and miscompiles `co_await` inside `?:` and `if (...)`.
/// - What a coroutine takes by reference or view must be named too, and outlive the task.
/// - A task that has started must finish before it is destroyed.
template <class T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct promise_type : detail::TaskValue<T> {
    struct ResumeParent : std::suspend_always {
      std::coroutine_handle<> await_suspend(Handle self) noexcept { return self.promise().parent; }
    };

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    ResumeParent final_suspend() noexcept { return {}; }
    void unhandled_exception() { exception = std::current_exception(); }

    std::coroutine_handle<> parent = std::noop_coroutine();
    std::exception_ptr exception;
    bool started = false;
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Task() {
    if (handle_) {
      handle_.destroy();
    }
  }

  /// Runs up to the first wait, so that the caller can do other work before it awaits.
  void start() {
    if (!std::exchange(handle_.promise().started, true)) {
      handle_.resume();
    }
  }

  [[nodiscard]] bool started() const { return handle_.promise().started; }
  [[nodiscard]] bool done() const { return handle_.done(); }

  /// Requires `done()`. Rethrows what the coroutine threw.
  T take() {
    if (handle_.promise().exception) {
      std::rethrow_exception(handle_.promise().exception);
    }
    return handle_.promise().take_value();
  }

  auto operator co_await() & {
    // Running the child from await_ready keeps the stack flat when it completes inline.
    struct Awaiter {
      Task& task;
      bool await_ready() {
        task.start();
        return task.done();
      }
      void await_suspend(std::coroutine_handle<> parent) { task.handle_.promise().parent = parent; }
      T await_resume() { return task.take(); }
    };
    return Awaiter{*this};
  }
  auto operator co_await() && = delete;

 private:
  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace hbdao

/// Awaits a task, or another awaitable, and declares `name` as what it gives.
#define HBDAO_CO_LET(name, ...)   \
  auto name##_task = __VA_ARGS__; \
  auto name = co_await name##_task

/// Awaits something that gives nothing.
#define HBDAO_CO_AWAIT(...)           \
  do {                                \
    auto hbdao_awaited = __VA_ARGS__; \
    co_await hbdao_awaited;           \
  } while (false)

/// Awaits a `Task<Result<T>>`. Returns its error, or declares `name` as its value.
#define HBDAO_CO_TRY(name, ...)             \
  HBDAO_CO_LET(name##_result, __VA_ARGS__); \
  if (!name##_result) {                     \
    co_return name##_result.error();        \
  }                                         \
  auto& name = *name##_result

/// Awaits a `Task<Result<T>>` and returns its error, if any.
#define HBDAO_CO_CHECK(...)                   \
  do {                                        \
    HBDAO_CO_LET(hbdao_checked, __VA_ARGS__); \
    if (!hbdao_checked) {                     \
      co_return hbdao_checked.error();        \
    }                                         \
  } while (false)
