#pragma once

#include <hbdao/core/mailbox.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/engine/write/serial_counter.hpp>

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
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
    Request request{day, amount, call.deadline(), Signal(call.home())};
    enqueue(request);
    co_await request.served;
    if (request.thrown) {
      std::rethrow_exception(request.thrown);
    }
    co_return request.drawn;
  }

 private:
  struct Request {
    Day day;
    std::size_t amount;
    Instant deadline;
    Signal served;
    Result<Drawn> drawn{};
    std::exception_ptr thrown{};
  };

  /// A scan costs the server about as much as this many gets.
  static Check check_for(std::size_t amount) { return amount >= 4 ? Check::scan : Check::skip; }

  void enqueue(Request& request) {
    {
      const std::lock_guard lock(mutex_);
      if (!clerk_.joinable()) {
        clerk_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
      }
      queue_.push_back(&request);
    }
    arrived_.notify_one();
  }

  void work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (arrived_.wait(lock, stop, [this] { return !queue_.empty(); })) {
      // Whoever comes later waits for the next increment: this one may already have been applied.
      const auto other_day = std::ranges::find_if(
          queue_, [day = queue_.front()->day](const Request* r) { return r->day != day; });
      const std::vector<Request*> served(queue_.begin(), other_day);
      queue_.erase(queue_.begin(), other_day);
      lock.unlock();
      serve(served);
      lock.lock();
    }
  }

  void serve(const std::vector<Request*>& requests) {
    std::size_t amount = 0;
    Instant deadline = Instant::max();
    for (const Request* request : requests) {
      amount += request->amount;
      deadline = std::min(deadline, request->deadline);
    }
    Result<Drawn> drawn;
    std::exception_ptr thrown;
    try {
      Call call(home_, deadline - home_.now());
      drawn = home_.run(counter_.draw(call, requests.front()->day, amount, check_for(amount)));
    } catch (...) {
      thrown = std::current_exception();
    }
    const Instant now = home_.now();
    for (Request* request : requests) {
      // The earliest deadline is no reason to fail those who have time left.
      if (!drawn && deadline <= now && now < request->deadline) {
        enqueue(*request);
        continue;
      }
      request->drawn = drawn;
      request->thrown = thrown;
      if (drawn) {
        drawn->first += request->amount;
      }
      request->served.fire();
    }
  }

  const Context& context_;
  SerialCounter& counter_;
  Mailbox home_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::vector<Request*> queue_;
  std::jthread clerk_;
};

}  // namespace hbdao::engine
