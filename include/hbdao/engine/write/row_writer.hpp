#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/marker.hpp>
#include <hbdao/engine/query/test.hpp>
#include <hbdao/engine/row_codec.hpp>
#include <hbdao/engine/write/lockstep.hpp>
#include <hbdao/engine/write/row_change.hpp>
#include <hbdao/model/engine.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace hbdao::engine {

using model::Verb;

/// What a batch of writes has in common.
struct WriteOrder {
  Verb verb;
  FunctionRef<void(void*)> change{};
  const Test* only_if = nullptr;
  /// The row was just seen to be missing, so the first attempt need not read it.
  bool seen_missing = false;
};

/// Writes one row, by the protocol that docs/writes.md explains.
class RowWriter {
 public:
  RowWriter(const Context& context, Lockstep& steps, const WriteOrder& order, model::Slot& slot,
            std::string_view row_key)
      : context_(context),
        schema_(context.schema),
        steps_(steps),
        call_(steps.call()),
        order_(order),
        slot_(slot),
        row_key_(row_key) {}

  Task<> run() {
    std::exception_ptr thrown;
    try {
      HBDAO_CO_LET(written, write());
      if (!written) {
        slot_.error = written.error();
      }
    } catch (...) {
      thrown = std::current_exception();
    }
    if (!own_blank_.empty() && Marker(schema_, row_).text() == own_blank_) {
      HBDAO_CO_AWAIT(remove_own_blank());
    }
    if (thrown) {
      std::rethrow_exception(thrown);
    }
  }

 private:
  enum class Outcome { done, start_again, conflict };

  /// Index repair may delete an entry that is an hour old, so no write may take that long.
  static constexpr std::chrono::minutes longest_write{10};

  [[nodiscard]] Error failure(Errc code, std::string_view summary) const {
    return row_error(schema_, row_key_, code, summary);
  }

  [[nodiscard]] bool creates() const {
    return order_.verb != Verb::update && order_.verb != Verb::erase;
  }

  Task<Result<void>> write() {
    if (creates()) {
      auto cells = encode_cells(schema_, row_key_, slot_.entity);
      if (!cells) {
        co_return cells.error();
      }
      cells_ = std::move(*cells);
    }
    if (order_.verb == Verb::put && cells_.deletes() == 0 && schema_.indexes.empty() &&
        !schema_.hashed_only) {
      HBDAO_CO_LET(put, put_plainly());
      co_return put;
    }
    const Instant give_up = std::min(call_.deadline(), call_.now() + longest_write);
    for (int attempts = 0, conflicts = 0;; ++attempts) {
      if (attempts > 0 || !order_.seen_missing) {
        HBDAO_CO_CHECK(read());
      }
      HBDAO_CO_TRY(outcome, attempt());
      if (outcome == Outcome::done) {
        co_return Result<void>();
      }
      if (outcome == Outcome::conflict) {
        HBDAO_CO_AWAIT(
            steps_.wait_until(call_.retry_time(std::min(conflicts++, 8), first_pause())));
      }
      if (call_.now() >= give_up) {
        co_return failure(Errc::conflict, "other writers kept changing the row");
      }
    }
  }

  [[nodiscard]] Duration first_pause() const {
    return std::chrono::microseconds(context_.traits.remote ? 200 : 10);
  }

  /// An erase takes the other families' cells too.
  [[nodiscard]] RowOp get_row() const {
    return {schema_.table, row_key_, order_.verb == Verb::erase ? Get{} : Get{schema_.families}};
  }

  Task<Result<void>> read() {
    RowOp get = get_row();
    HBDAO_CO_AWAIT(steps_.send(get));
    if (get.error) {
      co_return *get.error;
    }
    row_ = std::move(get.found);
    read_at_ = call_.now();
    co_return Result<void>();
  }

  Task<Result<Outcome>> attempt() {
    const auto proceed = judge_row();
    if (!proceed || !*proceed) {
      co_return proceed ? Result<Outcome>(Outcome::done) : proceed.error();
    }
    // "No marker" is true again after an erase, so only a create may rely on it.
    if (Marker(schema_, row_).absent() && holds_entity(schema_, row_)) {
      HBDAO_CO_CHECK(put_blank());
      co_return Outcome::start_again;
    }
    RowChange change(schema_, row_key_, row_, context_.tokens.next());
    const auto needed = describe_change(change);
    if (!needed) {
      co_return needed.error();
    }
    bool committed = true;
    if (*needed) {
      change.guard();
      HBDAO_CO_TRY(accepted, send_change(change));
      committed = accepted;
    }
    slot_.hit = committed;
    co_return committed ? Outcome::done : Outcome::conflict;
  }

  /// Whether there is anything to write, given the row as read.
  Result<bool> judge_row() {
    const bool exists = holds_entity(schema_, row_);
    const bool ours = exists && has_same_key(schema_, row_, slot_.entity);
    if (creates()) {
      if (exists && !ours) {
        return failure(Errc::invalid_argument, "another key with the same hash has this row")
            .with_hint("put the hashed members in the key too, or take more of the hash");
      }
      if (exists && order_.verb != Verb::put) {
        return failure(Errc::already_exists, "row already exists");
      }
      return true;
    }
    if (!ours) {
      return order_.verb == Verb::erase ? Result<bool>(false)
                                        : failure(Errc::not_found, "no such row");
    }
    if (order_.verb == Verb::erase && order_.only_if == nullptr) {
      return true;
    }
    CellList wanted = schema_.cells;
    if (order_.verb == Verb::erase) {
      std::vector<const Field*> tested = schema_.key_cells;
      order_.only_if->list_fields(tested);
      wanted = schema_.cells_for(tested);
    }
    if (auto decoded = decode_row(schema_, row_, wanted, slot_.entity); !decoded) {
      return decoded.error();
    }
    return order_.only_if != nullptr ? order_.only_if->holds(slot_.entity) : true;
  }

