#pragma once

#include <hbdao/core/function_ref.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/engine/query/plan.hpp>
#include <hbdao/engine/query/position.hpp>
#include <hbdao/engine/query/row_source.hpp>
#include <hbdao/engine/row_codec.hpp>

#include <algorithm>
#include <compare>
#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

namespace hbdao::engine {

using Visitor = FunctionRef<void(Match&)>;
using RowKeys = std::unordered_set<std::string>;

inline Error damaged_token() {
  return Error(Errc::bad_token, "page token is damaged")
      .with_hint("pass `next` or `previous` unchanged, or an empty token for the first page");
}

/// Decodes, checks and if need be sorts the rows of a plan. It must be closed.
class Cursor {
 public:
  /// Gives at most `wanted` rows. `lanes` replaces the route's own.
  Cursor(const Context& context, Call& call, const Plan& plan, std::size_t wanted,
         const Start& start = {}, std::optional<std::vector<Lane>> lanes = std::nullopt)
      : schema_(context.schema),
        call_(call),
        plan_(plan),
        wanted_(wanted),
        backward_(start.backward) {
    const Route& route = plan.route;
    const bool is_share = lanes.has_value();
    if (!is_share) {
      lanes = lanes_from(route, route.sorts ? Start() : start);
    }
    if (route.sorts && start.gap) {
      boundary_ = {make_entity(*schema_.type), ""};
      const auto key = restore_sort_values(plan, start.gap->position, boundary_->entity.get());
      boundary_->key = key.value_or("");
      boundary_is_included_ = start.gap->after == start.backward;
      lanes = key ? std::move(lanes) : std::nullopt;
    }
    if (lanes) {
      const bool up = route.sorts || (route.direction == Direction::forward) != start.backward;
      source_.emplace(context, call, plan, std::move(*lanes),
                      up ? Direction::forward : Direction::backward,
                      route.sorts ? unlimited : std::max<std::size_t>(wanted, 1), is_share);
    }
  }

  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;

  /// For cursors that each read a part of one route. `given` must outlive them.
  void share(RowKeys& given) { given_ = &given; }

  /// Visits some rows, perhaps none; false when no more will come.
  Task<Result<bool>> next(Visitor visit) {
    if (!source_) {
      co_return damaged_token();
    }
    if (wanted_ > 0 && !source_->finished()) {
      call_.renew();
      HBDAO_CO_TRY(candidates, source_->next());
      if (auto taken = take(candidates, visit); !taken) {
        co_return taken.error();
      }
    }
    if (wanted_ > 0 && !source_->finished()) {
      co_return true;
    }
    std::ranges::sort_heap(best_, comes_first());
    for (Kept& kept : std::exchange(best_, {})) {
      Match match{kept.entity, kept.key, nullptr};
      visit(match);
    }
    co_return false;
  }

  Task<> close() {
    if (source_) {
      HBDAO_CO_AWAIT(source_->close());
    }
  }

  /// Runs `work`, which uses this cursor, and closes it whatever happens.
  Task<Result<void>> close_after(Task<Result<void>> work) {
    Result<void> outcome;
    std::exception_ptr thrown;
    try {
      outcome = co_await work;
    } catch (...) {
      thrown = std::current_exception();
    }
    HBDAO_CO_AWAIT(close());
    if (thrown) {
      std::rethrow_exception(thrown);
    }
    co_return outcome;
  }

  /// Visits every row, and closes.
  Task<Result<void>> drain(Visitor visit) { return close_after(visit_all(visit)); }

 private:
  struct Kept {
    OwnedEntity entity;
    std::string key;
  };

  Task<Result<void>> visit_all(Visitor visit) {
    for (;;) {
      HBDAO_CO_TRY(more, next(visit));
      if (!more) {
        co_return Result<void>();
      }
    }
  }

