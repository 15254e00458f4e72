#pragma once

#include <hbdao/core/call.hpp>

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "thrift/exchange.hpp"
#include "thrift/gateways.hpp"
#include "wire/retry.hpp"

namespace hbdao::thrift {

/// The connections, each with a thread of its own, and the requests that wait for one.
/// It never retries. Safe to use from several threads.
class Pool {
 public:
  /// The most that one request holds, unless one row is larger.
  static constexpr std::size_t max_batch_rows = 256;
  static constexpr std::size_t max_batch_bytes = std::size_t{1'000} << 10U;

  explicit Pool(Settings settings) : settings_(std::move(settings)) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] Gateways& gateways() { return gateways_; }

  /// Ends by the deadline, or soon after `call` is cancelled. After a failure, the exchange may
  /// still be in use.
  Task<Outcome<void>> perform(Call& call, std::shared_ptr<Exchange> exchange);

  /// `request` must own what it uses, and may outlive the task.
  template <class T>
  Task<Outcome<T>> ask(Call& call, std::string_view table,
                       std::function<void(Service&, T&)> request, std::size_t rows = 1) {
    const auto answer = std::make_shared<T>();
    const auto exchange = std::make_shared<Exchange>();
    exchange->table = table;
    exchange->rows = rows;
    exchange->request = bind_answer(std::move(request), answer);
    HBDAO_CO_CHECK(perform(call, exchange));
    co_return std::move(*answer);
  }

  /// `ask`, again and again until it succeeds or cannot.
  template <class T>
  Task<Result<T>> read(Call& call, std::string_view table,
                       std::function<void(Service&, T&)> request) {
    for (Retry retry(call);;) {
      HBDAO_CO_LET(answer, ask(call, table, request));
      if (answer) {
        co_return std::move(*answer);
      }
      HBDAO_CO_CHECK(retry.after(answer.error()));
    }
  }

 private:
  struct Lane {
    std::deque<std::shared_ptr<Exchange>> waiting;
    std::size_t rows = 0;
    std::multiset<Instant> in_flight;  ///< When each request was taken.
  };
  using Lanes = std::map<std::string, Lane>;

  template <class T>
  static std::function<void(Service&)> bind_answer(std::function<void(Service&, T&)> request,
                                                   const std::shared_ptr<T>& answer) {
    return [request = std::move(request), answer](Service& service) { request(service, *answer); };
  }

  void submit(const std::shared_ptr<Exchange>& exchange);
  void withdraw(Exchange& exchange);
  void call_worker();
  void work(const std::stop_token& stop);
  [[nodiscard]] static Instant due_time(const Lanes::value_type& lane);
  Lanes::iterator next_lane();
  static Batch take_batch(Lanes::value_type& lane);
  void serve(Batch& batch, std::unique_ptr<Connection>& connection, const std::stop_token& stop);

  const Settings settings_;
  Gateways gateways_{settings_};

  std::mutex mutex_;
  std::condition_variable wanted_;
  Lanes lanes_;
  std::string last_lane_;
  std::size_t idle_ = 0;
  std::size_t called_ = 0;  ///< Idle workers that have been woken, and new ones.
  std::optional<Error> last_refusal_;
  std::stop_source stop_;
  std::vector<std::thread> workers_;
};

}  // namespace hbdao::thrift
