// Runs the real engine for several clients on one thread, on a simulated clock, against a store
// that stamps as HBase does. HBDAO_SIMULATION_RUNS and HBDAO_SIMULATION_SEED widen or replay it;
// a single run prints each write.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <optional>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "client.hpp"

namespace sim {
namespace {

struct Scenario {
  std::string name;
  Build build;
  /// Creates the table, and goes on writing while `build` adds and backfills its indexes.
  std::optional<Build> older{};
};

void PrintTo(const Scenario& scenario, std::ostream* out) { *out << scenario.name; }

class Simulation {
 public:
  Simulation(const Scenario& scenario, std::uint64_t seed) : scenario_(scenario), world_(seed) {}

  /// Empty if all is well.
  std::string run(bool traced) {
    world_.traced = traced;
    set_up();
    world_.calm = false;
    for (int i = 0; i < 3; ++i) {
      const bool older = scenario_.older && world_.chance(400);
      world_.spawn(work(older ? old_client() : new_client(), "own" + std::to_string(i)));
    }
    world_.spawn(keep_indexes(new_client()));
    world_.settle();
    world_.calm = true;
    check_results();
    check_repair();
    return world_.violation;
  }

 private:
  /// Repair allows a commit an hour to arrive, and backfill allows an older build's a lease.
  Client& new_client() { return clients_.emplace_back(world_, scenario_.build, 40min); }
  Client& old_client() { return clients_.emplace_back(world_, *scenario_.older, 40ms); }

  template <class T>
  T wait(Task<T> task) {
    return world_.home.run(task);
  }

  [[nodiscard]] bool serial() const { return clients_.front().schema().serial != nullptr; }

  std::string any_id() {
    return (serial() ? "S19700101000" : "row") + std::to_string(1 + world_.below(keys_));
  }

  Item any_item(std::string id) {
    Item item{std::move(id), {world_.next_stamp(), std::string(1, "abc"[world_.below(3)])}};
    if (world_.chance(750)) {
      item.members.name = std::string(1, "xyz"[world_.below(names_)]);
    }
    if (world_.chance(600)) {
      item.members.note = item.members.stamp;
    }
    item.hits = world_.below(2) * 10;
    return item;
  }

  void set_up() {
    wait((scenario_.older ? old_client() : new_client()).ensure()).value();
    for (int i = 0; i < 2; ++i) {
      const std::string id = any_id();
      if (world_.events.contains(id) || world_.chance(300)) {
        continue;
      }
      if (world_.chance(500)) {
        write_as_another_program(id);
      } else {
        wait(clients_.front().create(Verb::insert, any_item(id)));
      }
    }
    if (scenario_.older) {
      wait(new_client().ensure()).value();
    }
  }

  void write_as_another_program(const std::string& id) {
    const Members members{-world_.next_stamp(), "a"};
    hbdao::Mutation cells;
    cells.put("baseinfo", "STAMP", std::to_string(members.stamp));
    cells.put("baseinfo", "TAG", members.tag);
    RowOp op{"ITEMS", id, std::move(cells)};
    world_.apply(op);
    // Its first marker renews such a row, so it has no time by which it must be gone.
    const Moment start = world_.moment();
    world_.events[id].push_back({"foreign",
                                 [members](State& state) { return state.row = members, true; },
                                 start,
                                 {world_.moment().order}});
  }

  /// As thousands of increments a second would, runs the counter's timestamp into the future.
  void heat_counter(const std::string& id) {
    const hbdao::Guard live{"baseinfo", "_", "A", hbdao::Guard::Test::at_least};
    for (int i = world_.below(80); i > 0; --i) {
      RowOp op{"ITEMS", id, hbdao::Increment{"baseinfo", "HITS", 0, live}};
      world_.apply(op);
    }
  }

  void lose_serial_counter() {
    const std::string_view key = "ITEMS:S19700101";
    for (const hbdao::Cell& cell : world_.get("HBDAO_SERIAL", key).cells) {
      hbdao::Mutation reset;
      reset.put("baseinfo", "LAST", std::string(8, '\0'), cell.timestamp);
      RowOp op{"HBDAO_SERIAL", key, std::move(reset)};
      world_.apply(op);
    }
  }

  /// Long enough, at times, for a lease to end or a row to expire.
  Duration longest_pause(const Client& client) {
    if (client.schema().expires() && world_.chance(400)) {
      return client.schema().ttl;
    }
    return scenario_.older && world_.chance(400) ? 80ms : 2 * world_.usual_delay;
  }

  Task<> work(Client& client, std::string own_id) {
    for (int step = 0; step < 5; ++step) {
      HBDAO_CO_AWAIT(world_.sleep(world_.up_to(longest_pause(client))));
      HBDAO_CO_AWAIT(any_call(client));
    }
    const auto& schema = client.schema();
    if (!serial() && !scenario_.older && schema.version == nullptr && schema.indexes.size() < 2) {
      // Nobody else writes this row, as load requires.
      HBDAO_CO_LET(loaded, client.load(any_item(own_id)));
      if (loaded) {
        HBDAO_CO_AWAIT(client.put(any_item(own_id)));
      }
    }
  }

  Task<> any_call(Client& client) {
    const std::string id = any_id();
    const int dice = world_.below(client.has_counter() || serial() ? 14 : 10);
    if (dice < 2) {
      HBDAO_CO_AWAIT(client.create(Verb::insert, any_item(id)));
    } else if (dice < 4) {
      HBDAO_CO_LET(read, client.get(id));
      HBDAO_CO_AWAIT(client.put(any_item(id), read));
    } else if (dice < 8) {
      HBDAO_CO_AWAIT(client.update(any_item(id), world_.below(8)));
    } else if (dice < 10) {
      HBDAO_CO_AWAIT(client.erase(id));
    } else if (serial()) {
      if (world_.chance(200)) {
        lose_serial_counter();
      }
      HBDAO_CO_AWAIT(client.create(Verb::add, any_item("")));
    } else {
      HBDAO_CO_AWAIT(client.increment(id));
      heat_counter(id);
    }
  }

