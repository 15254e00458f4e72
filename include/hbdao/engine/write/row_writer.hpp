#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/marker.hpp>
#include <hbdao/engine/query/test.hpp>
#include <hbdao/engine/row_codec.hpp>
#include <hbdao/engine/write/collections.hpp>
#include <hbdao/engine/write/committer.hpp>
#include <hbdao/engine/write/foreign_guards.hpp>
#include <hbdao/engine/write/lockstep.hpp>
#include <hbdao/engine/write/row_change.hpp>
#include <hbdao/engine/write/row_steps.hpp>
#include <hbdao/model/engine.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace hbdao::engine {

enum class Action {
  insert,
  put,
  update,
  erase,
  /// Changes no member: gives the row a live marker, and the entries that the marker lacks.
  mend,
  /// Changes no member: moves cells out of former columns, and writes recorded defaults down.
  migrate,
  /// Changes no member: under a TTL, writes every cell and entry anew.
  renew,
};

inline CellList counters_in(const Test* condition) {
  std::vector<const Field*> fields;
  if (condition != nullptr) {
    condition->list_fields(fields);
  }
  std::erase_if(fields, [](const Field* field) { return !field->type->is_counter(); });
  return cell_list(std::move(fields));
}

/// What a batch of writes has in common.
struct WriteOrder {
  Action action;
  bool checks_version = false;  ///< Whether the row must have the entity's version.
  bool returns_entity = false;  ///< Whether the slot's entity may, and must, get the new version.
  FunctionRef<void(void*)> change{};
  const Test* only_if = nullptr;
  CellList tested_counters = counters_in(only_if);
  const Index* mended_index = nullptr;  ///< Gets a new entry or claim, whatever the marker says.
  /// The rows were just seen to be missing, so a first attempt need not read them.
  bool seen_missing = false;
  /// For an update of only the entry that the slot's entity has in this map.
  const Field* entry_of = nullptr;
  bool sets_entry = false;  ///< Whether it gives that entry the entity's value, whatever it was.
  std::int64_t written_at = store_time;  ///< For an insert that copies an expiring row.

  [[nodiscard]] bool creates() const { return action == Action::insert || action == Action::put; }
};

