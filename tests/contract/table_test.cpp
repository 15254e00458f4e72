#include "contract/contract.hpp"

#include "support/environment.hpp"

#include <atomic>
#include <set>
#include <thread>

namespace hbdao::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

void expect_missing(const StoreClient& client) {
  const std::string& table = client.table;
  const auto missing = FailsWith(Errc::table_missing, table);
  EXPECT_THAT(client.attempt("r", Get{}), missing);
  EXPECT_THAT(client.attempt("r", changing({{"a", "x", "1"}})), missing);
  EXPECT_THAT(client.attempt("r", Increment{"a", "n", 1}), missing);
  EXPECT_THAT(client.call(&Store::scan, Scan{.table = table}), missing);
  EXPECT_THAT(client.call(&Store::scan, Scan{table, {}, Direction::backward}), missing);
  if (client.can_count()) {
    EXPECT_THAT(client.count(), missing);
  }
  EXPECT_THAT(client.call(&Store::split_points, table), missing);
  EXPECT_THAT(client.call(&Store::describe, table), missing);
  EXPECT_THAT(client.call(&Store::tables).value(), testing::Not(testing::Contains(table)));
  EXPECT_THAT(client.call(&Store::add_family, table, "a"), missing);
  EXPECT_THAT(client.alter("a"), missing);
  EXPECT_THAT(client.call(&Store::alter_table, table, Attributes{{"n", "v"}}), missing);
  EXPECT_THAT(client.call(&Store::drop_table, table), missing);
}

TEST_P(StoreContract, EveryCallNamesAMissingTable) {
  auto longer = scratch_table();
  auto shorter = longer;
  longer.table += "S";
  shorter.table.pop_back();
  expect_missing(longer);
  expect_missing(shorter);
  expect_missing(unused_table("no_such_namespace"));
}

TEST_P(StoreContract, NewTableIsEmptyAndUsableAndCannotBeCreatedAgain) {
  const auto client = unused_table();
  client.create({"b", "a", "B"}).value();
  EXPECT_THAT(client.keys(), IsEmpty());
  EXPECT_THAT(client.keys({.direction = Direction::backward}), IsEmpty());
  expect_count(client, {}, 0U);
  EXPECT_THAT(client.call(&Store::split_points, client.table).value(), IsEmpty());
  EXPECT_THAT(client.call(&Store::tables).value(), testing::Contains(client.table));
  client.write("r", {{"B", "x", "1"}});
  EXPECT_THAT(client.create({"c"}), FailsWith(Errc::table_exists, client.table));
  EXPECT_THAT(client.families(), ElementsAre("B", "a", "b"));
  EXPECT_EQ(client.values("r"), (Values{{"B:x", "1"}}));
}

// A store that let bad splits through would leave HBase's master stuck on the table.
TEST_P(StoreContract, TableNeedsAFamilyLegalNamesAndSortedDistinctSplits) {
  const auto client = unused_table();
  const auto invalid = FailsWith(Errc::invalid_argument, "");
  EXPECT_THAT(client.create({}), invalid);
  for (const Keys& splits : {Keys{"b", "a"}, Keys{"a", "a"}, Keys{"", "a"},
                             Keys{std::string(max_row_key_bytes + 1, 'k')}}) {
    EXPECT_THAT(client.create({"a"}, splits), invalid);
  }
  for (const auto* family : {"", "a:b", ".a", "a/b"}) {
    EXPECT_THAT(client.create({family}), invalid) << family;
  }
  EXPECT_THAT(client.describe(), FailsWith(Errc::table_missing, ""));
  for (const auto* table : {"", "a b", "a,b", "-a", "a:b:c", "a-b:c", "a:"}) {
    EXPECT_THAT((StoreClient{client.store, table}.create({"a"})), invalid) << table;
    EXPECT_THAT((StoreClient{client.store, table}.attempt("r", Get{})), invalid) << table;
    EXPECT_THAT(client.call(&Store::describe, table), invalid) << table;
  }
}

