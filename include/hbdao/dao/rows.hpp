#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/model/engine.hpp>

#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

namespace hbdao {

/// A query's results as a single-pass range of `Result<T>`, in constant memory.
/// Through an index in which rows can move, it also keeps their keys, to give none twice.
/// A failure is the last element. The loop's body may call the DAO, and take any time.
template <class T>
class Rows {
  struct State;

 public:
  class Iterator {
   public:
    using value_type = Result<T>;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(State& state) : state_(&state) {}
    Result<T>& operator*() const { return state_->batch[state_->position]; }
    Iterator& operator++() {
      ++state_->position;
      state_->refill();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return state_->batch.empty(); }

   private:
    State* state_;
  };

  Rows(const std::shared_ptr<model::Table>& table, const model::QuerySpec& query, T (*take)(void*))
      : state_(std::make_unique<State>(State{table, table->stream(query), take})) {}

  [[nodiscard]] Iterator begin() {
    state_->refill();
    return Iterator(*state_);
  }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

 private:
  struct State {
    void refill() {
      if (position < batch.size()) {
        return;
      }
      batch.clear();
      position = 0;
      const auto sink = [this](void* entity) { batch.emplace_back(take(entity)); };
      while (batch.empty() && more) {
        // Should a callback throw, the stream has ended.
        more = false;
        const auto result = stream->next(sink);
        more = result && *result;
        if (!result) {
          batch.emplace_back(result.error());
        }
      }
    }

    std::shared_ptr<model::Table> table;
    std::unique_ptr<model::Stream> stream;
    T (*take)(void*);
    std::vector<Result<T>> batch{};
    std::size_t position = 0;
    bool more = true;
  };

  std::unique_ptr<State> state_;
};

}  // namespace hbdao
