// Real threads on the real HBase.

#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <iostream>
#include <map>
#include <random>
#include <set>

#include "flight.dao.hpp"
#include "flight_file.hpp"
#include "indexed_flight.dao.hpp"
#include "support/effort.hpp"
#include "support/test_database.hpp"
#include "writes/churn.hpp"

namespace hbdao::test {
namespace {

TEST(Contention, EightThreadsOnThreeHotRowsKeepEveryInvariant) {
  const TestDatabase raw(Backend::hbase);
  const Database db = raw.open();
  db.ensure<Account>().value();
  const AccountDao accounts{db};
  std::vector<std::mt19937> dice;
  dice.reserve(8);
  for (unsigned seed = 0; seed < 8; ++seed) {
    dice.emplace_back(seed);
  }
  std::map<std::string, Account> before;
  for (int round = 0; round < quick_or_long(500, 2'000); ++round) {
    std::vector<std::future<churn::Effect>> writes;
    writes.reserve(dice.size());
    for (std::mt19937& random : dice) {
      writes.push_back(std::async(std::launch::async, churn::write_once, accounts, std::ref(random),
                                  3, round % 2 == 0));
    }
    std::map<std::string, churn::Effect> sums{{"row0", {}}, {"row1", {}}, {"row2", {}}};
    std::set<std::string> erased;
    for (auto& write : writes) {
      const churn::Effect effect = write.get();
      churn::Effect& sum = sums[effect.id];
      sum = {"", sum.rows + effect.rows, sum.deposits + effect.deposits,
             sum.logins + effect.logins};
      if (effect.rows < 0) {
        erased.insert(effect.id);
      }
    }
    auto after = churn::verify(accounts);
    for (const auto& [id, sum] : sums) {
      SCOPED_TRACE("round " + std::to_string(round) + ", " + id);
      ASSERT_EQ(after.contains(id) ? 1 : 0, (before.contains(id) ? 1 : 0) + sum.rows);
      const Account now = after.contains(id) ? after[id] : Account();
      if (erased.contains(id)) {
        ASSERT_LE(now.balance, sum.deposits);
        ASSERT_LE(now.logins, sum.logins);
      } else {
        ASSERT_EQ(now.balance, before[id].balance + sum.deposits);
        ASSERT_EQ(now.logins, before[id].logins + sum.logins);
      }
    }
    before = std::move(after);
  }
  EXPECT_TRUE(accounts.check().value().clean());
}

/// Moves, erases and adds flights at destinations of its own, so that it knows what each holds.
class FlightWriter {
 public:
  FlightWriter(const Database& db, std::vector<std::string> ids, unsigned seed)
      : flights_(db), ids_(std::move(ids)), random_(seed), own_("W" + std::to_string(seed)) {}

  void write() {
    const std::string& id = ids_[random_() % ids_.size()];
    const IndexedFlight flight{id, static_cast<int>(random_() % 50), own_ + "ab"[random_() % 2]};
    if (random_() % 5 == 0) {
      flights_.erase(id).value();
      placed_.erase(id);
    } else {
      flights_.put(flight).value();
      placed_[id] = flight.dest;
    }
  }

  void check_own_destinations() const {
    std::map<std::string, std::string> found;
    for (const auto& flight :
         flights_.where(columns<IndexedFlight>.dest.starts_with(own_)).all().value()) {
      EXPECT_TRUE(found.emplace(flight.id, flight.dest).second);
    }
    EXPECT_EQ(found, placed_);
  }

 private:
  IndexedFlightDao flights_;
  std::vector<std::string> ids_;
  std::mt19937 random_;
  std::string own_;
  std::map<std::string, std::string> placed_;
};

TEST(Contention, IndexAddedToTheFlightsWhileWritersRunEndsComplete) {
  const TestDatabase raw(Backend::hbase);
  const Database old_build = raw.open();
  old_build.ensure<Flight>().value();
  const std::string path = required_variable("HBDAO_TEST_FLIGHTS");
  const int last_month = quick_or_long(3, 12);
  std::vector<Flight> loaded;
  for (const Flight& flight : FlightFile(path)) {
    if (flight.month <= last_month) {
      loaded.push_back(flight);
    }
  }
  ASSERT_EQ(FlightDao(old_build).load(loaded).value(), quick_or_long(80'789, 336'776));
  std::vector<std::vector<std::string>> shares(2);
  std::multiset<std::optional<int>, std::greater<>> delays_to_hawaii;
  for (const Flight& flight : loaded) {
    if (flight.dest == "HNL") {
      delays_to_hawaii.insert(flight.dep_delay);
    } else if (flight.id.ends_with("07")) {
      shares[static_cast<std::size_t>(flight.day % 2)].push_back(flight.id);
    }
  }

  const Database db = raw.open();
  db.ensure<IndexedFlight>().value();
  const IndexedFlightDao flights{db};
  constexpr auto c = columns<IndexedFlight>;
  const auto to_hawaii = flights.where(c.dest == "HNL").order_by(desc(c.dep_delay)).limit(1'000);
  const auto check_hawaii = [&] {
    EXPECT_TRUE(std::ranges::equal(to_hawaii.all().value(), delays_to_hawaii, {},
                                   &IndexedFlight::dep_delay));
  };
  std::atomic<int> rounds_when_ready = -1;
  std::atomic<int> writes = 0;
  const auto keep_writing = [&](unsigned share) {
    FlightWriter writer(raw.open(), shares[share], share);
    while (rounds_when_ready < 4) {
      for (int i = 0; i < 500; ++i, ++writes) {
        writer.write();
      }
      writer.check_own_destinations();
      check_hawaii();
      rounds_when_ready += rounds_when_ready >= 0 ? 1 : 0;
    }
    return writer;
  };
  auto first = std::async(std::launch::async, keep_writing, 0);
  auto second = std::async(std::launch::async, keep_writing, 1);
  const auto filled = flights.backfill("by_dest");
  const int writes_meanwhile = writes;
  rounds_when_ready = 0;
  const std::array writers{first.get(), second.get()};
  std::cout << "backfilled " << filled.value().missing << " rows beside " << writes_meanwhile
            << " writes\n";
  EXPECT_GT(writes_meanwhile, quick_or_long(200, 1'000));

  EXPECT_THAT(to_hawaii.explain().value(), testing::HasSubstr("index by_dest"));
  check_hawaii();
  for (const FlightWriter& writer : writers) {
    writer.check_own_destinations();
  }
  EXPECT_EQ(flights.query().using_index("by_dest").count().value(),
            flights.query().count().value());
}

}  // namespace
}  // namespace hbdao::test