TEST_P(StoreContract, AddedFamilyIsUsableAndKeepsTheRows) {
  const auto client = unused_table();
  client.create({"b"}, {"m"}).value();
  client.write("r", {{"b", "x", "1"}});
  EXPECT_THAT(client.families(), ElementsAre("b"));
  for (const auto* family : {"a", "a", "b"}) {
    client.call(&Store::add_family, client.table, family).value();
    client.write("r", {{"a", "x", "2"}});
  }
  EXPECT_THAT(client.call(&Store::add_family, client.table, "a:b"),
              FailsWith(Errc::invalid_argument, ""));
  EXPECT_THAT(client.families(), ElementsAre("a", "b"));
  EXPECT_EQ(client.values("r"), (Values{{"a:x", "2"}, {"b:x", "1"}}));
}

TEST_P(StoreContract, DroppedTableTakesItsRowsAlongAndItsNameCanBeReused) {
  const auto neighbour = scratch_table();
  const auto client = unused_table();
  client.create({"a"}, {"m"}).value();
  for (const auto& table : {client, neighbour}) {
    table.write(own_key(), {{"a", "x", "1"}});
  }
  client.write("r", {{"a", "x", "1"}});
  const auto rows = client.scan_all();
  client.call(&Store::drop_table, client.table).value();
  expect_missing(client);
  EXPECT_THAT(keys_of(rows), ElementsAre(own_key(), "r"));
  EXPECT_EQ(neighbour.values(own_key()), (Values{{"a:x", "1"}}));

  client.create({"a", "b"}, {"c", "s"}).value();
  EXPECT_THAT(client.keys(), IsEmpty());
  client.write("r", {{"b", "x", "2"}});
  EXPECT_EQ(client.values("r"), (Values{{"b:x", "2"}}));
}

TEST_P(StoreContract, NamespacesAreCreatedAsNeededAndKeepTablesApart) {
  const std::string name_space = unique_prefix() + "ns";
  const auto client = unused_table(name_space);
  const auto sibling = unused_table(name_space);
  in_threads(2, [&](int i) { (i == 0 ? client : sibling).create({"a"}, {"m"}).value(); });
  client.write("r", {{"a", "x", "1"}});
  EXPECT_THAT(client.keys({.direction = Direction::backward}), ElementsAre("r"));
  expect_count(client, {}, 1U);
  EXPECT_THAT(sibling.keys(), IsEmpty());
  expect_missing({client.store, client.table.substr(name_space.size() + 1)});
}

TEST_P(StoreContract, DefaultNamespaceMayBeSpelledOut) {
  const auto client = scratch_table();
  const StoreClient spelled{client.store, "default:" + client.table};
  spelled.write(own_key(), {{"a", "x", "1"}});
  EXPECT_EQ(client.values(own_key()), (Values{{"a:x", "1"}}));
  EXPECT_THAT(spelled.create({"a"}), FailsWith(Errc::table_exists, client.table));
}

TEST_P(StoreContract, OneOfManyCreatorsWinsAndAllFindTheTableUsable) {
  const auto client = unused_table(unique_prefix() + "ns");
  std::atomic<int> winners = 0;
  in_threads(4, [&](int i) {
    const auto created = client.create({"a"}, {"2"});
    winners += created ? 1 : 0;
    if (!created) {
      EXPECT_THAT(created, FailsWith(Errc::table_exists, client.table));
    }
    EXPECT_THAT(client.families(), ElementsAre("a"));
    client.write(std::to_string(i), {{"a", "x", "1"}});
  });
  EXPECT_EQ(winners, 1);
  EXPECT_THAT(client.keys(), ElementsAre("0", "1", "2", "3"));
}

TEST_P(StoreContract, FamiliesAddedAtOnceAllStay) {
  const auto client = unused_table();
  client.create({"a"}).value();
  in_threads(4, [&](int i) {
    const std::string family = i % 2 == 0 ? "even" : "odd";
    client.call(&Store::add_family, client.table, family).value();
    client.write(std::to_string(i), {{family, "x", "1"}});
  });
  EXPECT_THAT(client.families(), ElementsAre("a", "even", "odd"));
  EXPECT_THAT(client.keys(), ElementsAre("0", "1", "2", "3"));
}

