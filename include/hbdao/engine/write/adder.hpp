#pragma once

#include <hbdao/engine/catalog/catalog_cache.hpp>
#include <hbdao/engine/write/batch.hpp>
#include <hbdao/engine/write/serial_counter.hpp>
#include <hbdao/engine/write/serial_desk.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// `add` is `insert` under a drawn id, drawn again if a row has it.
class Adder {
 public:
  explicit Adder(const Context& context)
      : context_(context), counter_(context), desk_(context, counter_) {}

  [[nodiscard]] SerialCounter& counter() { return counter_; }

  Task<> add_rows(Call& call, Slots slots) {
    while (!slots.empty()) {
      const Slots round = take_round(slots);
      HBDAO_CO_AWAIT(add_round(call, counter_.today(), round));
      if (!slots.empty()) {
        renew_after_progress(call, round);
      }
    }
  }

  Task<> add_round(Call& call, Result<Day> day, Slots round) {
    std::vector<model::Slot*> pending(round.begin(), round.end());
    Result<void> outcome = day ? Result<void>() : day.error();
    while (outcome && !pending.empty()) {
      HBDAO_CO_LET(attempted, attempt(call, *day, pending));
      outcome = attempted;
    }
    for (model::Slot* slot : pending) {
      slot->error = outcome.error();
    }
  }

 private:
  /// Leaves in `pending` those whose ids were taken.
  Task<Result<void>> attempt(Call& call, Day day, std::vector<model::Slot*>& pending) {
    HBDAO_CO_TRY(drawn, desk_.draw(call, day, pending.size()));
    std::vector<model::Slot*> numbered;
    std::uint64_t count = drawn.first;
    for (model::Slot* slot : std::exchange(pending, {})) {
      const auto assigned = counter_.assign(day, count++, slot->entity);
      slot->error = assigned ? std::nullopt : std::optional(assigned.error());
      if (assigned) {
        numbered.push_back(slot);
      }
    }
    const WriteOrder order{
        .action = Action::insert, .returns_entity = true, .seen_missing = drawn.seen_missing};
    HBDAO_CO_AWAIT(write_rows(context_, call, order, numbered));

    std::uint64_t taken = 0;
    for (std::size_t i = 0; i < numbered.size(); ++i) {
      if (numbered[i]->error && numbered[i]->error->code() == Errc::already_exists) {
        pending.push_back(numbered[i]);
        taken = drawn.first + i;
      }
    }
    if (!pending.empty()) {
      HBDAO_CO_CHECK(counter_.catch_up(call, day, taken, SerialCounter::Effort::whatever_it_takes));
    }
    co_return Result<void>();
  }

  const Context& context_;
  SerialCounter counter_;
  SerialDesk desk_;
};

}  // namespace hbdao::engine
