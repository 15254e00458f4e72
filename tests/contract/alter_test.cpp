#include "contract/contract.hpp"

#include <algorithm>
#include <chrono>

namespace hbdao::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsSupersetOf;

const Attributes tuned{{"COMPRESSION", "GZ"},
                       {"BLOOMFILTER", "ROWCOL"},
                       {"IN_MEMORY", "true"},
                       {"BLOCKSIZE", "8192"},
                       {"DATA_BLOCK_ENCODING", "FAST_DIFF"}};

bool is_framed(std::string_view store) { return store == "thrift_framed"; }

TEST_P(StoreContract, DescribeGivesBackWhatWasSetAndAlteringKeepsTheRest) {
  const auto client = unused_table();
  Attributes of_family = tuned;
  Attributes of_table;
  if (!is_framed(GetParam())) {
    of_family["free \xC3\xA9"] = std::string("\0\xFF", 2);
    of_table = {{"SPLIT_POLICY", "org.apache.hadoop.hbase.regionserver.KeyPrefixRegionSplitPolicy"},
                {"KeyPrefixRegionSplitPolicy.prefix_length", "4"},
                {"coprocessor$1",
                 "|org.apache.hadoop.hbase.coprocessor.MultiRowMutationEndpoint|1073741823|"},
                {"OWNER", "sales"}};
  }
  const TableSpec table{client.table, {keeping({"b", 1h}, 4, of_family)}, {}, of_table};
  client.call(&Store::create_table, table).value();
  client.call(&Store::add_family, client.table, keeping("a", 2, of_family)).value();
  client.write("r", {{"a", "x", "1"}, {"b", "x", "2"}});
  TableSpec expected = client.describe().value();
  EXPECT_EQ(expected.name, client.table);
  EXPECT_THAT(client.families(), ElementsAre(keeping("a", 2), keeping({"b", 1h}, 4)));
  EXPECT_TRUE(std::ranges::includes(expected.attributes, of_table));
  for (const FamilySpec& family : expected.families) {
    EXPECT_THAT(family.attributes, IsSupersetOf(of_family));
    EXPECT_EQ(family.attributes.count("TTL") + family.attributes.count("VERSIONS"), 0U);
  }

  client.alter(keeping("b", 5, {{"BLOOMFILTER", "NONE"}})).value();
  expected.families[1] = keeping("b", 5, expected.families[1].attributes);
  expected.families[1].attributes["BLOOMFILTER"] = "NONE";
  const Attributes changes{{"OWNER", "support"}, {"TEAM", "blue"}};
  const auto altered = client.call(&Store::alter_table, client.table, changes);
  if (is_framed(GetParam())) {
    EXPECT_THAT(altered, FailsWith(Errc::unsupported, "hbase://"));
  } else {
    altered.value();
    expected.attributes["OWNER"] = "support";
    expected.attributes["TEAM"] = "blue";
  }
  EXPECT_TRUE(client.call(&Store::alter_table, client.table, expected.attributes));
  const TableSpec after = client.describe().value();
  EXPECT_EQ(after.families, expected.families);
  EXPECT_EQ(after.attributes, expected.attributes);
  EXPECT_EQ(client.values("r"), (Values{{"a:x", "1"}, {"b:x", "2"}}));
}

TEST_P(StoreContract, AlteredVersionsAndTimeToLiveHoldAtOnce) {
  const auto client = unused_table();
  client.create({"a"}).value();
  const auto versions = [&] { return client.run("r", Get{.versions = 9}).found.cells.size(); };
  client.write("r", {{"a", "x", "new"}});
  client.alter(keeping("a", 4)).value();
  const std::int64_t now = client.timestamp("r", "a", "x");
  client.write("r", {{"a", "x", "", now - 1}, {"a", "x", "", now - 2 * hour}, {"a", "x", "", 1}});
  EXPECT_EQ(versions(), 4U);
  client.alter(keeping("a", 3)).value();
  EXPECT_EQ(versions(), 3U);
  client.alter(keeping({"a", 1h}, 3)).value();
  EXPECT_EQ(versions(), 2U);
  EXPECT_EQ(client.values("r"), (Values{{"a:x", "new"}}));
}