  Result<void> take(std::vector<Candidate>& candidates, Visitor visit) {
    for (Candidate& candidate : candidates) {
      if (wanted_ == 0) {
        break;
      }
      if (!entity_) {
        entity_ = make_entity(*schema_.type);
      }
      const auto matches = decode_if_matching(candidate);
      if (!matches) {
        const auto& on_bad_row = plan_.query.spec.on_bad_row;
        const Errc code = matches.error().code();
        if (!on_bad_row || (code != Errc::bad_cell && code != Errc::history_lost)) {
          return matches.error();
        }
        on_bad_row(matches.error());
      } else if (*matches && plan_.route.sorts) {
        keep_if_among_best(candidate.row.key);
      } else if (*matches && note_if_new(candidate.row.key)) {
        --wanted_;
        Match match{entity_, candidate.place(), candidate.lane};
        visit(match);
      }
    }
    return {};
  }

  /// A row whose indexed value changes may turn up again further on.
  bool note_if_new(std::string_view key) {
    return !plan_.route.may_repeat || given_->emplace(key).second;
  }

  Result<bool> decode_if_matching(Candidate& candidate) {
    if (const auto& past = plan_.query.past) {
      const auto rewound = past->rewind(candidate.row);
      if (!rewound || !holds_entity(schema_, candidate.row)) {
        return rewound ? Result<bool>(false) : rewound.error();
      }
    }
    void* entity = entity_.get();
    if (auto decoded = decode_row(schema_, candidate.row, plan_.tested_cells, entity); !decoded) {
      return decoded.error();
    }
    // An entry may be left from an older value, or await a commit that never comes.
    if (const Index* index = plan_.route.index) {
      const auto entry_key = index->layout.encode(entity);
      if (!entry_key || *entry_key != candidate.entry.key) {
        return false;
      }
    }
    auto holds = plan_.query.where.holds(entity);
    if (!holds || !*holds) {
      return holds;
    }
    if (auto decoded = decode_cells(schema_, candidate.row, plan_.other_cells, entity); !decoded) {
      return decoded.error();
    }
    return true;
  }

  /// In the direction of reading.
  [[nodiscard]] std::weak_ordering order_of(const void* entity, std::string_view key,
                                            const Kept& other) const {
    std::weak_ordering order = std::weak_ordering::equivalent;
    for (const Order& term : plan_.query.order) {
      order = std::is_eq(order) ? term.compare_entities(entity, other.entity.get()) : order;
    }
    order = std::is_eq(order) ? key <=> std::string_view(other.key) : order;
    return backward_ ? 0 <=> order : order;
  }

  [[nodiscard]] std::function<bool(const Kept&, const Kept&)> comes_first() const {
    return [this](const Kept& a, const Kept& b) {
      return std::is_lt(order_of(a.entity.get(), a.key, b));
    };
  }

  void keep_if_among_best(std::string_view key) {
    if (boundary_) {
      const auto order = order_of(entity_.get(), key, *boundary_);
      if (std::is_lt(order) || (std::is_eq(order) && !boundary_is_included_)) {
        return;
      }
    }
    const bool is_full = best_.size() == wanted_;
    if ((is_full && !std::is_lt(order_of(entity_.get(), key, best_.front()))) ||
        !note_if_new(key)) {
      return;
    }
    if (is_full) {
      given_->erase(best_.front().key);
      std::ranges::pop_heap(best_, comes_first());
      best_.pop_back();
    }
    best_.push_back({std::move(entity_), std::string(key)});
    std::ranges::push_heap(best_, comes_first());
  }

  const Schema& schema_;
  Call& call_;
  const Plan& plan_;
  std::size_t wanted_;
  bool backward_;
  std::optional<RowSource> source_;
  OwnedEntity entity_{nullptr, nullptr};
  RowKeys own_keys_;
  RowKeys* given_ = &own_keys_;

  // When the client sorts.
  std::optional<Kept> boundary_;
  bool boundary_is_included_ = false;
  std::vector<Kept> best_;  ///< A heap, with the last of them in front.
};

}  // namespace hbdao::engine