TEST_P(StoreContract, ConcurrentIncrementsEachGetTheirOwnTotal) {
  const auto client = scratch_table();
  const Keys keys{own_key("a"), own_key("z")};
  constexpr int threads = 8;
  constexpr int rounds = 100;
  std::vector<std::vector<std::int64_t>> totals(threads);
  in_threads(threads, [&](int thread) {
    const auto first = static_cast<std::size_t>(thread % 2);  // Rows in both orders: no deadlock.
    for (int round = 0; round < rounds; ++round) {
      std::vector<RowOp> ops{{client.table, keys[first], Increment{"a", "n", 1}},
                             {client.table, keys[1 - first], Increment{"a", "n", 1}}};
      client.execute_or_throw(ops);
      totals[static_cast<std::size_t>(thread)].push_back(ops[first].total);
    }
  });
  std::set<std::int64_t> distinct;
  for (const auto& seen : totals) {
    distinct.insert(seen.begin(), seen.end());
  }
  EXPECT_EQ(distinct.size(), std::size_t{threads} * rounds);
  for (const std::string& key : keys) {
    EXPECT_EQ(client.run(key, Increment{"a", "n", 0}).total, threads * rounds);
  }
}

TEST_P(StoreContract, GuardedWritesFromManyThreadsLoseNoUpdate) {
  const auto client = scratch_table();
  const auto key = own_key();
  in_threads(4, [&](int thread) {
    for (int done = 0; done < 50;) {
      const std::string seen = client.values(key)["a:log"];
      const std::string next = seen + std::to_string(thread);
      done += client.run(key, guarded({"a", "log", seen}, {{"a", "log", next}})).applied ? 1 : 0;
    }
  });
  EXPECT_EQ(client.values(key)["a:log"].size(), 200U);
}

TEST_P(StoreContract, ReadersNeverSeeHalfAMutation) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.write(key, {{"a", "x", "0"}, {"b", "x", "0"}, {"ab", "0", ""}});
  in_threads(3, [&](int role) {
    for (int i = 1; i <= 300; ++i) {
      if (role == 0) {
        const auto old = std::to_string(i - 1);
        const auto next = std::to_string(i);
        client.write(key,
                     {{"a", "x", next}, {"b", "x", next}, {"ab", next, ""}, removal("ab", old)});
        continue;
      }
      Values seen = role == 1 ? client.values(key)
                              : values_of(client.scan_all({.range = {key, key + '\0'}}).at(0));
      const std::string version = seen["a:x"];
      ASSERT_EQ(seen, (Values{{"a:x", version}, {"b:x", version}, {"ab:" + version, ""}}));
    }
  });
}

Task<std::thread::id> increment_at_home(Store& store, Call& call, RowOp* op) {
  const std::span<RowOp* const> ops(&op, 1);
  HBDAO_CO_AWAIT(store.execute(call, ops));
  co_return std::this_thread::get_id();
}

TEST_P(StoreContract, ManyTasksShareOneHomeThread) {
  const auto client = scratch_table();
  const auto key = own_key();
  Mailbox home;
  Call call(home, std::chrono::minutes(2));
  std::vector<RowOp> ops(50, {client.table, key, Increment{"a", "n", 1}});
  std::vector<Task<std::thread::id>> tasks;
  for (RowOp& op : ops) {
    tasks.push_back(increment_at_home(*client.store, call, &op));
    tasks.back().start();
    EXPECT_TRUE(traits().remote || tasks.back().done());
  }
  for (auto& task : tasks) {
    EXPECT_EQ(home.run(task), std::this_thread::get_id());
  }
  EXPECT_EQ(client.run(key, Increment{"a", "n", 0}).total, 50);
}

TEST_P(StoreContract, WritePastItsDeadlineEndsAndTellsWhetherItWasApplied) {
  const auto client = scratch_table();
  const auto key = own_key();
  Mailbox home;
  Call call(home, Duration::zero());
  RowOp op{client.table, key, Increment{"a", "n", 1}};
  home.run(increment_at_home(*client.store, call, &op));
  const Errc code = outcome_of(op).error().code();
  EXPECT_THAT(code, testing::AnyOf(Errc::none, Errc::deadline_exceeded, Errc::outcome_unknown));
  if (code != Errc::outcome_unknown) {
    EXPECT_EQ(client.values(key).empty(), code != Errc::none);
  }
}

}  // namespace
}  // namespace hbdao::test
