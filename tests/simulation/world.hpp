#pragma once

#include <hbdao/embedded/memory_store.hpp>
#include <hbdao/store/store_wrapper.hpp>

#include <chrono>
#include <cstdint>
#include <deque>
#include <iostream>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "history.hpp"

namespace sim {

using namespace std::chrono_literals;
using hbdao::Duration;
using hbdao::Row;
using hbdao::RowOp;
using hbdao::Task;

/// The server, the clock and the dice of one run. It judges the stored bytes without the engine.
class World {
  std::mt19937_64 random_;

 public:
  explicit World(std::uint64_t seed) : random_(seed) {}

  hbdao::Mailbox home{hbdao::Instant(24h)};
  std::shared_ptr<hbdao::MemoryStore> store =
      std::make_shared<hbdao::MemoryStore>(hbdao::MemoryStore::Settings{
          hbdao::Stamping::like_hbase, [this] { return home.now().time_since_epoch() / 1ms; }});
  std::map<std::string, std::vector<Event>> events;
  std::string violation;
  /// Mostly well under a millisecond, so that timestamps collide.
  Duration usual_delay = chance(500) ? 150us : 20us;
  bool traced = false;  ///< Prints the row after each write.
  bool calm = true;     ///< No faults, while setting up and at the end.

  std::uint64_t number() { return random_(); }
  int below(int limit) { return static_cast<int>(number() % static_cast<std::uint64_t>(limit)); }
  bool chance(int per_thousand) { return below(1000) < per_thousand; }
  Duration up_to(Duration most) {
    return Duration(number() % static_cast<std::uint64_t>(most.count()));
  }
  Moment moment() { return {next_order_++, home.now()}; }
  int next_stamp() { return ++stamps_; }

  void require(bool holds, std::string_view what) {
    if (!holds && violation.empty()) {
      violation = what;
    }
  }

  void spawn(Task<> task) { tasks_.emplace_back(std::move(task)).start(); }

  /// Until every task has ended, those spawned meanwhile too.
  void settle() {
    for (; !tasks_.empty(); tasks_.pop_front()) {
      home.run(tasks_.front());
    }
  }

  Task<> sleep(Duration time) { HBDAO_CO_AWAIT(home.sleep_until(home.now() + time)); }

  void apply(RowOp& op) {
    RowOp* const pointer = &op;
    home.run(store->execute(call_, std::span(&pointer, 1)));
    if (traced && !std::holds_alternative<hbdao::Get>(op.request)) {
      trace(op);
    }
  }

  std::vector<Row> rows_of(std::string_view table) {
    auto batch = home.run(store->scan(call_, {table}));
    return batch ? std::move(batch->rows) : std::vector<Row>();
  }

  Row get(std::string_view table, std::string_view key) {
    RowOp op{table, key, hbdao::Get{}};
    apply(op);
    return std::move(op.found);
  }

  static std::string text(const Row& row, std::string_view qualifier) {
    const hbdao::Cell* cell = row.find("baseinfo", qualifier);
    return std::string(cell != nullptr ? cell->value : "");
  }

  static bool exists(const Row& row) { return !text(row, "STAMP").empty(); }
  static std::string entry_key(const Row& row) { return (text(row, "TAG") + '\0').append(row.key); }
  static std::string claim_key(const Row& row) { return '1' + text(row, "NAME") + '\0'; }

  /// What must hold after every single write to any table.
  void check_stored_state() {
    const Row catalog = get("HBDAO_CATALOG", "ITEMS");
    const bool indexed = text(catalog, "STATE.tag") == "ready";
    const bool unique = text(catalog, "STATE.name") == "ready";
    std::set<std::string> names;
    for (const Row& row : rows_of("ITEMS")) {
      const bool ours = text(row, "_") >= "A";
      require(exists(row) == !text(row, "TAG").empty() && (exists(row) || !ours), "a row is torn");
      require(!indexed || !ours || !get("ITEMS.index.tag", entry_key(row)).cells.empty(),
              "a row has no entry in a ready index");
      if (unique && !text(row, "NAME").empty()) {
        require(names.insert(text(row, "NAME")).second, "two rows share a unique value");
        require(text(get("ITEMS.unique.name", claim_key(row)), "OWNER") == row.key,
                "a row has a unique value without its claim");
      }
    }
  }

