#include <hbdao/open.hpp>

#include "contract/store_client.hpp"
#include "rpc/mock_server.hpp"
#include "support/environment.hpp"
#include "support/results.hpp"
#include "url.hpp"

#include <algorithm>
#include <future>
#include <set>

namespace hbdao::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

Keys numbered(int count) {
  Keys keys;
  for (int i = 0; i < count; ++i) {
    keys.push_back("r" + std::to_string(1000 + i));
  }
  return keys;
}

/// Each test has a store and a table name of its own.
class RpcOnHBase : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_THAT(client_.call(&Store::drop_table, client_.table).error().code(),
                testing::AnyOf(Errc::none, Errc::table_missing));
  }

  /// Runs the Java admin tool, with the table's name in place of each `@`.
  void admin(std::string_view commands) const {
    std::string line = "admin ";
    for (const char c : commands) {
      line += c == '@' ? client_.table : std::string(1, c);
    }
    hbase_tool(line);
  }

  [[nodiscard]] std::vector<RowOp> run_on(const Keys& keys,
                                          const StoreClient::Request& request) const {
    std::vector<RowOp> ops;
    for (const std::string& key : keys) {
      ops.push_back({client_.table, key, request});
    }
    client_.execute_or_throw(ops);
    return ops;
  }

  void fill(const Keys& keys, std::initializer_list<Change> changes) const {
    std::ignore = run_on(keys, changing(changes));
  }

  static std::string quorum() { return parse_url(hbase_url()).value().authority; }

  StoreClient client_{open_store(hbase_url()).value(), unique_prefix() + "RPC"};
};

TEST_F(RpcOnHBase, WrongZnodeIsNamed) {
  for (const std::string znode : {"/elsewhere", "/zookeeper"}) {
    EXPECT_THAT(open_store("hbase://" + quorum() + znode),
                FailsWith(Errc::unavailable, "znode=" + znode + " address=" + quorum()));
  }
}

TEST_F(RpcOnHBase, OneLiveQuorumMemberIsEnough) {
  const LoopbackPort closed;
  const LoopbackPort silent;
  silent.listen();
  const std::string dead = silent.address().text() + "," + closed.address().text() + ",bad..name,";
  client_.store = open_store("hbase://" + dead + quorum(), {.deadline = 8s}).value();
  EXPECT_THAT(client_.attempt("r", Get{}), FailsWith(Errc::table_missing, client_.table));
}

TEST_F(RpcOnHBase, OpensWithoutZooKeeperOrFromASiteFile) {
  const LoopbackPort closed;
  const LoopbackPort silent;
  silent.listen();
  const std::string master = parse_url(required_variable("HBDAO_TEST_RPC_URL")).value().authority;
  client_.store = open_store("hbase+rpc://" + closed.address().text() + "," +
                             silent.address().text() + "," + master)
                      .value();
  client_.create({"a"}).value();
  client_.write("r", {{"a", "x", "1"}});
  const StoreClient by_site{open_store(required_variable("HBDAO_TEST_SITE_URL")).value(),
                            client_.table};
  EXPECT_EQ(by_site.values("r"), (Values{{"a:x", "1"}}));
  EXPECT_THAT(open_store("hbase+rpc://" + closed.address().text()),
              FailsWith(Errc::unavailable, "refused"));
}

TEST_F(RpcOnHBase, ManyCallersShareFewRepliesAndEachHasItsOwnOutcome) {
  client_.create({"a"}, {"r1100"}).value();
  const Keys keys = numbered(200);
  fill(keys, {{"a", "x", "old"}});
  const Keys wrong{"nope"};
  std::vector<RowOp> ops;
  for (const std::string& key : keys) {
    for (const StoreClient::Request& request : std::vector<StoreClient::Request>{
             Get{}, Get{wrong}, changing({{"a", "y", key}}), changing({{"nope", "y", key}}),
             guarded({"a", "x", "old"}, {{"a", "z", key}}),
             guarded({"a", "x", "other"}, {{"a", "x", key}}), Increment{"a", "x", 1}}) {
      ops.push_back({client_.table, key, request});
    }
  }
  Mailbox home;
  Call call(home, 2min);
  std::vector<RowOp*> pointers(ops.size());
  std::vector<Task<>> callers;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    pointers[i] = &ops[i];
    callers.push_back(client_.store->execute(call, {&pointers[i], 1}));
    callers.back().start();
  }
  for (Task<>& caller : callers) {
    home.run(caller);
  }

  std::set<const void*> replies;
  for (auto op = ops.begin(); op != ops.end(); op += 7) {
    EXPECT_EQ(op[0].found.key, op->row);
    replies.insert(op[0].found.storage.get());
    EXPECT_THAT(outcome_of(op[1]), FailsWith(Errc::family_missing, "nope"));
    EXPECT_THAT(outcome_of(op[3]), FailsWith(Errc::family_missing, "nope"));
    EXPECT_TRUE(op[2].applied && op[4].applied && !op[5].applied && !op[5].error);
    EXPECT_THAT(outcome_of(op[6]), FailsWith(Errc::bad_cell, op->row));
  }
  EXPECT_LT(replies.size(), keys.size());
  for (const Row& row : client_.scan_all()) {
    const std::string key(row.key);
    EXPECT_EQ(values_of(row), (Values{{"a:x", "old"}, {"a:y", key}, {"a:z", key}}));
  }
}

