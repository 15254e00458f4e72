#pragma once

#include <hbdao/engine/run/async_call.hpp>
#include <hbdao/engine/run/operation.hpp>
#include <hbdao/engine/run/query_stream.hpp>
#include <hbdao/model/engine.hpp>

#include <algorithm>
#include <memory>
#include <stop_token>
#include <utility>

namespace hbdao::engine {

/// Gives each call of a DAO its home: the calling thread, or a worker.
class TableHandle final : public model::Table {
 public:
  explicit TableHandle(Target target) : target_(std::move(target)) {}

  void run(model::Request& request) override {
    Mailbox home;
    Operation operation(target_, home);
    const auto tasks = operation.hold(&Binding::for_calls);
    const Result<void> allowed = operation.check(tasks.get());
    try {
      operation.conclude(
          request,
          allowed ? operation.block_on(answer(*tasks, operation.call(), request)) : allowed);
    } catch (...) {
      operation.conclude_thrown(request);
      throw;
    }
  }

  std::unique_ptr<model::Pending> start(model::Request& request) override {
    return std::make_unique<AsyncCall>(target_, request);
  }

  std::unique_ptr<model::Stream> stream(const model::QuerySpec& query) override {
    return std::make_unique<QueryStream>(target_, query);
  }

  [[nodiscard]] std::shared_ptr<model::Table> with(const model::Limits& limits) const override {
    const auto earlier = [](const auto& one, const auto& other) {
      return one && other ? std::min(one, other) : one ? one : other;
    };
    const model::Limits& old = target_.limits;
    model::Limits narrowed{earlier(limits.timeout, old.timeout), earlier(limits.until, old.until),
                           limits.stop.stop_possible() ? limits.stop : old.stop};
    narrowed.time.begin = std::max(limits.time.begin, old.time.begin);
    narrowed.time.end = std::max(narrowed.time.begin, std::min(limits.time.end, old.time.end));
    std::shared_ptr<const EitherStop> either = either_;
    if (limits.stop.stop_possible() && old.stop.stop_possible()) {
      either = std::make_shared<EitherStop>(old.stop, limits.stop, either_);
      narrowed.stop = either->source.get_token();
    }
    auto handle = std::make_shared<TableHandle>(
        Target{target_.session, target_.binding, std::move(narrowed)});
    handle->either_ = std::move(either);
    return handle;
  }

  [[nodiscard]] std::shared_ptr<const model::QuerySpec> refine(
      const model::QuerySpec* base, FunctionRef<void(model::QuerySpec&)> change) const override {
    auto spec = base != nullptr ? std::make_shared<model::QuerySpec>(*base)
                                : std::make_shared<model::QuerySpec>();
    if (change) {
      change(*spec);
    }
    return spec;
  }

 private:
  /// Passes on the stop requests of two tokens.
  struct EitherStop {
    struct Relay {
      std::stop_source target;
      void operator()() const { target.request_stop(); }
    };

    EitherStop(const std::stop_token& one, const std::stop_token& other,
               std::shared_ptr<const EitherStop> maker)
        : maker_of_one(std::move(maker)),
          from_one(one, Relay{source}),
          from_other(other, Relay{source}) {}

    std::stop_source source;
    std::shared_ptr<const EitherStop> maker_of_one;
    std::stop_callback<Relay> from_one;
    std::stop_callback<Relay> from_other;
  };

  const Target target_;
  std::shared_ptr<const EitherStop> either_;
};

}  // namespace hbdao::engine
