#pragma once

#include <hbdao/engine/context.hpp>
#include <hbdao/engine/row_codec.hpp>
#include <hbdao/engine/write/lockstep.hpp>
#include <hbdao/engine/write/row_writer.hpp>
#include <hbdao/model/engine.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Rows that go through a protocol together.
inline constexpr std::size_t rows_per_round = 1'000;

using model::Verb;
using Slots = std::span<model::Slot* const>;

inline Slots take_round(Slots& slots) {
  const Slots round = slots.first(std::min(slots.size(), rows_per_round));
  slots = slots.subspan(round.size());
  return round;
}

/// Gives a long batch more time, unless the store has stopped answering.
inline void renew_after_progress(Call& call, Slots round) {
  const auto answered = [](const model::Slot* slot) {
    const Errc code = slot->error ? slot->error->code() : Errc::none;
    return code != Errc::unavailable && code != Errc::deadline_exceeded &&
           code != Errc::outcome_unknown;
  };
  if (std::ranges::any_of(round, answered)) {
    call.renew();
  }
}

enum class Lookup { optional, required, creates };

/// The slot's row key; or empty, with the slot's outcome set.
inline std::string row_key_for(const Schema& schema, Lookup lookup, model::Slot& slot) {
  const bool creates = lookup == Lookup::creates;
  auto key = creates ? encode_new_key(schema, slot.entity) : encode_key(schema, slot.entity);
  if (key) {
    return std::move(*key);
  }
  // An id that is no serial names no row, whether or not the key has a place for it.
  if (creates || schema.serial == nullptr || has_serial_id(schema, slot.entity)) {
    slot.error = key.error();
  } else if (lookup == Lookup::required) {
    slot.error = Error(Errc::not_found, "no such row").with("table", schema.table);
  }
  return "";
}

inline Task<> run_for_slots(Lockstep& steps, std::span<Task<>> rows, Slots slots) {
  HBDAO_CO_LET(started, steps.run(rows));
  for (model::Slot* slot : started ? Slots() : slots) {
    slot->error = started.error();
  }
}

/// A slot with its row key, and how many earlier slots of its round have that key too.
struct Turn {
  model::Slot* slot;
  std::string key;
  std::size_t number = 0;
};

/// Sorted by number. A repeated key waits its turn, which keeps the order of the input.
inline std::vector<Turn> take_turns(const Schema& schema, Lookup lookup, Slots round) {
  std::vector<Turn> turns;
  turns.reserve(round.size());
  for (model::Slot* slot : round) {
    if (std::string key = row_key_for(schema, lookup, *slot); !key.empty()) {
      turns.push_back({slot, std::move(key)});
    }
  }
  if (turns.size() > 1) {
    std::unordered_map<std::string_view, std::size_t> seen(turns.size());
    for (Turn& turn : turns) {
      turn.number = seen[turn.key]++;
    }
    std::ranges::stable_sort(turns, {}, &Turn::number);
  }
  return turns;
}

/// The keys are distinct.
inline Task<> write_together(const Context& context, Call& call, const WriteOrder& order,
                             std::span<Turn> turns) {
  while (!turns.empty()) {
    Lockstep steps(context, call);
    std::vector<RowWriter> writers;
    std::vector<Task<>> rows;
    std::vector<model::Slot*> slots;
    writers.reserve(turns.size());
    rows.reserve(turns.size());
    slots.reserve(turns.size());
    for (const Turn& turn : turns) {
      turn.slot->error.reset();
      slots.push_back(turn.slot);
      rows.push_back(writers.emplace_back(context, steps, order, *turn.slot, turn.key).run());
    }
    HBDAO_CO_AWAIT(run_for_slots(steps, rows, slots));
    renew_after_progress(call, slots);
    // Writes that a change in the catalog has overtaken start again under the new one.
    const auto finished = std::ranges::partition(turns, [&steps](const Turn& turn) {
      return steps.overtaken() && turn.slot->error && turn.slot->error->code() == Errc::conflict;
    });
    turns = turns.first(turns.size() - finished.size());
  }
}

inline Task<> write_rows(const Context& context, Call& call, const WriteOrder& order, Slots slots) {
  const Lookup lookup = order.creates()                  ? Lookup::creates
                        : order.action == Action::update ? Lookup::required
                                                         : Lookup::optional;
  while (!slots.empty()) {
    const Slots round = take_round(slots);
    std::vector<Turn> turns = take_turns(context.schema, lookup, round);
    for (auto first = turns.begin(); first != turns.end();) {
      const auto last =
          std::ranges::upper_bound(first, turns.end(), first->number, {}, &Turn::number);
      HBDAO_CO_AWAIT(write_together(context, call, order, std::span(first, last)));
      first = last;
    }
  }
}

}  // namespace hbdao::engine
