#pragma once

#include <hbdao/engine/context.hpp>
#include <hbdao/engine/row_codec.hpp>
#include <hbdao/engine/write/lockstep.hpp>
#include <hbdao/engine/write/row_writer.hpp>
#include <hbdao/model/engine.hpp>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Rows that go through a protocol together.
inline constexpr std::size_t rows_per_round = 1'000;

using model::Verb;
using Slots = std::span<model::Slot* const>;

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

inline Result<void> first_failure(std::span<const model::Slot> slots) {
  const auto failed =
      std::ranges::find_if(slots, [](const model::Slot& slot) { return slot.error.has_value(); });
  return failed != slots.end() ? *failed->error : Result<void>();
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

inline Task<> read_rows(const Context& context, Call& call, Verb verb, Slots slots) {
  const Schema& schema = context.schema;
  while (!slots.empty()) {
    const Slots round = slots.first(std::min(slots.size(), rows_per_round));
    slots = slots.subspan(round.size());
    std::vector<std::string> keys;
    std::vector<RowOp> gets;
    keys.reserve(round.size());
    gets.reserve(round.size());
    for (model::Slot* slot : round) {
      if (!keys.emplace_back(row_key_for(schema, Lookup::optional, *slot)).empty()) {
        gets.push_back({schema.table, keys.back(), Get{schema.families}});
      }
    }
    HBDAO_CO_AWAIT(execute_all(context.store, call, gets));
    auto get = gets.begin();
    for (std::size_t i = 0; i < round.size(); ++i) {
      if (keys[i].empty()) {
        continue;
      }
      model::Slot& slot = *round[i];
      const RowOp& op = *get++;
      slot.error = op.error;
      slot.hit = holds_entity(schema, op.found) && has_same_key(schema, op.found, slot.entity);
      if (slot.hit && verb == Verb::get) {
        if (auto decoded = decode_cells(schema, op.found, schema.cells, slot.entity); !decoded) {
          slot.error = decoded.error();
        }
      }
    }
    if (!slots.empty()) {
      renew_after_progress(call, round);
    }
  }
}

inline Task<> run_for_slots(Lockstep& steps, std::span<Task<>> rows, Slots slots) {
  HBDAO_CO_LET(started, steps.run(rows));
  for (model::Slot* slot : started ? Slots() : slots) {
    slot->error = started.error();
  }
}

inline Task<> write_rows(const Context& context, Call& call, const WriteOrder& order, Slots slots) {
  const Lookup lookup = order.creates()                  ? Lookup::creates
                        : order.action == Action::update ? Lookup::required
                                                         : Lookup::optional;
  while (!slots.empty()) {
    const std::size_t most = std::min(slots.size(), rows_per_round);
    Lockstep steps(context, call);
    std::deque<std::string> keys;
    std::unordered_set<std::string_view> taken;
    std::deque<RowWriter> writers;
    std::vector<Task<>> rows;
    std::size_t count = 0;
    for (; count < most; ++count) {
      const std::string& key =
          keys.emplace_back(row_key_for(context.schema, lookup, *slots[count]));
      if (key.empty()) {
        continue;
      }
      // A repeated key waits for the next round, which keeps the order of the input.
      if (most > 1 && !taken.insert(key).second) {
        break;
      }
      rows.push_back(writers.emplace_back(context, steps, order, *slots[count], key).run());
    }
    HBDAO_CO_AWAIT(run_for_slots(steps, rows, slots.first(count)));
    if (count < slots.size()) {
      renew_after_progress(call, slots.first(count));
    }
    slots = slots.subspan(count);
  }
}

}  // namespace hbdao::engine