/// Writes one row: reads it, decides, and commits on the marker that it read, until that holds.
/// docs/writes.md gives the reason for each step.
class RowWriter {
 public:
  /// `known` stands for the first read.
  RowWriter(const Context& context, Lockstep& steps, const WriteOrder& order, model::Slot& slot,
            std::string_view row_key, std::optional<Reading> known = std::nullopt)
      : context_(context),
        schema_(context.schema),
        steps_(steps),
        order_(order),
        slot_(slot),
        row_key_(row_key),
        must_read_(!known && !order.seen_missing),
        read_(std::move(known).value_or(Reading())) {}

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
    // An unknown outcome leaves everything in place, for the commit that may yet land.
    if (has_leftovers_ && !(slot_.error && slot_.error->code() == Errc::outcome_unknown)) {
      HBDAO_CO_LET(cleared, clear_leftovers(context_, steps_, row_key_));
    }
    if (thrown) {
      std::rethrow_exception(thrown);
    }
  }

 private:
  enum class Outcome { done, start_again, conflict };

  [[nodiscard]] Error failure(Errc code, std::string_view summary) const {
    return row_error(schema_, row_key_, code, summary);
  }

  [[nodiscard]] Error stale_version() const {
    return failure(Errc::conflict, "entity's version is stale")
        .with_hint("the row has been written or erased since: get it again, and redo the edit");
  }

  Task<Result<void>> write() {
    if (!order_.tested_counters.empty() && context_.traits.single_column_guards) {
      co_return failure(Errc::unsupported, "this store cannot test a counter as it commits")
          .with("member", order_.tested_counters.front()->path)
          .with_hint("leave it out of the condition, or connect with hbase://");
    }
    const bool is_blind_entry = schema_.foreign && order_.sets_entry && schema_.version == nullptr;
    if (order_.creates() || is_blind_entry) {
      auto cells = encode_cells(schema_, row_key_, slot_.entity);
      if (!cells) {
        co_return cells.error();
      }
      cells_ = is_blind_entry ? only_key_and_entry(*cells) : std::move(*cells);
    }
    if (is_blind_entry ||
        (order_.action == Action::put && cells_.deletes() == 0 && schema_.indexes.empty() &&
         !must_read_to_write(schema_, steps_.permit()))) {
      HBDAO_CO_LET(put, put_plainly());
      co_return put;
    }
    if (order_.entry_of != nullptr && !schema_.expires()) {
      auto columns = columns_with_entry(schema_, row_key_, *order_.entry_of, slot_.entity,
                                        schema_.single_cells);
      if (!columns) {
        co_return columns.error();
      }
      entry_columns_ = std::move(*columns);
      reads_narrowly_ = true;
    }
    const Call& call = steps_.call();
    const Instant give_up = call.now() + longest_write;
    for (int conflicts = 0;;) {
      if (std::exchange(must_read_, true)) {
        HBDAO_CO_TRY(read, read_row(steps_, schema_.table, row_key_, wanted_cells()));
        read_ = std::move(read);
        drop_unwanted_versions(schema_, read_.row);
      }
      HBDAO_CO_TRY(outcome, attempt());
      if (outcome == Outcome::done) {
        co_return Result<void>();
      }
      if (outcome == Outcome::conflict) {
        ++steps_.call().tally.retries;
        HBDAO_CO_AWAIT(steps_.wait_until(committer_.retry_time(conflicts++)));
      }
      if (call.now() >= give_up || call.expired()) {
        co_return conflicts > 0 && !call.cancelled()
            ? failure(Errc::conflict, "other writers kept changing the row")
            : failure(Errc::deadline_exceeded, "deadline passed before the commit");
      }
    }
  }

  /// An increment changes no marker, so a condition's counters need tests of their own.
  [[nodiscard]] Guard with_counters(Guard guard) const {
    for (const Field* counter : order_.tested_counters) {
      guard.also.push_back(foreign::unchanged(read_.row, counter->name));
    }
    return guard;
  }

  [[nodiscard]] Get wanted_cells() const {
    if (reads_narrowly_) {
      return {schema_.families, 1, entry_columns_};
    }
    Get get = order_.action == Action::update ? schema_.whole_entity() : Get{schema_.families};
    // An erase takes other families' cells too, and other builds' columns may lie in them.
    if (order_.action == Action::erase || !steps_.permit().unmapped.empty()) {
      get.families = {};
    }
    return get;
  }

  [[nodiscard]] Mutation only_key_and_entry(const Mutation& cells) const {
    Mutation few;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (const Change cell = cells[i];
          i >= schema_.single_cells.size() || schema_.single_cells[i]->in_key) {
        few.put(cell.family, few.keep(std::string(cell.qualifier)), *cell.value);
      }
    }
    return few;
  }

  Task<Result<void>> put_plainly() {
    RowChange change(schema_, steps_.permit(), row_key_, read_.row, context_.tokens.next());
    if (auto described = change.overwrite(slot_.entity, std::move(cells_)); !described) {
      co_return described;
    }
    HBDAO_CO_CHECK(committer_.send(change, read_.at));
    co_return Result<void>();
  }

  Task<Result<Outcome>> attempt() {
    if (schema_.foreign) {
      HBDAO_CO_LET(outcome, attempt_foreign());
      co_return outcome;
    }
    // Only a live marker shows that the row is there, whatever its other cells are.
    if (reads_narrowly_ && !Marker(schema_, read_.row).live()) {
      reads_narrowly_ = false;
      co_return Outcome::start_again;
    }
    // Its incrementer is about to take it back, unless it is another program's row.
    if (context_.traits.loose_increment_guards && has_only_counters(steps_.permit(), read_.row) &&
        !std::exchange(awaited_withdrawal_, true)) {
      HBDAO_CO_AWAIT(steps_.wait_until(
          std::min(read_.at + std::chrono::milliseconds(250), steps_.call().deadline())));
      co_return Outcome::start_again;
    }
    const auto proceed = judge_row();
    if (!proceed || !*proceed) {
      co_return proceed ? Result<Outcome>(Outcome::done) : proceed.error();
    }
    // "No marker" is true again after an erase, so only a create that claims nothing may rely on
    // it.
    const Marker marker(schema_, read_.row);
    Guard guard = marker.guard(schema_);
    if (marker.absent() && holds_entity(schema_, read_.row)) {
      HBDAO_CO_TRY(blanked, put_blank(guard));
      co_return blanked ? Outcome::start_again : Outcome::conflict;
    }
    RowChange change(schema_, steps_.permit(), row_key_, read_.row, context_.tokens.next());
    const auto needed = describe(change);
    if (!needed) {
      co_return needed.error();
    }
    if (*needed && marker.absent() && !change.gained.empty()) {
      HBDAO_CO_TRY(blanked, put_blank(guard));
      if (!blanked) {
        co_return Outcome::conflict;
      }
    }
    if (*needed) {
      change.mutation().guard = with_counters(std::move(guard));
      HBDAO_CO_TRY(committed, committer_.send(change, read_.at));
      if (!committed) {
        co_return Outcome::conflict;
      }
      has_leftovers_ = order_.action == Action::erase && !steps_.permit().counters.empty();
    }
    slot_.hit = *needed || order_.action != Action::migrate;
    co_return Outcome::done;
  }

  Task<Result<Outcome>> attempt_foreign() {
    const auto proceed = judge_row();
    if (!proceed || !*proceed) {
      co_return proceed ? Result<Outcome>(Outcome::done) : proceed.error();
    }
    RowChange change(schema_, steps_.permit(), row_key_, read_.row, "");
    const auto needed = describe(change);
    const auto guarded = needed ? guard_foreign(change.mutation()) : needed.error();
    if (!guarded) {
      co_return guarded.error();
    }
    if (!change.mutation().empty()) {
      HBDAO_CO_TRY(committed, committer_.send(change, read_.at));
      if (!committed) {
        co_return Outcome::conflict;
      }
    }
    slot_.hit = true;
    co_return Outcome::done;
  }

  /// A write that depends on nothing that it read needs no guard.
  Result<void> guard_foreign(Mutation& changes) const {
    const bool depends = order_.only_if != nullptr ||
                         (order_.action == Action::update && order_.entry_of == nullptr);
    if (changes.empty()) {
      return {};
    }
    if (depends || (order_.action == Action::insert && schema_.version == nullptr)) {
      auto guard = depends ? foreign::guard_for_update(schema_, context_.traits, read_.row, changes)
                           : foreign::guard_for_insert(schema_, row_key_, cells_);
      if (!guard) {
        return guard.error();
      }
      changes.guard = with_counters(std::move(*guard));
    } else if (schema_.version != nullptr) {
      changes.guard = foreign::unchanged(read_.row, schema_.version->name);
    }
    return {};
  }

  /// Makes `guard` test for the blank marker.
  Task<Result<bool>> put_blank(Guard& guard) {
    // Under a TTL it expires with the oldest cell, so that no commit brings an expired row back.
    // It is then never deleted: the tombstone would hide the next blank with that timestamp.
    std::int64_t timestamp = store_time;
    for (const Cell& cell : schema_.expires() ? std::span(read_.row.cells) : std::span<Cell>()) {
      if (std::ranges::count(schema_.families, cell.family) > 0) {
        timestamp = std::min(timestamp, cell.timestamp);
      }
    }
    has_leftovers_ = !schema_.expires();
    guard.value = Marker::blank_sign + context_.tokens.next();
    return replace_marker(context_, steps_, row_key_, Marker(""), guard.value, timestamp);
  }

  /// Whether there is anything to write, given the row as read.
  Result<bool> judge_row() {
    const bool exists = holds_entity(schema_, read_.row);
    if (order_.action == Action::mend) {
      return exists;
    }
    if (order_.action > Action::mend) {
      const auto decoded =
          exists ? decode_row(schema_, read_.row, schema_.cells, slot_.entity) : Result<void>();
      return decoded ? Result<bool>(exists) : decoded.error();
    }
    const bool ours = exists && has_same_key(schema_, read_.row, slot_.entity);
    if (order_.creates() && exists && !ours) {
      return failure(Errc::invalid_argument, "another key with the same hash has this row")
          .with_hint("put the hashed members in the key too, or take more of the hash");
    }
    if (order_.action == Action::insert && exists) {
      return failure(Errc::already_exists, "row already exists");
    }
    if (!order_.creates() && !ours) {
      return order_.action == Action::erase ? Result<bool>(false)
                                            : failure(Errc::not_found, "no such row");
    }
    if (order_.checks_version && stored_version() != entity_version()) {
      return stale_version();
    }
    if (order_.action != Action::update && order_.only_if == nullptr) {
      return true;
    }
    if (auto decoded = decode_row(schema_, read_.row, cells_to_decode(), slot_.entity); !decoded) {
      return decoded.error();
    }
    return order_.only_if != nullptr ? order_.only_if->holds(slot_.entity) : true;
  }

  /// A row must stay erasable when cells that the condition ignores are bad.
  [[nodiscard]] CellList cells_to_decode() const {
    if (order_.action == Action::update) {
      return schema_.cells;
    }
    std::vector<const Field*> tested = schema_.key_cells;
    order_.only_if->list_fields(tested);
    return schema_.cells_for(tested);
  }

  [[nodiscard]] Integer entity_version() const {
    return std::get<Integer>(schema_.version->scalar(slot_.entity));
  }

  /// 0 if the row has none.
  [[nodiscard]] Integer stored_version() const {
    const OwnedEntity stored = make_entity(*schema_.type);
    const bool known =
        decode_cells(schema_, read_.row, {schema_.version}, stored.get()).has_value();
    return known ? std::get<Integer>(schema_.version->scalar(stored.get())) : 0;
  }

  /// A row starts at a random version, so that an entity read before an erase is stale for the
  /// next row under its key too. 2^52 keeps it exact in JSON.
  std::string next_version() {
    if (schema_.version == nullptr) {
      return "";
    }
    const Integer stored = stored_version();
    const bool continues =
        (stored > 0 || schema_.foreign) && stored < schema_.version->type->highest();
    const Integer next = continues ? stored + 1 : (context_.tokens.next_number() >> 12U) + 1;
    if (order_.returns_entity) {
      schema_.version->assign(next, slot_.entity);
    }
    const OwnedEntity holder = make_entity(*schema_.type);
    schema_.version->assign(next, holder.get());
    return schema_.version->cell_text(*schema_.version, holder.get()).value_or("");
  }

  /// False if there is nothing to change.
  Result<bool> describe(RowChange& change) {
    if (schema_.expires()) {
      change.backdate(order_.action == Action::migrate ? RowChange::written_at(schema_, read_.row)
                                                       : order_.written_at);
    }
    if (order_.action == Action::update || order_.action > Action::mend) {
      return describe_update(change);
    }
    Result<void> described;
    if (order_.creates()) {
      const auto collections =
          collection_changes(schema_, row_key_, {read_.row, slot_.entity, cells_});
      described = collections
                      ? change.write(slot_.entity, cells_, nullptr, *collections, next_version())
                      : collections.error();
    } else if (order_.action == Action::erase) {
      described = change.erase(schema_.foreign ? std::span<const ColumnName>()
                                               : std::span(steps_.permit().counters));
    } else {
      described = change.mend(order_.mended_index);
    }
    return described ? Result<bool>(true) : described.error();
  }

  Result<bool> describe_update(RowChange& change) {
    const auto before = encode_cells(schema_, row_key_, slot_.entity);
    if (!before) {
      return before.error();
    }
    if (order_.action != Action::update) {
      return describe_rewrite(change, *before);
    }
    order_.change(slot_.entity);
    const auto key = schema_.key.encode(slot_.entity);
    if (!key || *key != row_key_ || !has_same_key(schema_, read_.row, slot_.entity)) {
      return failure(Errc::invalid_argument, "update changed the key")
          .with_hint("insert the entity under its new key, and erase the old one");
    }
    const auto after = encode_cells(schema_, row_key_, slot_.entity);
    if (!after) {
      return after.error();
    }
    const auto collections = collection_changes(
        schema_, row_key_,
        {read_.row, slot_.entity, *after, &*before,
         order_.sets_entry && !entry_columns_.empty() ? &entry_columns_.back() : nullptr});
    if (!collections) {
      return collections.error();
    }
    // Under a TTL, even an update that changes nothing renews the row.
    bool needed = schema_.expires() || !collections->empty();
    for (std::size_t i = 0; i < schema_.single_cells.size(); ++i) {
      const Field& field = *schema_.single_cells[i];
      const bool changed = (*before)[i].value != (*after)[i].value;
      if (changed && &field == schema_.version) {
        return stale_version();
      }
      if (changed && field.type->is_counter()) {
        return failure(Errc::invalid_argument, "update changed a counter")
            .with("member", field.path)
            .with_hint("use increment: rewriting a counter would lose other increments");
      }
      needed = needed || changed;
    }
    if (!needed) {
      return false;
    }
    const auto described =
        change.write(slot_.entity, *after, &*before, *collections, next_version());
    return described ? Result<bool>(true) : described.error();
  }

  /// The version stays, since the entity does.
  Result<bool> describe_rewrite(RowChange& change, const Mutation& cells) {
    const auto is_due = [&](const Field* field) {
      return change.awaits_migration(*field) &&
             (field->former || field->access->read(slot_.entity) != nullptr);
    };
    if (order_.action == Action::migrate && std::ranges::none_of(schema_.single_cells, is_due)) {
      return false;
    }
    const auto collections =
        collection_changes(schema_, row_key_, {read_.row, slot_.entity, cells, &cells});
    const auto described = change.write(slot_.entity, cells, &cells, *collections);
    return described ? Result<bool>(true) : described.error();
  }

  const Context& context_;
  const Schema& schema_;
  Lockstep& steps_;
  const WriteOrder& order_;
  model::Slot& slot_;
  std::string_view row_key_;
  Committer committer_{context_, steps_};

  Mutation cells_;
  std::vector<ColumnName> entry_columns_;  ///< All that an update of one entry needs.
  bool reads_narrowly_ = false;
  bool must_read_;
  Reading read_;
  bool awaited_withdrawal_ = false;
  bool has_leftovers_ = false;  ///< A blank or erased marker that this write put.
};

}  // namespace hbdao::engine