// A store that let these through could leave a table whose regions never open.
TEST_P(StoreContract, HarmfulSettingsAreRefusedBeforeAnythingChanges) {
  const auto client = scratch_table();
  const auto fresh = unused_table();
  const TableSpec before = client.describe().value();
  std::vector<FamilySpec> families{keeping("a", 0), keeping("a", -1)};
  for (const auto& [name, value] :
       std::vector<std::pair<std::string, std::string>>{{"TTL", "5"},
                                                        {"VERSIONS", "2"},
                                                        {"", "v"},
                                                        {"n", ""},
                                                        {"n", std::string(70'000, 'v')},
                                                        {"COMPRESSION", "ZIP"},
                                                        {"COMPRESSION", "NONE GZ"},
                                                        {"BLOOMFILTER", "COL"},
                                                        {"IN_MEMORY", "yes"},
                                                        {"BLOCKSIZE", "1023"},
                                                        {"BLOCKSIZE", "16777217"},
                                                        {"BLOCKSIZE", "8192k"},
                                                        {"DATA_BLOCK_ENCODING", "FAST"},
                                                        {"KEEP_DELETED_CELLS", "1"}}) {
    families.push_back(keeping("a", 1, {{name, value}}));
  }
  const auto invalid = FailsWith(Errc::invalid_argument, "family=a");
  for (const FamilySpec& family : families) {
    EXPECT_THAT(fresh.create({family}), invalid);
    EXPECT_THAT(client.call(&Store::add_family, client.table, family), invalid);
    EXPECT_THAT(client.alter(family), invalid);
  }
  for (const Attributes& attributes :
       {Attributes{{"", "v"}}, Attributes{{"coprocessor$1", "org.example.Bare"}},
        Attributes{{"coprocessor$x", "|a.B|1|"}},
        Attributes{{"KeyPrefixRegionSplitPolicy.prefix_length", "0"}}}) {
    const auto refused = FailsWith(Errc::invalid_argument, "attribute is not allowed");
    EXPECT_THAT(client.call(&Store::create_table, TableSpec{fresh.table, {"a"}, {}, attributes}),
                refused);
    EXPECT_THAT(client.call(&Store::alter_table, client.table, attributes), refused);
  }
  EXPECT_THAT(client.alter("nope"), FailsWith(Errc::family_missing, "nope"));
  EXPECT_THAT(fresh.describe(), FailsWith(Errc::table_missing, ""));
  EXPECT_EQ(client.describe().value().families, before.families);
  EXPECT_EQ(client.describe().value().attributes, before.attributes);
}

TEST_P(StoreContract, WhatAMasterCannotLoadIsRefusedAndLeavesTheTableAsItWas) {
  const auto client = unused_table();
  const FamilySpec lzo = keeping("a", 1, {{"COMPRESSION", "LZO"}});
  if (!traits().remote) {
    EXPECT_TRUE(client.create({lzo}));
    return;
  }
  const auto no_codec = FailsWith(Errc::invalid_argument, "master refused");
  EXPECT_THAT(client.create({lzo}), no_codec);
  client.create({"a"}).value();
  const TableSpec before = client.describe().value();
  EXPECT_THAT(client.alter(lzo), no_codec);
  EXPECT_THAT(client.call(&Store::add_family, client.table, keeping("b", 1, lzo.attributes)),
              no_codec);
  const Attributes unknown{{"coprocessor$1", "|org.example.Missing|1073741823|"}};
  EXPECT_THAT(client.call(&Store::alter_table, client.table, unknown),
              is_framed(GetParam()) ? FailsWith(Errc::unsupported, "framed")
                                    : FailsWith(Errc::invalid_argument, "org.example.Missing"));
  EXPECT_EQ(client.describe().value().families, before.families);
  EXPECT_EQ(client.describe().value().attributes, before.attributes);
  client.write("r", {{"a", "x", "1"}});
}

TEST_P(StoreContract, TenClientsMakeTheSameChangesAtOnce) {
  const auto client = unused_table();
  client.create({"a"}).value();
  const Attributes owner{{"OWNER", "sales"}};
  in_threads(10, [&](int i) {
    client.call(&Store::add_family, client.table, keeping("b", 2)).value();
    client.alter(keeping("a", 3, tuned)).value();
    const std::string key = std::to_string(i);
    client.write(key, {{"a", "x", "", 1}, {"a", "x", "", 2}, {"b", "x", "", 1}});
    if (!is_framed(GetParam())) {
      client.call(&Store::alter_table, client.table, owner).value();
    }
    EXPECT_EQ(client.run(key, Get{.versions = 3}).found.cells.size(), 3U);
  });
  EXPECT_THAT(client.families(), ElementsAre(keeping("a", 3), keeping("b", 2)));
  const TableSpec after = client.describe().value();
  EXPECT_THAT(after.families[0].attributes, IsSupersetOf(tuned));
  EXPECT_EQ(after.attributes.contains("OWNER"), !is_framed(GetParam()));
}

TEST_P(StoreContract, DifferentAttributesThatAreSetAtOnceAllStay) {
  const auto client = unused_table();
  client.create({"a"}).value();
  in_threads(3,
             [&](int i) { client.alter(keeping("a", 1, {*std::next(tuned.begin(), i)})).value(); });
  EXPECT_THAT(client.describe().value().families[0].attributes,
              IsSupersetOf(tuned.begin(), std::next(tuned.begin(), 3)));
}

}  // namespace
}  // namespace hbdao::test
