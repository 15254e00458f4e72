#include <hbdao/embedded/memory_store.hpp>

#include "contract/store_client.hpp"
#include "file/file_store.hpp"
#include "support/environment.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <random>
#include <tuple>

namespace hbdao::test {
namespace {

/// Keeps every put and delete ever made, and works out what is visible only when asked.
class Model {
 public:
  struct Version {
    std::string value;
    std::int64_t timestamp;
  };
  using Visible = std::map<ColumnName, Version>;

  /// Only the family `ab` expires, and only if `ttl` is not zero.
  Model(Stamping stamping, std::int64_t ttl, bool with_history)
      : like_hbase_(stamping == Stamping::like_hbase),
        ttl_(ttl),
        step_(like_hbase_ || ttl == 0 || with_history ? 1 : 0) {}

  Visible row(const std::string& key, std::int64_t now) {
    Visible visible;
    for (const auto& [name, history] : rows_[key]) {
      for (const Version& put : history.puts) {
        const bool newest = !visible.contains(name) || put.timestamp >= visible[name].timestamp;
        if (newest && is_alive(name, history, put, now)) {
          visible[name] = put;
        }
      }
    }
    return visible;
  }

  /// Newest first, as many as the family keeps: `a` one, `ab` three and `b` two, or else one each.
  std::vector<Version> versions(const std::string& key, const ColumnName& name, std::int64_t now,
                                bool with_history) {
    const History& history = rows_[key][name];
    std::map<std::int64_t, std::string, std::greater<>> by_time;
    for (const Version& put : history.puts) {
      if (is_alive(name, history, put, now)) {
        by_time[put.timestamp] = put.value;
      }
    }
    const std::size_t most = !with_history || name.family == "a" ? 1 : name.family.size() + 1;
    std::vector<Version> kept;
    for (auto at = by_time.begin(); at != by_time.end() && kept.size() < most; ++at) {
      kept.push_back({at->second, at->first});
    }
    return kept;
  }

  void write(RowOp& op, std::int64_t now) {
    const std::string key(op.row);
    Visible before = row(key, now);
    if (!like_hbase_ && !before.empty()) {
      now = std::max(now, latest_[key] + step_);
    }
    Version tested{};
    if (const Guard* guard = guard_of(op)) {
      const auto cell = before.find(name_of(*guard));
      tested = cell != before.end() ? cell->second : tested;
      const bool greater = guard->test == Guard::Test::at_least && tested.value > guard->value;
      if (tested.value != guard->value && !greater) {
        return;
      }
      for (const Guard& further : guard->also) {
        const auto found = before.find(name_of(further));
        if (before.empty() || further.value != (found != before.end() ? found->second.value : "")) {
          return;
        }
      }
    }
    if (const auto* increment = std::get_if<Increment>(&op.request)) {
      const auto old = before.find(name_of(*increment));
      if (old != before.end() && old->second.value.size() != 8) {
        op.error = Error(Errc::bad_cell, "");
        return;
      }
      op.total = increment->amount;
      if (old != before.end()) {
        op.total += read_big_endian<std::int64_t>(old->second.value.data());
        now = std::max(now, old->second.timestamp + step_);
      }
      std::string value;
      append_big_endian(value, op.total);
      op.applied = true;
      latest_[key] = now;
      change(key, {increment->family, increment->qualifier, value}, now);
      return;
    }
    const auto& mutation = std::get<Mutation>(op.request);
    op.applied = true;
    latest_[key] = now;
    for (std::size_t i = 0; i < mutation.size(); ++i) {
      change(key, mutation[i], mutation[i].value ? std::max(now, tested.timestamp) : now);
    }
  }

 private:
  struct History {
    std::vector<Version> puts;
    std::int64_t deleted_up_to = -1;
  };

  [[nodiscard]] bool is_alive(const ColumnName& name, const History& history, const Version& put,
                              std::int64_t now) const {
    const bool expired = ttl_ != 0 && name.family == "ab" && now - put.timestamp > ttl_;
    return !expired && put.timestamp > history.deleted_up_to;
  }

  static ColumnName name_of(const auto& named) {
    return {std::string(named.family), std::string(named.qualifier)};
  }