 private:
  void trace(const RowOp& op) {
    std::cout << home.now().time_since_epoch() / 1us << (op.applied ? " wrote " : " refused ")
              << op.table << ' ' << hbdao::escape(op.row);
    for (const hbdao::Cell& cell : get(op.table, op.row).cells) {
      std::cout << ' ' << cell.qualifier << '=' << hbdao::escape(cell.value) << '@'
                << cell.timestamp;
    }
    std::cout << '\n';
  }

  hbdao::Call call_{home, 1h};
  std::deque<Task<>> tasks_;
  std::size_t next_order_ = 0;
  int stamps_ = 0;
};

/// One client's way to the server: slow, stalling, and now and then delivering a write after its
/// sender has given up.
class Network : public hbdao::StoreWrapper {
 public:
  /// No request takes longer than `longest_flight` to arrive. Replies and clients can stall longer.
  Network(World& world, Duration longest_flight)
      : StoreWrapper(world.store), world_(world), longest_flight_(longest_flight) {}

  Task<> execute(hbdao::Call& /*call*/, std::span<RowOp* const> ops) override {
    Duration left = longest_flight_;
    for (std::size_t i = 0, first = world_.number(); i < ops.size(); ++i) {
      RowOp& op = *ops[(first % ops.size() + i) % ops.size()];
      const Duration flight = std::min(delay(), left);
      left -= flight;
      const bool writes = !std::holds_alternative<hbdao::Get>(op.request);
      if (writes && !world_.calm && world_.chance(25)) {
        world_.spawn(deliver_late(Parcel(op), std::min(delay() * 10, left)));
        op.error = hbdao::Error(hbdao::Errc::outcome_unknown, "timed out");
        continue;
      }
      HBDAO_CO_AWAIT(world_.sleep(flight));
      world_.apply(op);
      if (writes) {
        world_.check_stored_state();
      }
    }
    HBDAO_CO_AWAIT(world_.sleep(delay()));
  }

  Task<hbdao::Result<hbdao::ScanBatch>> scan(hbdao::Call& call, const hbdao::Scan& scan) override {
    hbdao::Scan short_scan = scan;
    short_scan.max_rows = std::min<std::size_t>(scan.max_rows, 2);
    HBDAO_CO_AWAIT(world_.sleep(delay()));
    HBDAO_CO_LET(batch, StoreWrapper::scan(call, short_scan));
    HBDAO_CO_AWAIT(world_.sleep(delay()));
    co_return batch;
  }

 private:
  /// A write that owns all its bytes.
  struct Parcel {
    std::deque<std::string> bytes;
    RowOp op;

    explicit Parcel(const RowOp& sent) : op{keep(sent.table), keep(sent.row), sent.request} {
      if (const auto* original = std::get_if<hbdao::Mutation>(&sent.request)) {
        auto& copy = op.request.emplace<hbdao::Mutation>();
        copy.guard = original->guard;
        for (std::size_t i = 0; i < original->size(); ++i) {
          const hbdao::Change change = (*original)[i];
          if (change.value) {
            copy.put(keep(change.family), keep(change.qualifier), *change.value, change.timestamp);
          } else {
            copy.remove(keep(change.family), keep(change.qualifier), change.timestamp);
          }
        }
      }
    }

    std::string_view keep(std::string_view text) { return bytes.emplace_back(text); }
  };

  Duration delay() {
    const int dice = world_.calm ? 999 : world_.below(1000);
    return world_.up_to(dice < 2     ? 3h
                        : dice < 6   ? 2s
                        : dice < 25  ? 200ms
                        : dice < 130 ? 4ms
                                     : world_.usual_delay);
  }

  Task<> deliver_late(Parcel parcel, Duration flight) {
    HBDAO_CO_AWAIT(world_.sleep(flight));
    world_.apply(parcel.op);
    world_.check_stored_state();
  }

  World& world_;
  Duration longest_flight_;
};

}  // namespace sim
