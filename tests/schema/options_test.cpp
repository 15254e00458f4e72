#include "fixture.hpp"
#include "option_entities.dao.hpp"

#include <chrono>
#include <string>

namespace hbdao::test {
namespace {

using namespace std::chrono;
using testing::Contains;
using testing::Pair;

class TableOptions : public SharedDatabaseTest {
 protected:
  TableOptions() {
    option_table = "T_" + unique_prefix();
    kept_versions = 3;
    row_lifetime = forever;
    codec_name = "gz";
    region_count = 4;
  }

  [[nodiscard]] std::string table() const { return raw.prefix() + option_table; }
  [[nodiscard]] TableSpec live() const { return raw.run(&Store::describe, table()).value(); }

  [[nodiscard]] Strings splits_of(const std::string& name) const {
    return raw.run(&Store::split_points, raw.prefix() + name).value();
  }

  /// As the Java admin client tells of it and its index.
  [[nodiscard]] static std::string declared(const std::string& splits, const std::string& ttl,
                                            const std::string& index_ttl) {
    return "splits=[" + splits +
           "]\npolicy=org.apache.hadoop.hbase.regionserver.KeyPrefixRegionSplitPolicy prefix=2 "
           "filesize=123456789\ncoprocessors=[" +
           std::string(a_coprocessor) + "]\nbaseinfo versions=3 ttl=" + ttl +
           " compression=GZ bloom=ROWCOL memory=true block=8192 encoding=FAST_DIFF cache=true\n"
           "notes versions=1 ttl=600 compression=NONE bloom=NONE memory=false block=65536 "
           "encoding=ROW_INDEX_V1 cache=false\n"
           "splits=[0, 5]\npolicy=null prefix=null filesize=-1\ncoprocessors=[]\n"
           "baseinfo versions=1 ttl=" +
           index_ttl +
           " compression=NONE bloom=ROW memory=false block=65536 encoding=PREFIX cache=true";
  }

