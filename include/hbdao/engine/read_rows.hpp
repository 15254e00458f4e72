#pragma once

#include <hbdao/engine/rewinder.hpp>
#include <hbdao/engine/row_codec.hpp>
#include <hbdao/engine/write/batch.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace hbdao::engine {

/// What a batch of reads has in common.
struct ReadOrder {
  Get get;
  const CellList& cells;  ///< To decode.
  std::optional<Rewinder> past{};
};

inline Task<> read_rows(const Context& context, Call& call, const ReadOrder& order, Slots slots) {
  const Schema& schema = context.schema;
  while (!slots.empty()) {
    const Slots round = take_round(slots);
    std::vector<std::string> keys;
    std::vector<RowOp> gets;
    keys.reserve(round.size());
    gets.reserve(round.size());
    for (model::Slot* slot : round) {
      if (!keys.emplace_back(row_key_for(schema, Lookup::optional, *slot)).empty()) {
        gets.push_back({schema.table, keys.back(), order.get});
      }
    }
    HBDAO_CO_AWAIT(execute_all(context.store, call, gets));
    auto get = gets.begin();
    for (std::size_t i = 0; i < round.size(); ++i) {
      if (keys[i].empty()) {
        continue;
      }
      model::Slot& slot = *round[i];
      RowOp& op = *get++;
      Result<void> outcome = op.error     ? Result<void>(*op.error)
                             : order.past ? order.past->rewind(op.found)
                                          : Result<void>();
      slot.hit =
          outcome && holds_entity(schema, op.found) && has_same_key(schema, op.found, slot.entity);
      if (slot.hit) {
        outcome = decode_cells(schema, op.found, order.cells, slot.entity);
      }
      if (!outcome) {
        slot.error = outcome.error();
      }
    }
    if (!slots.empty()) {
      renew_after_progress(call, round);
    }
  }
}

}  // namespace hbdao::engine