  Task<> keep_indexes(Client& client) {
    HBDAO_CO_AWAIT(world_.sleep(world_.up_to(world_.chance(100) ? 2h : Duration(5ms))));
    if (scenario_.older) {
      for (const auto& index : client.schema().indexes) {
        HBDAO_CO_LET(filled, client.upkeep(Upkeep::backfill, index.name));
      }
    }
    HBDAO_CO_LET(repaired, client.upkeep(Upkeep::repair));
    if (scenario_.older && world_.chance(100)) {
      HBDAO_CO_LET(dropped, client.drop_index("tag"));
    }
  }

  void check_results() {
    Client& reader = new_client();
    std::multiset<std::string> must_be_listed;
    std::multiset<std::string> may_be_listed;
    for (const Row& row : world_.rows_of("ITEMS")) {
      world_.events.try_emplace(std::string(row.key));
      if (World::exists(row)) {
        may_be_listed.emplace(row.key);
      }
    }
    const auto listed = wait(reader.ids_in_tag_order());
    for (const Row& row : world_.rows_of("ITEMS")) {
      if (World::text(row, "_") >= "A") {
        must_be_listed.emplace(row.key);
      }
    }
    world_.require(!listed || (std::ranges::includes(*listed, must_be_listed) &&
                               std::ranges::includes(may_be_listed, *listed)),
                   "the index does not give each row once");

    const auto& schema = reader.schema();
    for (const auto& [id, events] : world_.events) {
      wait(reader.get(id));
      Linearizer linearizer(events,
                            schema.expires() ? std::optional<Duration>(schema.ttl) : std::nullopt);
      if (!linearizer.explains_all()) {
        std::string text = "no order explains the calls on " + id + ":";
        for (const Event& event : events) {
          text += "\n  " + std::to_string(event.start.order) + ".." +
                  (event.unknown() ? "?" : std::to_string(event.end.order)) + " " +
                  event.description;
        }
        world_.require(false, text);
      }
    }
  }

  /// After a repair in peace, nothing is stored but the rows, and one entry or claim for each.
  void check_repair() {
    Client& keeper = new_client();
    wait(world_.sleep(2h + keeper.schema().ttl));
    const auto report = wait(keeper.upkeep(Upkeep::repair)).value();
    world_.check_stored_state();
    std::size_t rows = 0;
    std::set<std::string> names;
    for (const Row& row : world_.rows_of("ITEMS")) {
      world_.require(World::exists(row), "repair left a row that holds no entity");
      ++rows;
      names.insert(World::text(row, "NAME"));
    }
    names.erase("");
    std::size_t entries = 0;
    for (const Row& entry : world_.rows_of("ITEMS.index.tag")) {
      entries += entry.cells.size();
    }
    const Row catalog = world_.get("HBDAO_CATALOG", "ITEMS");
    const std::string state = World::text(catalog, "STATE.tag");
    world_.require(state.empty() || state.starts_with("drop") || entries == rows,
                   "repair did not leave one entry for each row");
    world_.require(World::text(catalog, "STATE.name").empty() ||
                       world_.rows_of("ITEMS.unique.name").size() == names.size(),
                   "repair did not leave one claim for each value");
    const auto after = wait(keeper.upkeep(Upkeep::check)).value();
    world_.require(after.missing + after.dead + after.pending + after.leftovers == 0 &&
                       after.duplicates == report.duplicates,
                   "check is not clean after repair");
  }

  const Scenario& scenario_;
  World world_;
  std::deque<Client> clients_;
  int keys_ = 1 + world_.below(3);
  int names_ = 1 + world_.below(3);
};

std::uint64_t setting(const char* name, std::uint64_t usual) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return text != nullptr ? std::stoull(text) : usual;
}

class Writes : public testing::TestWithParam<Scenario> {};

TEST_P(Writes, KeepTheirPromisesThroughCrashesStallsAndLostReplies) {
  const std::uint64_t first = setting("HBDAO_SIMULATION_SEED", 1);
  const std::uint64_t runs = setting("HBDAO_SIMULATION_RUNS", 5'000);
  for (std::uint64_t seed = first; seed < first + runs; ++seed) {
    const std::string violation = Simulation(GetParam(), seed).run(runs == 1);
    ASSERT_TRUE(violation.empty()) << "seed " << seed << ": " << violation;
  }
}

INSTANTIATE_TEST_SUITE_P(
    Simulated, Writes,
    testing::Values(
        Scenario{"plain", build_of<Plain>()}, Scenario{"indexed", build_of<Indexed>()},
        Scenario{"unique", build_of<Unique>()}, Scenario{"counted", build_of<Counted>()},
        Scenario{"versioned", build_of<Versioned>()},
        Scenario{"expiring", build_of<ExpiringIndexed>()}, Scenario{"lasting", build_of<Lasting>()},
        Scenario{"serial", build_of<Serial>()},
        Scenario{"rollout", build_of<Unique>(), build_of<Plain>()},
        Scenario{"counted_rollout", build_of<Counted>(), build_of<Indexed>()},
        Scenario{"expiring_rollout", build_of<ExpiringIndexed>(), build_of<Expiring>()}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace sim