  [[nodiscard]] std::string described_by_java() const {
    return run_neighbour("describe " + table() + " " + table() + ".index.by_number");
  }
};
HBDAO_ON_EVERY_STORE(TableOptions);

TEST_P(TableOptions, ANewTableHasThemAll) {
  row_lifetime = 1h;
  EXPECT_THAT(subjects(db.plan<Optioned>().value(), Risk::safe), ElementsAre("TABLE", "TABLE"));
  EXPECT_THAT(raw.run(&Store::describe, table()), FailsWith(Errc::table_missing, ""));
  db.ensure<Optioned>().value();
  EXPECT_EQ(db.plan<Optioned>().value().text(), "");
  if (is_remote(GetParam())) {
    EXPECT_EQ(described_by_java(), declared("1, 2, 3", "3600", "7200"));
  }
}

TEST_P(TableOptions, TenAtOnceGiveThemToAnExistingTable) {
  db.ensure<Bare>().value();
  BareDao{db}.put({"a", 1}).value();
  at_once(10, [&](std::size_t /*thread*/) { raw.open().ensure<Optioned>().value(); });
  EXPECT_THAT(subjects(db.plan<Optioned>().value(), Risk::safe), ElementsAre("STATE.by_number"));
  EXPECT_EQ(OptionedDao{db}.get("a").value()->number, 1);
  if (is_remote(GetParam())) {
    EXPECT_EQ(described_by_java(), declared("", "2147483647", "2147483647"));
  }
}

TEST_P(TableOptions, WhatIsNotStatedStays) {
  FamilySpec own("baseinfo");
  own.versions = 2;
  own.attributes = {{"COMPRESSION", "GZ"}, {"THEIRS", "x"}};
  raw.run(&Store::create_table, TableSpec{table(), {own, {"other", 1h}}, {}, {{"NOTE", "y"}}})
      .value();
  const TableSpec before = live();
  EXPECT_THAT(subjects(db.plan<Optioned>().value(), Risk::destructive), ElementsAre("TABLE"));
  EXPECT_THAT(db.ensure<Optioned>(), FailsWith(Errc::not_adopted, "foreign()"));
  EXPECT_THAT(db.apply<Optioned>(), FailsWith(Errc::needs_consent, "cell named _"));
  db.adopt<Bare>().value();
  EXPECT_EQ(live().families, before.families);
  EXPECT_EQ(db.plan<Bare>().value().text(), "");

  db.apply<Optioned>().value();
  const TableSpec after = live();
  EXPECT_EQ(after.families.at(0).versions, 3);
  EXPECT_THAT(after.families.at(0).attributes, Contains(Pair("THEIRS", "x")));
  EXPECT_EQ(after.families.at(2), before.families.at(1));
  EXPECT_THAT(after.attributes, Contains(Pair("NOTE", "y")));
}

TEST_P(TableOptions, FewerVersionsNeedConsentToThatVeryStep) {
  db.ensure<Optioned>().value();
  kept_versions = 2;
  const SchemaPlan to_two = raw.open().plan<Optioned>().value();
  EXPECT_EQ(to_two.text(),
            "destructive: " + table() + " baseinfo:VERSIONS: 3 -> 2; older versions are lost\n");
  kept_versions = 1;
  codec_name = "NONE";
  const Database later = raw.open();
  for (const Consent& consent : {Consent(), consent_to(to_two)}) {
    EXPECT_THAT(later.apply<Optioned>(consent),
                FailsWith(Errc::needs_consent, "stored=3 entity=1"));
  }
  EXPECT_THAT(live().families[0].attributes, Contains(Pair("COMPRESSION", "GZ")));

  later.ensure<Optioned>().value();
  EXPECT_EQ(live().families[0].versions, 3);
  const SchemaPlan to_one = later.plan<Optioned>().value();
  EXPECT_FALSE(to_one.has(Risk::safe));
  later.apply<Optioned>(consent_to(to_one)).value();
  EXPECT_EQ(live().families[0].versions, 1);
}

TEST_P(TableOptions, SplitsFollowTheKeysSpread) {
  use<Salted, Hashed>();
  EXPECT_THAT(splits_of("T_SALTED"), ElementsAre("12", "25", "37", "50", "62", "75", "87"));
  EXPECT_THAT(splits_of("T_HASHED"), ElementsAre("5555", "aaaa"));
  EXPECT_THAT(splits_of("T_HASHED.index.raw"), ElementsAre("\x80"));
  EXPECT_THAT(splits_of("T_HASHED.index.daily"), ElementsAre("11", "21"));
  EXPECT_THAT(splits_of("T_HASHED.index.phones"), ElementsAre("2", "5", "7"));
}

TEST_P(TableOptions, BadOnesAreRefusedBeforeTheyAreSent) {
  const auto refused = [](const char* text) { return FailsWith(Errc::invalid_schema, text); };
  for (const Strings& keys : {Strings{"b", "a", "b"}, Strings{""}}) {
    split_keys = keys;
    EXPECT_THAT(raw.open().ensure<Listed>(), refused("empty, too long or repeated"));
  }
  EXPECT_THAT(raw.open().ensure<Unspread>(), refused("does not divide"));
  for (const int count : {0, 5, 1'000'000}) {
    region_count = count;
    EXPECT_THAT(raw.open().ensure<Optioned>(), refused("regions="));
  }
  region_count = 1;
  codec_name = "zip";
  EXPECT_THAT(raw.open().ensure<Optioned>(), refused("ZIP"));
  codec_name = "GZ";
  row_lifetime = 1min;
  EXPECT_THAT(raw.open().ensure<Optioned>(), refused("family would outlive its row"));
  row_lifetime = forever;
  kept_versions = 0;
  EXPECT_THAT(raw.open().ensure<Optioned>(), refused("number of versions"));
  EXPECT_THAT(raw.run(&Store::describe, table()), FailsWith(Errc::table_missing, ""));
}

}  // namespace
}  // namespace hbdao::test
