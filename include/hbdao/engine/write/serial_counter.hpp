#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/engine/catalog/catalog_cache.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/query/cursor.hpp>
#include <hbdao/engine/query/plan.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace hbdao::engine {

/// A date as yyyymmdd.
using Day = std::uint64_t;

/// Consecutive counts of one day. Those past the day's last are unusable.
struct Drawn {
  std::uint64_t first = 0;
  bool seen_missing = false;  ///< Whether a scan found none of their rows.
};

/// Whether a draw should look for rows that have its numbers.
enum class Check { skip, scan };

/// The daily counters of one entity, in the serial table. Safe to call concurrently.
class SerialCounter {
 public:
  explicit SerialCounter(const Context& context)
      : context_(context), schema_(context.schema), format_(*schema_.serial) {}

  [[nodiscard]] Result<Day> today() const {
    using namespace std::chrono;
    const auto& clock = context_.options.clock;
    const auto now = floor<minutes>(clock ? clock() : system_clock::now());
    const year_month_day date{floor<days>(now + schema_.serial->utc_offset)};
    if (date.year() < year{0} || date.year() > year{3999}) {
      return Error(Errc::invalid_argument, "clock is outside the years 0 to 3999");
    }
    return static_cast<Day>(int{date.year()}) * 10'000 + Day{unsigned{date.month()}} * 100 +
           unsigned{date.day()};
  }

  /// Gives `entity` its id, and returns that id's number.
  Result<std::uint64_t> assign(Day day, std::uint64_t count, void* entity) const {
    if (count >= format_.per_day()) {
      return Error(Errc::serial_exhausted, "the day has no serial number left")
          .with("table", schema_.table)
          .with("day", day)
          .with("limit", format_.per_day() - 1)
          .with_hint("a wider serial needs a new table, since keys must keep one width");
    }
    const std::uint64_t number = day * format_.per_day() + count;
    schema_.serial->field().parse(format_.id(number), entity);
    return number;
  }

  [[nodiscard]] Error too_late() const {
    return Error(Errc::deadline_exceeded, "no serial number could be drawn in time")
        .with("table", schema_.serial_table);
  }

  /// The serial table may be new.
  void forget() {
    const std::lock_guard lock(mutex_);
    seen_.reset();
  }

  Task<Result<Drawn>> draw(Call& call, Day day, std::size_t amount, Check check) {
    const std::string row = row_of(day);
    const auto wanted = static_cast<std::int64_t>(amount);
    // The free end of a range whose start was taken. A day has too few numbers to waste it.
    std::int64_t spare = 0;
    std::int64_t last_spare = 0;
    for (int attempt = 0;; ++attempt) {
      const std::optional<std::uint64_t> seen = highest_seen(day);
      if (!seen && attempt == 0) {
        HBDAO_CO_CHECK(begin_day(call, day));
      }
      // A number matters only once its row's commit has followed.
      RowOp op{schema_.serial_table, row,
               Increment{default_family, qualifier, wanted - spare, std::nullopt, true}};
      HBDAO_CO_LET(done, execute_one(context_.store, call, op));
      // A lost increment leaves a gap in the numbers, and nothing worse.
      if (!done && done.error().code() != Errc::outcome_unknown) {
        co_return done.error();
      }
      const bool consecutive = done && (spare == 0 || op.total == last_spare + wanted - spare);
      spare = 0;
      if (consecutive) {
        HBDAO_CO_TRY(drawn, accept(call, day, op.total, amount, seen.value_or(0), check));
        if (drawn) {
          co_return *drawn;
        }
        HBDAO_CO_TRY(used, catch_up(call, day, seen.value_or(0), Effort::whatever_it_takes));
        last_spare = op.total;
        spare = op.total > used ? std::min(op.total - used, wanted - 1) : 0;
      }
      if (call.expired()) {
        co_return too_late().with_cause(done ? "" : done.error().message());
      }
      if (!done) {
        HBDAO_CO_AWAIT(call.back_off(attempt, std::chrono::milliseconds(1)));
      }
    }
  }

  enum class Effort { only_if_cheap, whatever_it_takes };

  /// Raises the day's counter to its last stored id, and at least to `floor`. Gives that count.
  Task<Result<std::int64_t>> catch_up(Call& call, Day day, std::uint64_t floor, Effort effort) {
    HBDAO_CO_TRY(last, last_stored(call, day, 1, format_.per_day() - 1, effort));
    const auto target = static_cast<std::int64_t>(std::max(floor, last.count));
    const std::string row = row_of(day);
    for (;;) {
      // Compared and set, since rivals that each added the difference would overshoot.
      RowOp get{schema_.serial_table, row, Get{}};
      HBDAO_CO_CHECK(execute_one(context_.store, call, get));
      const Cell* cell = get.found.find(default_family, qualifier);
      const std::string_view stored = cell != nullptr ? cell->value : "";
      if ((stored.size() == 8 ? read_big_endian<std::int64_t>(stored.data()) : 0) >= target) {
        co_return target;
      }
      std::string raised;
      append_big_endian(raised, target);
      Mutation raise;
      raise.guard = Guard{default_family, qualifier, std::string(stored)};
      raise.put(default_family, qualifier, raised);
      RowOp set{schema_.serial_table, row, std::move(raise)};
      HBDAO_CO_LET(done, execute_one(context_.store, call, set));
      if (!done && done.error().code() != Errc::outcome_unknown) {
        co_return done.error();
      }
      if (call.expired()) {
        co_return Error(Errc::deadline_exceeded, "serial counter could not be raised in time")
            .with("table", schema_.serial_table);
      }
    }
  }