  /// False if an update changed nothing.
  Result<bool> describe_change(RowChange& change) {
    if (order_.verb == Verb::update) {
      return describe_update(change);
    }
    auto described = creates() ? change.write(slot_.entity, cells_, nullptr) : change.erase();
    return described ? Result<bool>(true) : described.error();
  }

  Result<bool> describe_update(RowChange& change) {
    const auto before = encode_cells(schema_, row_key_, slot_.entity);
    if (!before) {
      return before.error();
    }
    order_.change(slot_.entity);
    const auto key = schema_.key.encode(slot_.entity);
    if (!key || *key != row_key_ || !has_same_key(schema_, row_, slot_.entity)) {
      return failure(Errc::invalid_argument, "update changed the key")
          .with_hint("insert the entity under its new key, and erase the old one");
    }
    const auto after = encode_cells(schema_, row_key_, slot_.entity);
    if (!after) {
      return after.error();
    }
    for (std::size_t i = 0; i < after->size(); ++i) {
      if ((*before)[i].value != (*after)[i].value) {
        const auto described = change.write(slot_.entity, *after, &*before);
        return described ? Result<bool>(true) : described.error();
      }
    }
    return false;
  }

  Task<Result<void>> put_plainly() {
    RowChange change(schema_, row_key_, row_, context_.tokens.next());
    if (auto described = change.overwrite(slot_.entity, std::move(cells_)); !described) {
      co_return described;
    }
    HBDAO_CO_CHECK(commit(change));
    co_return Result<void>();
  }

  /// Entries first, commit second, old entries last: so a stored row never lacks an entry.
  Task<Result<bool>> send_change(RowChange& change) {
    HBDAO_CO_AWAIT(steps_.send(change.new_entries));
    if (auto prepared = check_prepared(change.new_entries); !prepared) {
      co_return prepared.error();
    }
    HBDAO_CO_LET(committed, commit(change));
    if (!committed && committed.error().code() == Errc::outcome_unknown) {
      own_blank_.clear();
      co_return committed;
    }
    // Readers pass over dead entries, so failing to delete them is no failure of the write.
    if (committed && *committed) {
      own_blank_.clear();
      HBDAO_CO_AWAIT(steps_.send(change.old_entries));
    } else {
      auto undo = change.undo();
      HBDAO_CO_AWAIT(steps_.send(undo));
    }
    co_return committed;
  }

  /// False if the guard refused it. After a lost reply, the marker says what happened.
  Task<Result<bool>> commit(RowChange& change) {
    RowOp& op = change.commit;
    const Mutation& mutation = change.mutation();
    const Instant not_before = mutation.deletes() > 0 ? context_.next_tick(read_at_) : Instant{};
    std::optional<Error> lost_reply;
    for (int resends = 0;; ++resends) {
      op.error.reset();
      HBDAO_CO_AWAIT(
          steps_.send(op, resends == 0 ? not_before : call_.retry_time(resends, first_pause())));
      if (op.error && op.error->code() == Errc::outcome_unknown) {
        lost_reply = op.error;
      }
      if (!op.error && op.applied) {
        co_return true;
      }
      if (!lost_reply) {
        co_return op.error ? Result<bool>(*op.error) : false;
      }
      RowOp get = get_row();
      HBDAO_CO_AWAIT(steps_.send(get));
      const Marker now(schema_, get.found);
      if (now.mentions(change.token())) {
        co_return true;
      }
      // A late copy of a write that is plain, or tests "absent", could undo later writes.
      const bool repeatable =
          mutation.guard && !now.absent() && now.text() == mutation.guard->value;
      if (!repeatable || call_.expired()) {
        co_return *lost_reply;
      }
    }
  }

  Task<Result<void>> put_blank() {
    own_blank_ = Marker::blank_sign + context_.tokens.next();
    Mutation blank;
    blank.guard = Guard{schema_.marker.family, schema_.marker.qualifier, ""};
    blank.put(schema_.marker.family, schema_.marker.qualifier, own_blank_);
    RowOp op{schema_.table, row_key_, std::move(blank)};
    HBDAO_CO_AWAIT(steps_.send(op));
    // After a lost reply, the next read shows whether it is there.
    if (op.error && op.error->code() != Errc::outcome_unknown) {
      co_return *op.error;
    }
    co_return Result<void>();
  }

  Task<> remove_own_blank() {
    const Cell& cell = *row_.find(schema_.marker.family, schema_.marker.qualifier);
    Mutation removal;
    removal.guard = Guard{cell.family, cell.qualifier, own_blank_};
    removal.remove(cell.family, cell.qualifier, cell.timestamp);
    RowOp op{schema_.table, row_key_, std::move(removal)};
    HBDAO_CO_AWAIT(steps_.send(op, context_.next_tick(read_at_)));
  }

  const Context& context_;
  const Schema& schema_;
  Lockstep& steps_;
  Call& call_;
  const WriteOrder& order_;
  model::Slot& slot_;
  std::string_view row_key_;

  Mutation cells_;
  Row row_;
  Instant read_at_;
  std::string own_blank_;
};

}  // namespace hbdao::engine
