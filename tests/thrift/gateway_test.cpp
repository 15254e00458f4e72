#include <hbdao/open.hpp>

#include "contract/store_client.hpp"
#include "support/environment.hpp"
#include "support/results.hpp"
#include "thrift/scanner.hpp"

#include <set>
#include <sstream>

namespace hbdao::test {
namespace {

/// Real gateways of each kind, beside the test server.
class Gateways : public testing::Test {
 protected:
  /// Its URL, without parameters.
  std::string start(const std::string& options) {
    started_ = true;
    const std::string url = hbase_tool("gateway start " + name_ + " " + options);
    return url.substr(0, url.find('?'));
  }

  void TearDown() override {
    if (started_) {
      hbase_tool("gateway stop " + name_);
    }
    std::ignore = native_.call(&Store::drop_table, native_.table);
  }

  const std::string name_ = "g" + std::to_string(getpid());
  bool started_ = false;
  const StoreClient native_{open_store(hbase_url()).value(), unique_prefix() + "GATEWAY"};
};

auto needs(const std::string& mode) { return FailsWith(Errc::invalid_url, "add ?" + mode); }

TEST_F(Gateways, BufferedGatewayIsNamedToAFramedOrCompactClient) {
  for (const char* wrong : {"transport=framed", "protocol=compact"}) {
    EXPECT_THAT(open_store(with_parameter(thrift_url(), wrong)),
                needs("transport=buffered&protocol=binary"));
  }
}

TEST_F(Gateways, CompactGatewayIsNamedAndServes) {
  const std::string url = start("--compact");
  EXPECT_THAT(open_store(url), needs("transport=buffered&protocol=compact"));
  const StoreClient client{open_store(url + "?protocol=compact").value(), native_.table};
  client.create({"a"}, {"m"}).value();
  client.write("r", {{"a", "x", "1"}});
  EXPECT_EQ(native_.values("r"), (Values{{"a:x", "1"}}));
  EXPECT_EQ(native_.call(&Store::split_points, native_.table).value(), Keys{"m"});
}

TEST_F(Gateways, Thrift1PortIsNamed) {
  EXPECT_THAT(open_store(start("--thrift1")), FailsWith(Errc::unsupported, "Thrift1"));
}

TEST_F(Gateways, FramedGatewayGetsNoSplitKeysAndNoRequestOverItsLimit) {
  const std::string url = start("--framed");
  EXPECT_THAT(open_store(url), needs("transport=framed&protocol=binary"));
  const StoreClient client{open_store(url + "?transport=framed").value(), native_.table};
  EXPECT_THAT(client.create({"a"}, {"m"}), FailsWith(Errc::unsupported, "split keys"));
  EXPECT_THAT(native_.describe(), FailsWith(Errc::table_missing, ""));

  client.create({"a"}).value();
  Keys keys;
  for (int i = 100; i < 200; ++i) {
    keys.push_back(std::to_string(i));
  }
  std::vector<RowOp> ops;
  for (const std::string& key : keys) {
    ops.push_back({client.table, key, changing({{"a", "x", std::string(100'000, 'v')}})});
  }
  ops.push_back({client.table, "huge", changing({{"a", "x", std::string(3'000'000, 'v')}})});
  client.execute(ops);
  EXPECT_THAT(outcome_of(ops.back()), FailsWith(Errc::invalid_argument, "larger than a frame"));
  EXPECT_EQ(client.keys(), keys);
}

/// One line for each setting, as Java's admin client sees it. It creates a missing table.
std::set<std::string> settings_in_java(const std::string& table) {
  std::istringstream output(hbase_tool("java '" HBDAO_JAVA_SETTINGS "' " + table));
  std::set<std::string> lines;
  for (std::string line; std::getline(output, line);) {
    lines.insert(line);
  }
  return lines;
}

TEST_F(Gateways, EachTransportKeepsWhatAJavaAdminSetOrRefusesTheChange) {
  const StoreClient plain{open_store(thrift_url()).value(), native_.table};
  const StoreClient framed{open_store(start("--framed") + "?transport=framed").value(),
                           native_.table};
  auto expected = settings_in_java(native_.table);
  ASSERT_TRUE(expected.contains("typed configuration hbase.hstore.blockingStoreFiles=33"));

  native_.alter(keeping("free", 3, {{"COMPRESSION", "GZ"}})).value();
  native_.call(&Store::alter_table, native_.table, Attributes{{"BY_RPC", "1"}}).value();
  plain.alter(keeping("free", 3, {{"SHAPE", "round"}})).value();
  plain.call(&Store::alter_table, plain.table, Attributes{{"BY_GATEWAY", "2"}}).value();
  framed.alter(keeping("typed", 2, {{"BLOCKSIZE", "4096"}})).value();

  const auto refused = [](const char* text) { return FailsWith(Errc::unsupported, text); };
  const FamilySpec added = keeping("new", 1, {{"SHAPE", "round"}});
  EXPECT_THAT(framed.alter(keeping("free", 9)), refused("attribute=COLOUR"));
  EXPECT_THAT(framed.call(&Store::add_family, framed.table, added), refused("attribute=SHAPE"));
  const StoreClient fresh{framed.store, framed.table + "2"};
  EXPECT_THAT(fresh.create({added}), refused("attribute=SHAPE"));
  EXPECT_THAT(fresh.call(&Store::create_table, TableSpec{fresh.table, {"a"}, {}, {{"n", "v"}}}),
              refused("table's attributes"));
  EXPECT_THAT(fresh.describe(), FailsWith(Errc::table_missing, ""));

  for (const char* old : {"free VERSIONS=2", "free COMPRESSION=NONE", "typed BLOCKSIZE=65536"}) {
    EXPECT_EQ(expected.erase(old), 1U) << old;
  }
  expected.insert({"free VERSIONS=3", "free COMPRESSION=GZ", "free SHAPE=round",
                   "typed BLOCKSIZE=4096", "table BY_RPC=1", "table BY_GATEWAY=2"});
  EXPECT_EQ(settings_in_java(native_.table), expected);
  for (const StoreClient& gateway : {plain, framed}) {
    EXPECT_EQ(gateway.describe().value().families, native_.describe().value().families);
    EXPECT_EQ(gateway.describe().value().attributes, native_.describe().value().attributes);
  }
}

TEST_F(Gateways, RestartedGatewayCostsNoWrite) {
  const StoreClient client{open_store(start("")).value(), native_.table};
  client.create({"a"}).value();
  EXPECT_EQ(client.run("r", Increment{"a", "n", 1}).total, 1);
  hbase_tool("gateway kill " + name_);
  hbase_tool("gateway restart " + name_);
  EXPECT_EQ(client.run("r", Increment{"a", "n", 1}).total, 2);
}

TEST_F(Gateways, OverwrittenVersionsOfAColumnCanStillBeRead) {
  native_.create({"a"}).value();
  for (const std::int64_t time : {1, 2, 3}) {
    native_.write("r", {{"a", "_", "v" + std::to_string(time), time}, {"a", "x", "other", time}});
  }
  native_.write("r", {removal("a", "_", 3)});
  thrift::Pool pool(thrift::read_settings(parse_url(thrift_url()).value(), {}).value());
  Mailbox home;
  Call call(home, std::chrono::minutes(1));
  const ColumnName column{"a", "_"};
  const Row found = home.run(thrift::read_versions(pool, call, native_.table, "r", column)).value();
  Keys versions;
  for (const Cell& cell : found.cells) {
    versions.emplace_back(cell.value);
  }
  EXPECT_EQ(versions, (Keys{"", "v3", "v2", "v1"}));
}

}  // namespace
}  // namespace hbdao::test