 private:
  static constexpr std::string_view qualifier = "LAST";

  struct LastStored {
    std::uint64_t count = 0;  ///< 0 if there is none.
    bool certain = false;     ///< An index lacks other programs' rows.
  };

  [[nodiscard]] std::string row_of(Day day) const {
    std::string row = schema_.name + ":" + schema_.serial->prefix;
    append_digits(row, day, 8);
    return row;
  }

  std::optional<std::uint64_t> highest_seen(Day day) const {
    const std::lock_guard lock(mutex_);
    return seen_ && seen_->first == day ? std::optional(seen_->second) : std::nullopt;
  }

  /// A counter that is missing is just a new day's, unless the entity has none at all.
  Task<Result<std::int64_t>> begin_day(Call& call, Day day) {
    const std::string prefix = schema_.name + ":";
    const Scan any_day{
        .table = schema_.serial_table, .range = {prefix, after_prefix(prefix)}, .max_rows = 1};
    HBDAO_CO_TRY(counters, context_.store.scan(call, any_day));
    const Effort effort = counters.rows.empty() ? Effort::whatever_it_takes : Effort::only_if_cheap;
    HBDAO_CO_LET(used, catch_up(call, day, 0, effort));
    co_return used;
  }

  /// None if the counter was behind.
  Task<Result<std::optional<Drawn>>> accept(Call& call, Day day, std::int64_t total,
                                            std::size_t amount, std::uint64_t seen, Check check) {
    const auto last = static_cast<std::uint64_t>(total);
    Drawn drawn{last - amount + 1};
    bool behind = total < 0 || last < seen + amount;
    if (!behind && check == Check::scan && drawn.first < format_.per_day()) {
      HBDAO_CO_TRY(stored,
                   last_stored(call, day, drawn.first, std::min(last, format_.per_day() - 1),
                               Effort::only_if_cheap));
      drawn.seen_missing = stored.certain;
      behind = stored.count > 0;
    }
    if (behind) {
      co_return std::optional<Drawn>();
    }
    const std::lock_guard lock(mutex_);
    seen_ = {day, seen_ && seen_->first == day ? std::max(seen_->second, last) : last};
    co_return std::optional(drawn);
  }

  /// Among the day's counts from `low` to `high`. Cheap means that a key or index has the order.
  Task<Result<LastStored>> last_stored(Call& call, Day day, std::uint64_t low, std::uint64_t high,
                                       Effort effort) {
    const Field& id = schema_.serial->field();
    const std::uint64_t base = day * format_.per_day();
    BoundQuery query{.order = {{&id, true}}, .select = std::vector<const Field*>()};
    query.where.children = {Test{Op::greater_equal, {}, &id, {format_.id(base + low)}},
                            Test{Op::less_equal, {}, &id, {format_.id(base + high)}}};
    query.spec.on_bad_row = [](const Error& /*row is not ours*/) {};
    query.spec.limit = foreign_ids_tolerated;
    HBDAO_CO_TRY(permit, context_.catalog.permit(call, Access::read));
    const auto plan = Planner::plan(context_, *permit, std::move(query));
    if (!plan) {
      co_return plan.error();
    }
    LastStored last;
    const bool cheap = !plan->route.sorts || plan->route.ranges.narrowness > 0;
    if (!cheap && effort == Effort::only_if_cheap) {
      co_return last;
    }
    std::size_t rows = 0;
    const auto visit = [&](Match& match) {
      ++rows;
      const auto number = format_.number(std::get<std::string_view>(id.scalar(match.entity.get())));
      last.count = std::max(last.count, number.value_or(base) - base);
    };
    // Nearly always the first row is the answer, unless another program's id sorts among ours.
    for (const std::size_t wanted : {std::size_t{1}, foreign_ids_tolerated}) {
      rows = 0;
      Cursor cursor(context_, call, *plan, wanted);
      HBDAO_CO_CHECK(cursor.drain(visit));
      if (last.count > 0 || rows < wanted) {
        last.certain = plan->route.index == nullptr;
        break;
      }
    }
    co_return last;
  }

  static constexpr std::size_t foreign_ids_tolerated = 1'000;

  const Context& context_;
  const Schema& schema_;
  SerialFormat format_;

  mutable std::mutex mutex_;
  /// The highest count drawn here on the latest day. A counter below it has been lost.
  std::optional<std::pair<Day, std::uint64_t>> seen_;
};

}  // namespace hbdao::engine
