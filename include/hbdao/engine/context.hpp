#pragma once

#include <hbdao/engine/marker.hpp>
#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/engine/tokens.hpp>
#include <hbdao/model/options.hpp>
#include <hbdao/store/store.hpp>

#include <chrono>
#include <exception>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace hbdao::engine {

class CatalogCache;

/// What every part of the engine needs to work on one entity's tables.
struct Context {
  Store& store;
  StoreTraits traits;
  const Options& options;
  Tokens& tokens;
  const Schema& schema;
  CatalogCache& catalog;

  /// When a delete may be sent, or a write may follow one, so that no later put shares its
  /// millisecond and is hidden by it.
  [[nodiscard]] Instant next_tick(Instant after) const {
    return traits.coarse_timestamps ? after + std::chrono::milliseconds(1) : Instant{};
  }
};

template <class T>
std::vector<T*> pointers_to(std::span<T> items) {
  std::vector<T*> pointers;
  pointers.reserve(items.size());
  for (T& item : items) {
    pointers.push_back(&item);
  }
  return pointers;
}

/// Of slots or operations, or of pointers to them.
Result<void> first_error(const auto& items) {
  for (const auto& item : items) {
    if (const auto& error =
            std::invoke(&std::remove_pointer_t<std::remove_cvref_t<decltype(item)>>::error, item)) {
      return *error;
    }
  }
  return {};
}

inline Task<> execute_all(Store& store, Call& call, std::span<RowOp> ops) {
  const std::vector<RowOp*> pointers = pointers_to(ops);
  if (!ops.empty()) {
    HBDAO_CO_AWAIT(store.execute(call, pointers));
  }
}

/// Fails with the operation's own error.
inline Task<Result<void>> execute_one(Store& store, Call& call, RowOp& op) {
  RowOp* const pointer = &op;
  HBDAO_CO_AWAIT(store.execute(call, std::span(&pointer, 1)));
  if (op.error) {
    co_return *op.error;
  }
  co_return Result<void>();
}

/// Runs `task`, and puts its value into `outcome`.
template <class Outcome, class T>
Task<Result<void>> keeping(Outcome& outcome, Task<Result<T>> task) {
  Result<T> result = co_await task;
  if (!result) {
    co_return result.error();
  }
  outcome = std::move(*result);
  co_return Result<void>();
}

/// Runs the tasks side by side. All of them finish before the first failure is passed on.
inline Task<Result<void>> run_together(std::span<Task<Result<void>>> tasks) {
  for (auto& task : tasks) {
    task.start();
  }
  Result<void> outcome;
  std::exception_ptr thrown;
  for (auto& task : tasks) {
    try {
      const Result<void> result = co_await task;
      outcome = outcome ? result : outcome;
    } catch (...) {
      thrown = thrown ? thrown : std::current_exception();
    }
  }
  if (thrown) {
    std::rethrow_exception(thrown);
  }
  co_return outcome;
}

}  // namespace hbdao::engine