TEST_F(RpcOnHBase, SplitsAndReopensLoseAndRepeatNothing) {
  client_.create({"a"}, {"r1100"}).value();
  const Keys keys = numbered(300);
  fill(keys, {{"a", "x", "1"}});
  // These learn the regions now, and are next used when what they know is stale.
  std::vector<StoreClient> stale;
  for (int i = 0; i < 4; ++i) {
    stale.push_back({open_store(hbase_url()).value(), client_.table});
    EXPECT_EQ(stale.back().count().value(), keys.size());
  }
  const Keys reversed(keys.rbegin(), keys.rend());
  const Selection backward{.direction = Direction::backward, .max_rows = 70};

  auto changes = std::async(std::launch::async, [this] {
    admin("split @ r1050 move @ r1000 split @ r1200 move @ r1250");
  });
  for (std::int64_t round = 1; changes.wait_for(20ms) != std::future_status::ready; ++round) {
    for (const RowOp& op : run_on({"r1000", "r1070", "r1150", "r1250"}, Increment{"a", "n", 1})) {
      ASSERT_EQ(op.total, round);
    }
    ASSERT_EQ(client_.keys({.max_rows = 70}), keys);
    ASSERT_EQ(client_.keys(backward), reversed);
    ASSERT_EQ(client_.count().value(), keys.size());
  }
  EXPECT_EQ(stale[0].keys(), keys);
  EXPECT_EQ(stale[1].keys(backward), reversed);
  EXPECT_EQ(stale[2].count({.range = {"r1010", "r1290"}}).value(), 280U);
  EXPECT_THAT(stale[3].call(&Store::split_points, client_.table).value(),
              ElementsAre("r1050", "r1100", "r1200"));
}

TEST_F(RpcOnHBase, FollowsATableThatOthersDisableDropAndCreateAgain) {
  const StoreClient other{open_store(hbase_url()).value(), client_.table};
  other.create({"a"}).value();
  client_.write("r", {{"a", "x", "1"}});
  admin("disable @");
  const auto disabled = FailsWith(Errc::unavailable, "table is disabled");
  EXPECT_THAT(client_.attempt("r", changing({{"a", "x", "2"}})), disabled);
  EXPECT_THAT(client_.call(&Store::scan, Scan{.table = client_.table}), disabled);
  EXPECT_THAT(client_.count(), disabled);
  EXPECT_THAT(client_.describe(), disabled);

  other.call(&Store::drop_table, other.table).value();
  other.create({"b"}, {"m"}).value();
  client_.write("r", {{"b", "x", "3"}});
  EXPECT_EQ(other.values("r"), (Values{{"b:x", "3"}}));
  other.call(&Store::drop_table, other.table).value();
  EXPECT_THAT(client_.attempt("r", Get{}), FailsWith(Errc::table_missing, client_.table));
}

TEST_F(RpcOnHBase, TenClientsCreateOneTableInANewNamespace) {
  client_.table = unique_prefix() + "ns:RPC";
  std::vector<std::future<Errc>> creators;
  for (const std::string& key : numbered(10)) {
    creators.push_back(std::async(std::launch::async, [this, key] {
      const StoreClient client{open_store(hbase_url()).value(), client_.table};
      const Errc code = client.create({"a"}, {"r1005"}).error().code();
      client.write(key, {{"a", "x", "1"}});
      return code;
    }));
  }
  std::map<Errc, int> outcomes;
  for (auto& creator : creators) {
    ++outcomes[creator.get()];
  }
  EXPECT_EQ(outcomes, (std::map<Errc, int>{{Errc::none, 1}, {Errc::table_exists, 9}}));
  EXPECT_EQ(client_.keys(), numbered(10));
}

