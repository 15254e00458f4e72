#pragma once

#include <hbdao/core/mailbox.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/engine/write/serial_counter.hpp>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Lets concurrent adds share one increment, and one scan in place of their reads.
/// That work has a thread of its own, since a caller may be busy in a callback.
class SerialDesk {
 public:
  SerialDesk(const Context& context, SerialCounter& counter)
      : context_(context), counter_(counter) {}

  Task<Result<Drawn>> draw(Call& call, Day day, std::size_t amount) {
    if (!context_.traits.remote) {
      HBDAO_CO_LET(drawn, counter_.draw(call, day, amount, check_for(amount)));
      co_return drawn;
    }
    if (call.expired()) {
      co_return counter_.too_late();
    }
    Signal served(call.home());
    const auto request = std::make_shared<Request>(Request{day, amount, call.deadline(), &served});
    enqueue(request);
    const auto leave = [&] { answer(*request, counter_.too_late(), nullptr); };
    // At the deadline itself the clerk gives up, and can say why.
    HBDAO_CO_AWAIT(call.watch(served, leave, call.deadline() + std::chrono::milliseconds(10)));
    ++call.tally.round_trips;
    if (request->thrown) {
      std::rethrow_exception(request->thrown);
    }
    co_return request->drawn;
  }

 private:
  struct Request {
    Day day;
    std::size_t amount;
    Instant deadline;
    Signal* served;  ///< Null once answered.
    Result<Drawn> drawn{};
    std::exception_ptr thrown{};
  };
  using Requests = std::vector<std::shared_ptr<Request>>;

  /// A scan costs the server about as much as this many gets.
  static Check check_for(std::size_t amount) { return amount >= 4 ? Check::scan : Check::skip; }

  void enqueue(const std::shared_ptr<Request>& request) {
    {
      const std::lock_guard lock(mutex_);
      if (!clerk_.joinable()) {
        clerk_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
      }
      queue_.push_back(request);
    }
    arrived_.notify_one();
  }

  /// Only the first answer counts.
  void answer(Request& request, const Result<Drawn>& drawn, const std::exception_ptr& thrown) {
    std::unique_lock lock(mutex_);
    if (Signal* served = std::exchange(request.served, nullptr)) {
      lock.unlock();
      request.drawn = drawn;
      request.thrown = thrown;
      served->fire();
    }
  }

  void work(const std::stop_token& stop) {
    const Cancellation cancellation{&stop};
    const std::stop_callback on_stop(stop, Mailbox::Waker(home_));
    std::unique_lock lock(mutex_);
    while (arrived_.wait(lock, stop, [this] { return !queue_.empty(); })) {
      std::erase_if(queue_, [](const auto& request) { return request->served == nullptr; });
      // Whoever comes later waits for the next increment: this one may already have been applied.
      const auto other_day = std::ranges::find_if(
          queue_, [this](const auto& request) { return request->day != queue_.front()->day; });
      const Requests served(queue_.begin(), other_day);
      queue_.erase(queue_.begin(), other_day);
      lock.unlock();
      if (!served.empty()) {
        serve(served, cancellation);
      }
      lock.lock();
    }
  }

  void serve(const Requests& requests, const Cancellation& cancellation) {
    std::size_t amount = 0;
    // Giving up sooner would waste the numbers of those who have time left.
    Instant deadline{};
    for (const auto& request : requests) {
      amount += request->amount;
      deadline = std::max(deadline, request->deadline);
    }
    Result<Drawn> drawn;
    std::exception_ptr thrown;
    try {
      Call call(home_, deadline - home_.now(), &cancellation);
      drawn = home_.run(counter_.draw(call, requests.front()->day, amount, check_for(amount)));
    } catch (...) {
      thrown = std::current_exception();
    }
    for (const auto& request : requests) {
      answer(*request, drawn, thrown);
      if (drawn) {
        drawn->first += request->amount;
      }
    }
  }

  const Context& context_;
  SerialCounter& counter_;
  Mailbox home_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  Requests queue_;
  std::jthread clerk_;
};

}  // namespace hbdao::engine