  void change(const std::string& key, const Change& change, std::int64_t now) {
    History& history = rows_[key][name_of(change)];
    const std::int64_t at = change.timestamp == store_time ? now : change.timestamp;
    if (change.value) {
      history.puts.push_back({std::string(*change.value), at});
      latest_[key] = std::max(latest_[key], at);
    } else if (like_hbase_) {
      history.deleted_up_to = std::max(history.deleted_up_to, at);
    } else {
      std::erase_if(history.puts, [&](const Version& put) { return put.timestamp <= at; });
    }
  }

  bool like_hbase_;
  std::int64_t ttl_;
  std::int64_t step_;  ///< From one write's timestamp to the next, at least.
  std::map<std::string, std::map<ColumnName, History>> rows_;
  std::map<std::string, std::int64_t> latest_;
};

const Keys families{"a", "ab", "b"};
const Keys qualifiers{"", "q", "\xFF"};
const Keys values{"", "v", std::string(8, '\0'), std::string(200, 'w')};

/// Makes the same random calls on a store and on the model.
class Comparison {
 public:
  /// Odd seeds have a family that expires. Even ones have a clock that sometimes steps back.
  /// Two seeds in three have families that keep several versions.
  Comparison(unsigned seed, Stamping stamping)
      : random_(seed),
        ttl_(seed % 2),
        with_history_(seed % 3 != 0),
        model_(stamping, ttl_.count() * 1000, with_history_) {
    for (int i = 0; i < 40; ++i) {
      keys_.push_back(std::string(1, "\0k\xFF"[i % 3]) + std::string(i / 3, '\0'));
    }
    std::sort(keys_.begin(), keys_.end());
  }

  [[nodiscard]] embedded::Clock clock() const {
    return [this] { return now_.load(); };
  }

  void create(const StoreClient& client) const {
    client
        .create({"a", keeping({"ab", ttl_}, with_history_ ? 3 : 1),
                 keeping("b", with_history_ ? 2 : 1)})
        .value();
  }

  void run(const StoreClient& client, int steps) {
    for (int step = 0; step < steps && !testing::Test::HasFailure(); ++step) {
      const bool leap = below(10) == 0;
      now_ += ttl_.count() == 0 ? between(-1, 4) : between(0, leap ? 700 : 4);
      compare_writes(client);
      const Keys some(families.begin() + static_cast<int>(below(4)), families.end());
      compare_get(client, some);
      compare_scan(client, some);
    }
  }

 private:
  using Cells = std::vector<std::tuple<std::string, std::string, std::string, std::int64_t>>;

  std::size_t below(std::size_t limit) { return random_() % limit; }
  const std::string& pick(const Keys& choices) { return choices[below(choices.size())]; }

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(below(static_cast<std::size_t>(high - low + 1)));
  }

  std::optional<Guard> random_guard() {
    if (below(3) != 0) {
      return std::nullopt;
    }
    Guard guard{pick(families), pick(qualifiers), pick(values)};
    if (!guard.value.empty() && below(2) == 0) {
      guard.test = Guard::Test::at_least;
    } else if (below(2) == 0) {
      guard.also.push_back({pick(families), pick(qualifiers), values[below(2)]});
    }
    return guard;
  }

  /// Near the clock, or near the edge of expiry.
  std::int64_t random_timestamp() { return now_ + between(-30, 9) - (below(4) == 0 ? 990 : 0); }

  StoreClient::Request random_write() {
    if (below(5) == 0) {
      return Increment{pick(families), pick(qualifiers), between(-4, 4), random_guard()};
    }
    Mutation mutation;
    mutation.guard = random_guard();
    const bool erase_row = below(8) == 0;
    for (std::size_t i = 0, changes = erase_row ? 9 : 1 + below(4); i < changes; ++i) {
      const std::size_t column = erase_row ? i : below(9);
      const std::string& family = families[column / 3];
      const std::string& qualifier = qualifiers[column % 3];
      if (!erase_row && below(3) != 0) {
        const std::int64_t timestamp = below(4) == 0 ? random_timestamp() : store_time;
        mutation.put(family, qualifier, pick(values), timestamp);
      } else if (erase_row || below(2) == 0) {
        mutation.remove(family, qualifier, store_time);
      } else {
        mutation.remove(family, qualifier, random_timestamp());
      }
    }
    return mutation;
  }