TEST_F(RpcOnHBase, ProjectionLeavesOtherCellsOnTheServer) {
  client_.create({"a", "b"}).value();
  const std::string odd("(.*\\\xFF\0\n", 7);
  client_.write(
      "r",
      {{"a", "!", ""}, {"a", odd, ""}, {"a", "tested", "yes"}, {"b", "x", ""}, {"b", "xx", ""}});
  const std::vector<ColumnName> columns{{"a", odd}, {"b", "x"}};
  const Filter filter{.kind = Filter::Kind::column, .column = {"a", "tested"}, .operand = "yes"};
  for (const Direction direction : {Direction::forward, Direction::backward}) {
    const auto rows =
        client_.scan_all({.direction = direction, .columns = columns, .filter = &filter});
    EXPECT_EQ(values_of(rows.at(0)), (Values{{"a:!", ""}, {"a:" + odd, ""}, {"b:x", ""}}));
  }
}

TEST_F(RpcOnHBase, RowAfterALargeOneWhoseLastCellsAreFilteredOutIsNotSkipped) {
  client_.create({"a"}).value();
  const std::string large(std::size_t{3} << 20U, 'v');
  client_.write("1", {{"a", "x", large}, {"a", "y", large}, {"a", "z", "unwanted"}});
  client_.write("2", {{"a", "x", "small"}});
  const std::vector<ColumnName> columns{{"a", "x"}, {"a", "y"}};
  EXPECT_THAT(client_.keys({.max_rows = 1, .columns = columns}), ElementsAre("1", "2"));
}

// A server stops a Multi, and sends a heartbeat in a scan, after reading 100 MiB.
TEST_F(RpcOnHBase, ReadsGoOnPastAHundredMebibytes) {
  client_.create({"a", "b"}).value();
  const Keys keys = numbered(60);
  const std::string value(std::size_t{2} << 20U, 'v');
  fill(keys, {{"a", "big", value}});
  fill({"a", "z"}, {{"b", "wanted", "yes"}});
  fill({"r1004", "r1055"}, {{"a", "wanted", "yes"}});
  admin("flush @");
  for (const RowOp& op : run_on(keys, Get{})) {
    EXPECT_TRUE(op.found.cells.at(0).value == value) << op.row;
  }

  const Filter filter{.kind = Filter::Kind::column, .column = {"a", "wanted"}, .operand = "yes"};
  const Filter never{.kind = Filter::Kind::any_of};
  for (const Keys& families : {Keys{"a"}, Keys{"a", "b"}}) {
    EXPECT_THAT(client_.keys({.families = families, .filter = &filter}),
                ElementsAre("r1004", "r1055"));
    EXPECT_THAT(client_.keys({{"", "r1055"}, Direction::backward, families, 1, {}, &filter}),
                ElementsAre("r1004"));
    EXPECT_THAT(client_.keys({.families = families, .filter = &never}), ElementsAre());
  }
}

// The regex takes time in the square of a value's length: several deadlines for the whole table.
TEST_F(RpcOnHBase, SelectiveScanOutlivesItsDeadlineOnHeartbeats) {
  client_.create({"a", "b"}).value();
  const Keys keys = numbered(200);
  fill(keys, {{"a", "x", std::string(2000, 'v')}});
  fill({keys.front(), keys.back()}, {{"b", "y", ""}});
  fill({keys[170]}, {{"a", "x", "q"}});
  const Filter filter{.kind = Filter::Kind::column,
                      .column = {"a", "x"},
                      .comparator = Filter::Comparator::regex,
                      .operand = ".*q"};
  for (const Keys& families : {Keys{"a"}, Keys{"a", "b"}}) {
    Mailbox home;
    Keys found;
    Scan scan{.table = client_.table, .families = families, .filter = &filter};
    int stalls = 0;
    for (std::optional<KeyRange> rest = KeyRange{}; rest;) {
      Call call(home, 2s);
      scan.range = *rest;
      const auto step = home.run(client_.store->scan(call, scan));
      // A busy machine may delay a heartbeat. Without heartbeats, every step would be late.
      if (step.error().code() == Errc::deadline_exceeded && ++stalls < 5) {
        continue;
      }
      const ScanBatch& batch = step.value();
      stalls = 0;
      std::ranges::copy(keys_of(batch.rows), std::back_inserter(found));
      rest = batch.rest;
    }
    EXPECT_THAT(found, ElementsAre(keys[170]));
  }
}

}  // namespace
}  // namespace hbdao::test
