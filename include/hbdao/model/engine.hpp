#pragma once

#include <hbdao/core/function_ref.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/core/time_range.hpp>
#include <hbdao/model/entity.hpp>
#include <hbdao/model/query.hpp>
#include <hbdao/model/requests.hpp>

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>

/// What the thin templates of the DAO call.
namespace hbdao::model {

/// A query's results, batch by batch.
class Stream {
 public:
  virtual ~Stream() = default;
  /// Gives `sink` some rows, perhaps none; false when no more will come.
  virtual Result<bool> next(Sink sink) = 0;
};

/// Whom to tell that a call has ended.
struct Continuation {
  void (*function)(void* context) = nullptr;
  void* context = nullptr;
};

/// A call under way on another thread. It must have ended before it is destroyed.
class Pending {
 public:
  virtual ~Pending() = default;

  [[nodiscard]] virtual bool ready() const = 0;
  virtual void wait() = 0;
  virtual void cancel() = 0;
  /// False, and `next` is never called, if it has ended. Otherwise nobody else may wait for it.
  virtual bool when_ready(Continuation next) = 0;
  /// Throws what one of the user's callbacks threw, if any did.
  virtual void rethrow() const = 0;
};

/// What `Dao::with` narrows. Whatever is unset stays as it was.
struct Limits {
  std::optional<std::chrono::nanoseconds> timeout{};
  std::optional<std::chrono::steady_clock::time_point> until{};
  std::stop_token stop{};
  TimeRange time{};
};

/// One entity's tables in one database. It keeps the database alive.
class Table {
 public:
  virtual ~Table() = default;

  /// Runs the call on this thread.
  virtual void run(Request& request) = 0;
  /// Starts it on one of the database's. The request and this table must outlive it.
  virtual std::unique_ptr<Pending> start(Request& request) = 0;
  /// This table must outlive it.
  virtual std::unique_ptr<Stream> stream(const QuerySpec& query) = 0;

  [[nodiscard]] virtual std::shared_ptr<Table> with(const Limits& limits) const = 0;

  /// A copy of `base`, or of the empty query, after `change`.
  [[nodiscard]] virtual std::shared_ptr<const QuerySpec> refine(
      const QuerySpec* base, FunctionRef<void(QuerySpec&)> change) const = 0;
};

class Engine {
 public:
  virtual ~Engine() = default;
  /// If the annotations are wrong, the table's every call says so.
  virtual std::shared_ptr<Table> table(const EntityType& type) = 0;
  virtual void close() = 0;
};

}  // namespace hbdao::model