  void compare_writes(const StoreClient& client) {
    std::vector<RowOp> ops;
    for (std::size_t left = 1 + below(below(10) == 0 ? 60 : 3); left > 0; --left) {
      ops.push_back({client.table, pick(keys_), random_write()});
    }
    std::vector<RowOp> expected = ops;
    client.execute(ops);
    const auto outcome = [](const RowOp& op) {
      return std::tuple(outcome_of(op).error().code(), op.applied, op.total);
    };
    for (std::size_t i = 0; i < ops.size(); ++i) {
      model_.write(expected[i], now_);
      EXPECT_EQ(outcome(ops[i]), outcome(expected[i]));
    }
  }

  std::int32_t random_versions() { return static_cast<std::int32_t>(between(1, 4)); }

  void compare_get(const StoreClient& client, const Keys& some) {
    const std::string& key = pick(keys_);
    std::vector<ColumnName> columns(below(2) * below(4));
    for (ColumnName& column : columns) {
      column = {pick(some.empty() ? families : some), pick(qualifiers)};
    }
    const Get get{some, random_versions(), columns};
    Cells expected = expected_cells(key, {.families = some, .versions = get.versions});
    std::erase_if(expected, [&](const auto& cell) {
      const ColumnName name{std::get<0>(cell), std::get<1>(cell)};
      return !columns.empty() && std::ranges::count(columns, name) == 0;
    });
    EXPECT_EQ(cells_of(client.run(key, get).found), expected);
  }

  void compare_scan(const StoreClient& client, const Keys& some) {
    Selection selection{{pick(keys_), below(3) == 0 ? "" : pick(keys_)},
                        below(2) == 0 ? Direction::forward : Direction::backward,
                        some,
                        1 + below(20)};
    selection.versions = random_versions();
    if (below(2) == 0) {
      selection.time = {now_ - between(50, 1'000), now_ - between(-10, 50)};
    }
    std::vector<std::pair<std::string, Cells>> expected;
    for (const std::string& key : keys_) {
      if (StoreClient::contains(selection.range, key)) {
        expected.emplace_back(key, expected_cells(key, selection));
      }
    }
    std::erase_if(expected, [](const auto& row) { return row.second.empty(); });
    if (selection.direction == Direction::backward) {
      std::reverse(expected.begin(), expected.end());
    }
    decltype(expected) found;
    for (const Row& row : client.scan_all(selection)) {
      found.emplace_back(row.key, cells_of(row));
    }
    EXPECT_EQ(found, expected);
  }

  static Cells cells_of(const Row& row) {
    Cells cells;
    for (const Cell& cell : row.cells) {
      cells.emplace_back(cell.family, cell.qualifier, cell.value, cell.timestamp);
    }
    return cells;
  }

  Cells expected_cells(const std::string& key, const Selection& asked) {
    Cells cells;
    for (const auto& [name, newest] : model_.row(key, now_)) {
      const bool wanted =
          asked.families.empty() || std::ranges::count(asked.families, name.family) != 0;
      std::int32_t room = wanted ? asked.versions : 0;
      for (const auto& [value, time] : model_.versions(key, name, now_, with_history_)) {
        if (time >= asked.time.begin && time < asked.time.end && room-- > 0) {
          cells.emplace_back(name.family, name.qualifier, value, time);
        }
      }
    }
    return cells;
  }

  std::mt19937 random_;
  std::chrono::seconds ttl_;
  bool with_history_;
  Model model_;
  Keys keys_;
  std::atomic<std::int64_t> now_ = 10'000;
};

TEST(EmbeddedModel, MemoryStoreAgreesInBothStampings) {
  for (const Stamping stamping : {Stamping::increasing, Stamping::like_hbase}) {
    for (unsigned seed = 1; seed <= 10; ++seed) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      Comparison comparison(seed, stamping);
      const MemoryStore::Settings settings{stamping, comparison.clock()};
      const StoreClient client{std::make_shared<MemoryStore>(settings), "t"};
      comparison.create(client);
      comparison.run(client, 300);
    }
  }
}

TEST(EmbeddedModel, FileStoreAgreesAcrossReopening) {
  for (unsigned seed = 1; seed <= 5; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const TempFolder folder;
    Comparison comparison(seed, Stamping::increasing);
    const file::Settings settings{.folder = folder.path(), .clock = comparison.clock()};
    comparison.create({file::open_file_store(settings).value(), "t"});
    for (int opening = 0; opening < 6; ++opening) {
      comparison.run({file::open_file_store(settings).value(), "t"}, 60);
    }
  }
}

}  // namespace
}  // namespace hbdao::test
