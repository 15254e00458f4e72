// Unique values, versions, conditional updates, counters and lost replies, through the DAO.

#include <malloc.h>
#include <boost/iterator/counting_iterator.hpp>
#include <boost/iterator/transform_iterator.hpp>
#include <boost/range/iterator_range_core.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <random>
#include <set>
#include <thread>

#include "writes/fixture.hpp"

namespace hbdao::test {
namespace {

using namespace std::string_literals;
using enum Fault::Kind;

INSTANTIATE_TEST_SUITE_P(Stores, Accounts, every_backend(), backend_name);

auto set_email(const std::optional<std::string>& email) {
  return [email](Account& account) { account.email = email; };
}

TEST_P(Accounts, SecondHolderOfAUniqueValueIsRefusedByNameAndLeavesNothing) {
  accounts_.insert({.id = "ann", .email = "a@x"}).value();
  const auto second = accounts_.insert({.id = "bob", .city = "Oslo", .email = "a@x"});
  EXPECT_THAT(second, FailsWith(Errc::duplicate_value, "constraint=email row=bob holder=ann"));
  EXPECT_THAT(second.error().message(), testing::Not(HasSubstr("a@x")));
  EXPECT_THAT(raw_.read("T_ACCOUNT", "bob"), IsEmpty());
  EXPECT_THAT(raw_.read("T_ACCOUNT.index.by_city", "Oslo\0bob"s), IsEmpty());

  accounts_.insert({.id = "bob"}).value();
  EXPECT_THAT(accounts_.update("bob", set_email("a@x")), FailsWith(Errc::duplicate_value, "email"));
  EXPECT_EQ(stored("bob").email, std::nullopt);
}

TEST_P(Accounts, ChangingOrErasingFreesAUniqueValue) {
  accounts_.insert({.id = "ann", .email = "a@x"}).value();
  accounts_.update("ann", set_email("b@x")).value();
  accounts_.insert({.id = "bob", .email = "a@x"}).value();
  accounts_.erase("ann").value();
  accounts_.update("bob", set_email("b@x")).value();
  EXPECT_THAT(raw_.dump("T_ACCOUNT.unique.email"), SizeIs(1));
  EXPECT_THAT(ids_of(accounts_.where(c.email == "b@x")), ElementsAre("bob"));
  EXPECT_THAT(accounts_.where(c.email == "b@x").explain().value(), HasSubstr("index email"));
}

TEST_P(Accounts, NullsAreNotUniqueAndAreStillFound) {
  accounts_.insert({.id = "ann"}).value();
  accounts_.insert({.id = "bob"}).value();
  accounts_.insert({.id = "cy", .email = ""}).value();
  EXPECT_THAT(accounts_.insert({.id = "di", .email = ""}), FailsWith(Errc::duplicate_value, ""));
  EXPECT_THAT(ids_of(accounts_.where(c.email.is_null())), ElementsAre("ann", "bob"));
  EXPECT_THAT(ids_of(accounts_.query().order_by(c.email).limit(9)),
              ElementsAre("ann", "bob", "cy"));
  EXPECT_THAT(accounts_.query().using_index("email").all(),
              FailsWith(Errc::invalid_argument, "null"));
}

TEST_P(Accounts, CompositeUniqueValueGoesToOneRowOfABatch) {
  const SeatDao seats{db_};
  const auto outcomes = seats.insert_all(
      {{1, "AB1", 7}, {2, "AB1", 7}, {3, "AB2", 7}, {4, "AB1", 8}, {5, "AB1", {}}, {6, "AB1", {}}});
  EXPECT_NE(outcomes[0].has_value(), outcomes[1].has_value());
  EXPECT_EQ(std::ranges::count(outcomes, true, &Result<void>::has_value), 5);
  EXPECT_EQ(seats.where(columns<Seat>.flight == "AB1").count().value(), 4);
}

TEST_P(Accounts, ClaimOfACrashedWriterIsTakenOver) {
  accounts_.exists("ann").value();
  faults_->follow([claimed = false](const Request& request) mutable {
    const bool after_claim = claimed;
    claimed = claimed || request.table.ends_with(".unique.email");
    return Fault{after_claim ? stop : none};
  });
  EXPECT_THAT(accounts_.insert({.id = "ann", .email = "a@x"}), FailsWith(Errc::unavailable, ""));
  faults_->follow({});
  ASSERT_EQ(raw_.read("T_ACCOUNT.unique.email", "1a@x\0"s).at("baseinfo:OWNER"), "ann");

  EXPECT_THAT(ids_of(accounts_.where(c.email == "a@x")), IsEmpty());
  EXPECT_EQ(accounts_.query().count().value(), 0);
  accounts_.insert({.id = "bob", .email = "a@x"}).value();
  EXPECT_THAT(ids_of(accounts_.where(c.email == "a@x")), ElementsAre("bob"));
}

TEST_P(Accounts, StalePutAndEraseGetConflict) {
  accounts_.put({.id = "ann"}).value();
  Account first = stored("ann");
  const Account second = first;
  first.balance = 1;
  accounts_.put(first).value();
  EXPECT_EQ(stored("ann").version, second.version + 1);

  EXPECT_THAT(accounts_.put(second), FailsWith(Errc::conflict, "stale"));
  EXPECT_THAT(accounts_.put({.id = "ann"}), FailsWith(Errc::conflict, "stale"));
  EXPECT_THAT(accounts_.erase(second), FailsWith(Errc::conflict, "stale"));
  EXPECT_THAT(accounts_.update("ann", [&](Account& a) { a = second; }),
              FailsWith(Errc::conflict, "stale"));
  EXPECT_EQ(stored("ann").balance, 1);

  const Account updated = accounts_.update("ann", [](Account& a) { a.balance = 2; }).value();
  EXPECT_EQ(updated.version, second.version + 2);
  EXPECT_TRUE(accounts_.erase(updated).value());
}

TEST_P(Accounts, EntityFromBeforeAnEraseIsStaleForTheNextRow) {
  accounts_.insert({.id = "ann"}).value();
  const Account old = stored("ann");
  accounts_.erase("ann").value();
  EXPECT_THAT(accounts_.put(old), FailsWith(Errc::conflict, "stale"));
  accounts_.insert({.id = "ann"}).value();
  EXPECT_THAT(accounts_.put(old), FailsWith(Errc::conflict, "stale"));
}

TEST_P(Accounts, UpdateIfActsOnlyWhileItsConditionHolds) {
  accounts_.insert({.id = "ann", .balance = 20}).value();
  const auto withdraw = [&] {
    return accounts_.update_if("ann", c.balance >= 1, [](Account& a) { --a.balance; }).value();
  };
  std::atomic<int> paid = 0;
  {
    std::vector<std::jthread> threads(8);
    for (auto& thread : threads) {
      thread = std::jthread([&] {
        while (withdraw()) {
          ++paid;
        }
      });
    }
  }
  EXPECT_EQ(paid, 20);
  EXPECT_EQ(stored("ann").balance, 0);
  EXPECT_THAT(accounts_.update_if("nobody", {}, [](Account&) {}), FailsWith(Errc::not_found, ""));
}

TEST_P(Accounts, RowThatMovesOnInItsIndexIsGivenOnce) {
  for (const char* id : {"a", "b", "c", "d", "e", "f"}) {
    accounts_.insert({.id = id, .city = id}).value();
  }
  std::string seen;
  for (const auto& row : accounts_.query().order_by(c.city).batch_size(2).rows()) {
    seen += row.value().id;
    accounts_.update(row->id, [](Account& a) { a.city = "z" + a.id; }).value();
  }
  EXPECT_EQ(seen, "abcdef");
}

TEST(MovingRow, IsSortedAndCountedOnce) {
  const TestDatabase raw(Backend::memory);
  const AccountDao rival{raw.open()};
  const auto store = std::make_shared<FaultyStore>(raw.store());
  const Database db = raw.open({}, store);
  db.ensure<Account>().value();
  const auto move_after_first_row = [&] {
    rival.query().erase().value();
    for (const char* id : {"a", "b", "c", "d", "e", "f"}) {
      rival.insert({.id = id, .city = id, .balance = id[0]}).value();
    }
    store->follow([&, gets = 0](const Request& request) mutable {
      if (request.table.ends_with("T_ACCOUNT") && ++gets == 2) {
        rival.update("a", [](Account& a) { a.city = "z"; }).value();
      }
      return Fault();
    });
  };
  const auto listed = AccountDao{db}.query().using_index("by_city").batch_size(1);
  move_after_first_row();
  EXPECT_THAT(ids_of(listed.order_by(c.balance).limit(3)), ElementsAre("a", "b", "c"));
  move_after_first_row();
  EXPECT_EQ(listed.count().value(), 6);
}

TEST_P(Accounts, OnlyIncrementsChangeACounter) {
  accounts_.insert({.id = "ann", .logins = 5}).value();
  const Account before = stored("ann");
  EXPECT_EQ(accounts_.increment("ann", c.logins).value(), 6);
  EXPECT_EQ(accounts_.increment("ann", c.logins, -10).value(), -4);
  accounts_.put(before).value();
  accounts_.update("ann", [](Account& a) { a.balance = 1; }).value();
  EXPECT_THAT(accounts_.update("ann", [](Account& a) { a.logins = 0; }),
              FailsWith(Errc::invalid_argument, "use increment"));
  EXPECT_EQ(raw_.read("T_ACCOUNT", "ann").at("baseinfo:LOGINS"),
            "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFC");
  EXPECT_THAT(ids_of(accounts_.where(c.logins < 0)), ElementsAre("ann"));
  EXPECT_EQ(accounts_.query().max(c.logins).value(), -4);
}

TEST_P(Accounts, BatchedIncrementsGiveEachInputItsOwnTotal) {
  accounts_.insert({.id = "ann"}).value();
  accounts_.insert({.id = "bob"}).value();
  const auto totals =
      accounts_.increment_all({{"ann", 1}, {"bob", 10}, {"nobody", 1}, {"ann", 2}}, c.logins);
  EXPECT_EQ(totals[0].value(), 1);
  EXPECT_EQ(totals[1].value(), 10);
  EXPECT_THAT(totals[2], FailsWith(Errc::not_found, "row=nobody"));
  EXPECT_EQ(totals[3].value(), 3);
  EXPECT_THAT(raw_.read("T_ACCOUNT", "nobody"), IsEmpty());
}

TEST_P(Accounts, IncrementWorksOnAnotherProgramsRow) {
  raw_.write("T_ACCOUNT", "java", {{"baseinfo:CITY", "Oslo"}});
  EXPECT_EQ(accounts_.increment("java", c.logins, 2).value(), 2);
  EXPECT_THAT(ids_of(accounts_.where(c.city == "Oslo")), ElementsAre("java"));
}

TEST_P(Accounts, CounterWorksAfterItsHotRowIsErasedAndMadeAgain) {
  // Each increment raises the cell's timestamp by at least a millisecond.
  const std::string table = raw_.prefix() + "T_ACCOUNT";
  std::vector<RowOp> heat(5'000, {table, "hot", Increment{"baseinfo", "LOGINS", 1}});
  accounts_.insert({.id = "hot"}).value();
  for (RowOp& op : heat) {
    raw_.run(&Store::execute, std::array{&op});
  }
  ASSERT_EQ(stored("hot").logins, 5'000);

  EXPECT_TRUE(accounts_.erase("hot").value());
  EXPECT_FALSE(accounts_.exists("hot").value());
  EXPECT_EQ(accounts_.query().count().value(), 0);
  EXPECT_THAT(accounts_.increment("hot", c.logins), FailsWith(Errc::not_found, ""));

  accounts_.insert({.id = "hot"}).value();
  EXPECT_EQ(stored("hot").logins, 0);
  EXPECT_EQ(accounts_.increment("hot", c.logins).value(), 1);
  EXPECT_EQ(accounts_.increment("hot", c.logins).value(), 2);
  EXPECT_EQ(stored("hot").logins, 2);
}

/// Gives the first guarded mutation of the entity's own table this fault, and then runs `then`.
FaultyStore::Plan at_first_commit(Fault::Kind kind, std::function<void()> then = [] {}) {
  return [kind, then = std::move(then), stage = 0](const Request& request) mutable {
    if (stage == 1) {
      ++stage;
      then();
    }
    const bool first = stage == 0 && request.writes() && request.table.ends_with("T_ACCOUNT");
    stage += first ? 1 : 0;
    return Fault{first ? kind : none};
  };
}

TEST_P(Accounts, ConditionOnACounterHoldsAtTheCommit) {
  const AccountDao rival{raw_.open()};
  accounts_.insert({.id = "ann"}).value();
  const auto log_in = [&] { rival.increment("ann", c.logins).value(); };
  const auto deposit = [](Account& a) { ++a.balance; };
  if (GetParam() == Backend::thrift) {
    const auto refused = FailsWith(Errc::unsupported, "member=logins");
    EXPECT_THAT(accounts_.update_if("ann", c.logins == 0, deposit), refused);
    EXPECT_THAT(accounts_.where(c.logins == 0).erase(), refused);
    return;
  }
  const auto log_in_before_commit = [&] {
    faults_->follow([&, done = false](const Request& request) mutable {
      if (request.writes() && !std::exchange(done, true)) {
        log_in();
      }
      return Fault();
    });
  };
  log_in_before_commit();
  ASSERT_EQ(accounts_.where(c.logins == 0).erase().value(), 0);
  log_in_before_commit();
  EXPECT_FALSE(accounts_.update_if("ann", c.logins == 1, deposit).value());
  log_in_before_commit();
  EXPECT_EQ(accounts_.update_if("ann", c.logins > 1, deposit).value().value().logins, 3);

  // The lost copy could still land, if the counter came back.
  faults_->follow(at_first_commit(drop_request, log_in));
  EXPECT_THAT(accounts_.update_if("ann", c.logins == 3, deposit),
              FailsWith(Errc::outcome_unknown, ""));
  EXPECT_LT(faults_->steps(), 12);
  EXPECT_EQ(stored("ann").balance, 1);
  EXPECT_EQ(accounts_.where(c.logins == 4).erase().value(), 1);
}

TEST_P(Accounts, MarkerResolvesLostRepliesSoThatAnUpdateAppliesOnce) {
  const auto deposit = [](Account& a) { ++a.balance; };
  const AccountDao rival{raw_.open()};
  const auto rival_deposits = [&] { rival.update("ann", deposit).value(); };
  accounts_.insert({.id = "ann"}).value();
  int expected = 0;
  for (const Fault::Kind kind : {drop_reply, drop_request}) {
    faults_->follow(at_first_commit(kind));
    EXPECT_TRUE(accounts_.update("ann", deposit));
    faults_->follow(at_first_commit(kind, rival_deposits));
    EXPECT_TRUE(accounts_.update("ann", deposit));
    EXPECT_EQ(stored("ann").balance, expected += 3);
  }
  // Two later writes leave no trace of ours.
  faults_->follow(at_first_commit(drop_reply, [&] { rival_deposits(), rival_deposits(); }));
  EXPECT_THAT(accounts_.update("ann", deposit), FailsWith(Errc::outcome_unknown, ""));
  EXPECT_EQ(stored("ann").balance, expected + 3);
}

TEST_P(Accounts, WritesThatCouldApplyTwiceAreNeverResent) {
  faults_->follow(at_first_commit(drop_request));
  EXPECT_THAT(accounts_.insert({.id = "ann"}), FailsWith(Errc::outcome_unknown, ""));
  EXPECT_FALSE(accounts_.exists("ann").value());

  faults_->follow(at_first_commit(drop_reply));
  EXPECT_TRUE(accounts_.insert({.id = "ann"}));
  faults_->follow(at_first_commit(drop_reply));
  EXPECT_THAT(accounts_.increment("ann", c.logins), FailsWith(Errc::outcome_unknown, ""));
  EXPECT_EQ(stored("ann").logins, 1);
}

TEST_P(Accounts, QueriesAreRightAfterACrashAtAnyStepOfAnUpdate) {
  std::set<std::string> outcomes;
  for (std::size_t step = 0; step < 9; ++step) {
    faults_->follow({});
    accounts_.erase("ann").value();
    accounts_.insert({.id = "ann", .city = "Oslo", .email = "Oslo@x"}).value();
    faults_->fail_at(step, {stop});
    const bool succeeded = accounts_
                               .update("ann",
                                       [](Account& a) {
                                         a.city = "Rome";
                                         a.email = "Rome@x";
                                       })
                               .has_value();
    faults_->follow({});
    const std::string city = succeeded ? "Rome" : "Oslo";
    outcomes.insert(city);
    EXPECT_THAT(ids_of(accounts_.query().using_index("by_city")), ElementsAre("ann")) << step;
    EXPECT_THAT(ids_of(accounts_.where(c.city == city)), ElementsAre("ann")) << step;
    EXPECT_THAT(ids_of(accounts_.where(c.email == city + "@x")), ElementsAre("ann")) << step;
  }
  EXPECT_THAT(outcomes, SizeIs(2));
}

TEST(RoundTrips, AreAsDocumented) {
  const TestDatabase raw(Backend::memory);
  const auto store = std::make_shared<FaultyStore>(raw.store());
  const Database db = raw.open({}, store);
  db.ensure<Account>().value();
  const AccountDao accounts{db};
  // With one index, each request is a round trip of its own.
  const auto trips = [&](const auto& call) {
    int count = 0;
    store->follow([&count](const Request& request) {
      count += request.table.ends_with("CATALOG") ? 0 : 1;
      return Fault();
    });
    EXPECT_TRUE(call());
    store->follow({});
    return count;
  };
  EXPECT_EQ(trips([&] { return accounts.insert({.id = "ann"}); }), 3);
  EXPECT_EQ(trips([&] { return accounts.insert({.id = "bob", .email = "b"}); }), 5);
  EXPECT_EQ(trips([&] { return accounts.increment("ann", c.logins); }), 1);
  EXPECT_EQ(trips([&] { return accounts.update("ann", [](Account& a) { ++a.balance; }); }), 2);
  EXPECT_EQ(trips([&] { return accounts.update("ann", [](Account& a) { a.city = "Oslo"; }); }), 4);
  EXPECT_EQ(trips([&] { return accounts.update("ann", set_email("a")); }), 3);
  EXPECT_EQ(trips([&] { return accounts.update("ann", set_email(std::nullopt)); }), 4);
  EXPECT_EQ(trips([&] { return accounts.erase("ann"); }), 5);
}

TEST(RoundTrips, RepeatedKeysDoNotUndoABatch) {
  struct Counting : StoreWrapper {
    using StoreWrapper::StoreWrapper;
    Task<> execute(Call& call, std::span<RowOp* const> ops) override {
      trips += ops[0]->table.ends_with("NOTES") ? 1 : 0;
      return StoreWrapper::execute(call, ops);
    }
    int trips = 0;
  };
  const auto store = std::make_shared<Counting>(open_store("memory://").value());
  const Database db = open(store).value();
  db.ensure<note::Bare>().value();
  std::vector<note::Bare> pairs;
  pairs.reserve(1'000);
  for (int i = 0; i < 1'000; ++i) {
    pairs.push_back({i / 2, i % 2 == 0 ? "first" : "second"});
  }
  const Dao<note::Bare> notes{db};
  EXPECT_THAT(notes.put_all(pairs), SizeIs(1'000));
  EXPECT_EQ(store->trips, 2);
  EXPECT_EQ(notes.where(columns<note::Bare>.topic == "second").count().value(), 500);
}

TEST(Load, HoldsNoMoreMemoryForHavingSeenLargeRows) {
  const Database db = open("memory://").value();
  db.ensure<note::Bare>().value();
  const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t before = heap();
  std::size_t peak = before;
  std::mt19937 random(1);
  const std::function<note::Bare(unsigned)> make = [&](unsigned number) {
    peak = number % 1'000 == 0 ? std::max(peak, heap()) : peak;
    return note::Bare{0, std::string(random() % 100 == 0 ? 1 << 20 : 1, 'x')};
  };
  const boost::counting_iterator<unsigned> first(0);
  const auto notes =
      boost::make_iterator_range(boost::make_transform_iterator(first, make),
                                 boost::make_transform_iterator(first + 30'000, make));
  EXPECT_EQ(Dao<note::Bare>(db).load(notes).value(), 30'000);
  EXPECT_LT(peak - before, std::size_t{80} << 20U);
}

TEST(FaultyStore, DelaysRefusesAndCountsSteps) {
  const TestDatabase raw(Backend::memory);
  FaultyStore store(raw.store());
  raw.run(&Store::create_table, TableSpec{"t", {"f"}}).value();
  Mailbox home{Instant()};
  Call call(home, std::chrono::minutes(1));
  const Scan scan{"t"};
  store.follow([](const Request& request) {
    return Fault{request.step == 1   ? refuse
                 : request.step == 3 ? stop
                                     : none,
                 std::chrono::seconds(2)};
  });
  std::vector<bool> answered;
  answered.reserve(5);
  for (int i = 0; i < 5; ++i) {
    answered.push_back(home.run(store.scan(call, scan)).has_value());
  }
  EXPECT_THAT(answered, ElementsAre(true, false, true, false, false));
  EXPECT_EQ(store.steps(), 5);
  EXPECT_EQ(home.now(), Instant(std::chrono::seconds(8)));
  EXPECT_THAT(home.run(store.drop_table(call, "t")), FailsWith(Errc::unavailable, "injected"));
}

TEST(Annotations, ContradictionsAreRefusedByName) {
  const Database db = open("memory://").value();
  EXPECT_THAT(db.ensure<refused::CounterWithDefault>(),
              FailsWith(Errc::invalid_schema, "member=hits"));
  EXPECT_THAT(db.ensure<refused::ExpiringCounter>(), FailsWith(Errc::invalid_schema, "outlive"));
  EXPECT_THAT(db.ensure<refused::IndexedVersion>(),
              FailsWith(Errc::invalid_schema, "member=version"));
  EXPECT_THAT(db.ensure<refused::UniqueHash>(), FailsWith(Errc::invalid_schema, "only as a hash"));
  EXPECT_THAT(db.ensure<refused::NoLifetime>(),
              FailsWith(Errc::invalid_schema, "ttl is out of range"));
}

TEST(Format, ClaimsCountersVersionsAndMarkersAreStoredAsDocumented) {
  using testing::MatchesRegex;
  using testing::Pair;
  const TestDatabase raw(Backend::coarse);
  const Database db = raw.open();
  db.ensure<Account>().value();
  const AccountDao accounts{db};
  const std::string token = "[A-P][A-Za-z0-9_-]{10}";
  accounts.insert({.id = "ann", .city = "Oslo", .email = "a@x", .logins = 258}).value();
  const std::string first = raw.read("T_ACCOUNT", "ann").at("baseinfo:_").substr(0, 11);
  accounts.update("ann", [](Account& a) { a.balance = 7; }).value();

  EXPECT_THAT(
      raw.read("T_ACCOUNT", "ann"),
      ElementsAre(Pair("baseinfo:BALANCE", "7"), Pair("baseinfo:CITY", "Oslo"),
                  Pair("baseinfo:EMAIL", "a@x"), Pair("baseinfo:LOGINS", "\0\0\0\0\0\0\1\2"s),
                  Pair("baseinfo:VERSION", MatchesRegex("[1-9][0-9]{0,15}")),
                  Pair("baseinfo:_", MatchesRegex(token + "/" + first + " by_city=" + first))));
  EXPECT_THAT(
      raw.dump("T_ACCOUNT.unique.email"),
      ElementsAre(Pair("1a@x\0"s, ElementsAre(Pair("baseinfo:OWNER", "ann"),
                                              Pair("baseinfo:TOKEN", MatchesRegex(token))))));
  EXPECT_THAT(
      raw.read("HBDAO_CATALOG", "T_ACCOUNT"),
      testing::IsSupersetOf({Pair("baseinfo:COLUMN.baseinfo:LOGINS", "hbdao::Counter"),
                             Pair("baseinfo:INDEX.email", "unique plain(EMAIL:text?)"),
                             Pair("baseinfo:STATE.email", "ready"), Pair("baseinfo:TTL", "0"),
                             Pair("baseinfo:VERSION", "baseinfo:VERSION")}));

  Mutation far_ahead;
  far_ahead.put("baseinfo", "LOGINS", "\0\0\0\0\0\0\0\1"s, std::int64_t{1} << 50U);
  raw.execute("T_ACCOUNT", "ann", std::move(far_ahead));
  accounts.erase("ann").value();
  EXPECT_THAT(raw.read("T_ACCOUNT", "ann"),
              ElementsAre(testing::Key("baseinfo:LOGINS"),
                          Pair("baseinfo:_", MatchesRegex("!" + token + " baseinfo:LOGINS"))));
}

}  // namespace
}  // namespace hbdao::test
