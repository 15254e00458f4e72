#pragma once

#include <hbdao/engine/run/operation.hpp>
#include <hbdao/model/engine.hpp>

#include <memory>
#include <optional>
#include <utility>

namespace hbdao::engine {

/// Has a mailbox of its own, where batches that were read ahead wait between calls.
class QueryStream final : public model::Stream {
 public:
  QueryStream(const Target& target, model::QuerySpec query)
      : query_(std::move(query)), operation_(target, home_) {}
  QueryStream(const QueryStream&) = delete;
  QueryStream& operator=(const QueryStream&) = delete;

  ~QueryStream() override { end(nullptr); }

  Result<bool> next(model::Sink sink) override {
    operation_.call().renew();
    Result<bool> more = operation_.block_on(advance(sink));
    if (!more) {
      Error error = operation_.explained(more.error());
      end(&error);
      return error;
    }
    if (!*more) {
      end(nullptr);
    }
    return more;
  }

 private:
  Task<Result<bool>> advance(model::Sink sink) {
    Call& call = operation_.call();
    if (!std::exchange(running_, true)) {
      tasks_ = operation_.hold(&Binding::for_streams);
      if (const auto allowed = operation_.check(tasks_.get()); !allowed) {
        co_return allowed.error();
      }
      HBDAO_CO_TRY(planned, tasks_->plan(call, query_));
      plan_ = std::move(planned);
      cursor_.emplace(tasks_->context(), call, *plan_, query_.limit.value_or(unlimited));
    }
    const auto visit = [&](Match& match) {
      ++call.tally.rows_returned;
      sink(match.entity.get());
    };
    HBDAO_CO_LET(more, cursor_->next(visit));
    co_return more;
  }

  void end(const Error* error) {
    if (cursor_) {
      // Nobody wants what is being read ahead.
      operation_.cancel();
      Mailbox::Waker{home_}();
      home_.run(cursor_->close());
    }
    cursor_.reset();
    plan_.reset();
    tasks_.reset();
    if (std::exchange(running_, false)) {
      operation_.report("query", error);
    }
  }

  model::QuerySpec query_;
  Mailbox home_;
  Operation operation_;
  bool running_ = false;
  std::shared_ptr<TableTasks> tasks_;
  std::optional<Plan> plan_;
  std::optional<Cursor> cursor_;
};

}  // namespace hbdao::engine
