#include "members.hpp"

#include <atomic>
#include <chrono>
#include <future>
#include <string>
#include <thread>

namespace hbdao::test {
namespace {

using namespace std::chrono;
using namespace std::string_literals;
using testing::HasSubstr;
using testing::SizeIs;

class Evolution : public SharedDatabaseTest {
 protected:
  Evolution() { member_table = "T_" + unique_prefix(); }

  [[nodiscard]] Cells cells(int id) const {
    return without_marker(raw.read(member_table, std::to_string(100'000'000'000 + id).substr(1)));
  }

  /// Another process, with a lease of its own.
  const Database newer = raw.open();
};
HBDAO_ON_EVERY_STORE(Evolution);

TEST_P(Evolution, AddingAndReorderingMembersJustWorks) {
  fill(db, 2);
  const ReorderedDao wider{newer};
  wider.update(0, [](Reordered& row) { row.joined += row.points + 1; }).value();
  EXPECT_THAT(subjects(newer.plan<Reordered>().value(), Risk::safe),
              ElementsAre("COLUMN.baseinfo:JOINED"));
  newer.ensure<Reordered>().value();
  FirstDao{db}.put({0, "old", 9}).value();
  const Reordered read = wider.get(0).value().value();
  EXPECT_EQ(std::tie(read.joined, read.nick, read.points), std::tuple(4, "old"s, 9));
  EXPECT_EQ(newer.plan<Reordered>().value().text() + db.plan<First>().value().text(), "");
}

TEST_P(Evolution, BothBuildsShareARenamedMemberUntilMigrateMovesIt) {
  fill(db);
  const FirstDao older{db};
  const RenamedDao renamed{newer};
  constexpr auto c = columns<Renamed>;
  EXPECT_THAT(newer.plan<Renamed>().value().text(), HasSubstr("baseinfo:POINTS -> baseinfo:SCORE"));
  EXPECT_THAT(renamed.put({1}), FailsWith(Errc::table_missing, "db.ensure<Renamed>()"));
  newer.ensure<Renamed>().value();
  expect_members<Renamed>(newer);
  EXPECT_THAT(SettledDao{raw.open()}.get(1), FailsWith(Errc::schema_mismatch, "keep formerly"));

  // Each build sees the other's values and nulls.
  renamed.put({rows, "new", 1'000}).value();
  EXPECT_EQ(older.get(rows).value()->nick, "new");
  older.update(rows, [](First& row) { row.nick.reset(); }).value();
  EXPECT_EQ(renamed.where(c.score > 0 && c.alias.is_null()).count().value(), 1U);

  // They count on one row, the older one until it is refused, while the migration runs.
  std::atomic<int> counted = 1'000;
  std::atomic<bool> migrated = false;
  auto old_writer = std::async(std::launch::async, [&] {
    for (;; std::this_thread::sleep_for(5ms)) {
      const auto updated = older.update(rows, [](First& row) { ++row.points; });
      if (!updated) {
        return updated.error();
      }
      ++counted;
    }
  });
  auto new_writer = std::async(std::launch::async, [&, dao = RenamedDao{raw.open()}] {
    for (; !migrated; std::this_thread::sleep_for(5ms), ++counted) {
      dao.update(rows, [](Renamed& row) { ++row.score; }).value();
    }
  });
  const auto report = renamed.migrate();
  migrated = true;
  new_writer.get();
  EXPECT_EQ(old_writer.get().code(), Errc::schema_outdated);
  EXPECT_EQ(report.value().rows, rows + 1U);
  EXPECT_EQ(renamed.get(rows).value()->score, counted);
  renamed.erase(rows).value();

  EXPECT_EQ(cells(2), (Cells{{"baseinfo:CITY", "Oslo"},
                             {"baseinfo:SCORE", "\xFF\xFF\xFF\xFE"},
                             {"d:ALIAS", "n2"}}));
  expect_members<Renamed>(newer);
  expect_members<Settled>(raw.open());
  EXPECT_EQ(newer.plan<Renamed>().value().text() + newer.plan<Settled>().value().text(), "");
  EXPECT_THAT(db.ensure<First>(), FailsWith(Errc::schema_outdated, "has moved"));
  EXPECT_EQ(renamed.migrate().value().rows, 0U);
}

TEST_P(Evolution, AMemberThatMayHaveBeenRenamedNeedsFormerlyOrConsent) {
  db.ensure<Plain>().value();
  PlainDao{db}.put({1, 1}).value();
  const auto refused = FailsWith(Errc::schema_mismatch, "formerly");
  EXPECT_THAT(ForgetfulDao{newer}.get(1), refused);
  EXPECT_THAT(newer.ensure<Forgetful>(), refused);
  EXPECT_THAT(newer.ensure<Marked>(), refused) << "it names a column that never was";
  EXPECT_FALSE(newer.plan<Graded>().value().has(Risk::destructive));

  const SchemaPlan plan = newer.plan<Forgetful>().value();
  EXPECT_THAT(subjects(plan, Risk::destructive), ElementsAre("COLUMN.baseinfo:LEVEL"));
  newer.apply<Forgetful>(consent_to(plan)).value();
  EXPECT_EQ(ForgetfulDao{newer}.get(1).value()->grade, 5);
  EXPECT_EQ(PlainDao{raw.open()}.get(1).value()->level, 1);
  // Nobody is asked about that column again.
  newer.ensure<Regraded>().value();
}

TEST_P(Evolution, ANewTableHasNoFormerColumns) {
  newer.ensure<Renamed>().value();
  RenamedDao{newer}.put({1, "a", 2}).value();
  EXPECT_EQ(SettledDao{db}.get(1).value()->alias, "a");
  EXPECT_THAT(FirstDao{db}.get(1), FailsWith(Errc::schema_outdated, "has moved"));
}

TEST_P(Evolution, ANewDefaultChangesNoStoredRow) {
  db.ensure<Plain>().value();
  raw.write(member_table, "00000000001", {{"baseinfo:SHARE", "1"}});
  const OtherDefaultDao dao{newer};
  constexpr auto c = columns<OtherDefault>;
  newer.ensure<OtherDefault>().value();
  EXPECT_THAT(newer.plan<OtherDefault>().value().text(),
              HasSubstr("default of baseinfo:LEVEL: 5 -> 7"));
  dao.put({2}).value();
  const auto expect_levels = [&] {
    EXPECT_THAT(ids(dao.where(c.level == 5).all().value()), ElementsAre(1));
    EXPECT_EQ(dao.where(c.level == 7).count().value(), 1U);
    EXPECT_EQ(PlainDao{db}.get(1).value()->level, 5);
  };
  expect_levels();
  EXPECT_EQ(dao.migrate().value().written, 1U);
  expect_levels();
  EXPECT_EQ(newer.plan<OtherDefault>().value().text(), "");

  raw.write(member_table, "00000000003", {{"baseinfo:SHARE", "1"}});
  EXPECT_EQ(dao.get(3).value()->level, 7);
  EXPECT_EQ(PlainDao{raw.open()}.get(3).value()->level, 7);
}

TEST_P(Evolution, ACatalogRowWithoutTypesReadsAsEverAndGainsThem) {
  db.ensure<Plain>().value();
  raw.write(member_table, "00000000001", {{"baseinfo:SHARE", "1"}});
  Mutation untype;
  untype.remove("baseinfo", "TYPE.baseinfo:LEVEL", store_time);
  untype.remove("baseinfo", "TYPE.baseinfo:SHARE", store_time);
  raw.execute("HBDAO_CATALOG", member_table, std::move(untype));
  std::this_thread::sleep_for(2ms);

  const OtherDefaultDao dao{newer};
  EXPECT_EQ(dao.get(1).value()->level, 7);
  dao.put({2}).value();
  newer.ensure<OtherDefault>().value();
  EXPECT_EQ(dao.get(1).value()->level, 7);
  EXPECT_EQ(newer.plan<OtherDefault>().value().text(), "");
}

TEST_P(Evolution, AWiderTypeIsSafeAndANarrowerOneNeedsConsent) {
  db.ensure<Plain>().value();
  PlainDao{db}.put({1, 300, 0.5}).value();
  EXPECT_THAT(subjects(newer.plan<Wider>().value(), Risk::safe),
              ElementsAre("TYPE.baseinfo:LEVEL", "TYPE.baseinfo:SHARE"));
  newer.ensure<Wider>().value();
  WiderDao{newer}.put({2, 1LL << 40}).value();
  const PlainDao older{raw.open()};
  EXPECT_EQ(older.get(1).value()->level, WiderDao{newer}.get(1).value()->level);
  EXPECT_THAT(older.get(2), FailsWith(Errc::bad_cell, "LEVEL"));

  const NarrowerDao narrower{newer};
  EXPECT_THAT(narrower.get(1), FailsWith(Errc::schema_mismatch, "may not fit"));
  EXPECT_THAT(newer.ensure<Narrower>(), FailsWith(Errc::schema_mismatch, "entity=i8"));
  const SchemaPlan plan = newer.plan<Narrower>().value();
  EXPECT_THAT(plan.text(), HasSubstr("would read as null"));
  newer.apply<Narrower>(consent_to(plan)).value();
  narrower.put({3, -1}).value();
  EXPECT_EQ(older.get(3).value()->level, -1);
}

TEST_P(Evolution, AnOlderBuildDoesNotRoundAWidenedFloat) {
  db.ensure<Plain>().value();
  raw.write(member_table, "00000000001", {{"baseinfo:SHARE", "0.123456789012"}});
  EXPECT_EQ(PlainDao{db}.get(1).value()->share, 0.123456789012F);
  newer.ensure<Wider>().value();
  const PlainDao older{raw.open()};
  EXPECT_THAT(older.get(1), FailsWith(Errc::bad_cell, "SHARE"));
  for (const char* text : {"0.1", "1.0E7", "-Infinity", "NaN"}) {
    raw.write(member_table, "00000000002", {{"baseinfo:SHARE", text}});
    EXPECT_TRUE(older.get(2)) << text;
  }
}

TEST_P(Evolution, AnotherCodecOrKeyIsExplainedAndNoConsentHelps) {
  db.ensure<Plain>().value();
  PlainDao{db}.put({1, 1'234}).value();
  const SchemaPlan plan = newer.plan<Recoded>().value();
  EXPECT_THAT(subjects(plan, Risk::incompatible), ElementsAre("COLUMN.baseinfo:LEVEL"));
  EXPECT_THAT(newer.apply<Recoded>(consent_to(plan)), FailsWith(Errc::schema_mismatch, "formerly"));
  EXPECT_THAT(RecodedDao{newer}.get(1), FailsWith(Errc::schema_mismatch, "entity=bytes/i32"));
  EXPECT_THAT(OverlappingDao{newer}.put({1}), FailsWith(Errc::schema_mismatch, "overlaps"));
  EXPECT_THAT(SettledDao{newer}.get(1), FailsWith(Errc::schema_mismatch, "db.migrate<Old, New>"));
  EXPECT_EQ(PlainDao{db}.get(1).value()->level, 1'234);
}

TEST_P(Evolution, AVersionAndAnIndexGoOnlyWithConsent) {
  db.ensure<Guarded>().value();
  GuardedDao{db}.put({1, 2}).value();
  newer.ensure<Plain>().value();
  EXPECT_THAT(PlainDao{newer}.put({1}), FailsWith(Errc::schema_outdated, ""));
  const SchemaPlan plan = newer.plan<Plain>().value();
  EXPECT_THAT(subjects(plan, Risk::destructive), ElementsAre("INDEX.by_level", "VERSION"));
  newer.apply<Plain>(consent_to(plan)).value();
  EXPECT_EQ(PlainDao{newer}.update(1, [](Plain& row) { ++row.level; }).value().level, 3);
  EXPECT_EQ(newer.plan<Plain>().value().text(), "");
}

TEST_P(Evolution, ALongerTtlIsSafeAndAShorterOneNeedsConsent) {
  const auto build_with = [this](seconds lifetime) {
    member_lifetime = lifetime;
    Database build = raw.open();
    std::ignore = ExpiringDao{build};
    return build;
  };
  const auto ttl_of = [this](const std::string& suffix) {
    return raw.run(&Store::describe, raw.prefix() + member_table + suffix).value().families[0].ttl;
  };
  const Database hour = build_with(1h);
  hour.ensure<Expiring>().value();
  ExpiringDao{hour}.put({1}).value();
  build_with(2h).ensure<Expiring>().value();
  build_with(1h).ensure<Expiring>().value();
  EXPECT_EQ(std::tuple(ttl_of(""), ttl_of(".index.by_points")), std::tuple(2h, 3h));
  EXPECT_TRUE(ExpiringDao{build_with(1h)}.update(1, [](Expiring& row) { ++row.points; }));

  EXPECT_THAT(raw.open().ensure<Noted>(), FailsWith(Errc::schema_mismatch, "before the rows"));

  const Database shorter = build_with(30min);
  EXPECT_THAT(shorter.ensure<Expiring>(), FailsWith(Errc::schema_mismatch, "consent_to(plan)"));
  shorter.apply<Expiring>(consent_to(shorter.plan<Expiring>().value())).value();
  EXPECT_EQ(std::tuple(ttl_of(""), ttl_of(".index.by_points")), std::tuple(30min, 90min));

  EXPECT_THAT(build_with(2h).ensure<Expiring>(), FailsWith(Errc::schema_mismatch, "undoes"));

  EXPECT_THAT(newer.ensure<First>(), FailsWith(Errc::schema_mismatch, "ttl(hbdao::forever)"));
  build_with(forever).ensure<Expiring>().value();
  EXPECT_EQ(FirstDao{newer}.query().using_index("by_points").all().value().at(0).points, 6);
  EXPECT_EQ(ttl_of(""), 0s);
}

TEST_P(Evolution, AnExpiringRowKeepsItsAgeThroughARename) {
  member_lifetime = 1h;
  db.ensure<Expiring>().value();
  ExpiringDao{db}.put({1, "n", 2, "Oslo"}).value();
  const auto stored = [this] { return raw.execute(member_table, "00000000001", Get{}); };
  const std::int64_t written = stored().cells.at(0).timestamp;
  const ExpiringRenamedDao renamed{newer};
  renamed.migrate().value();
  EXPECT_EQ(cells(1),
            (Cells{{"baseinfo:NICK", "n"}, {"baseinfo:POINTS", "2"}, {"baseinfo:TOWN", "Oslo"}}));
  EXPECT_THAT(stored().cells, testing::Each(testing::Field(&Cell::timestamp, written)));
  renamed.update(1, [](ExpiringRenamed& row) { row.town = "Rome"; }).value();
  EXPECT_EQ(renamed.query().using_index("by_points").all().value().at(0).town, "Rome");
}

TEST_P(Evolution, ARenamedJsonPropertyIsNeverReadAsItsDefault) {
  using namespace json_builds;
  db.ensure<Cart>().value();
  CartDao{db}.put({1, "", {{"tea"}}}).value();
  EXPECT_THAT(newer.ensure<RenamedCart>(), FailsWith(Errc::schema_mismatch, "product unread"));
  EXPECT_THAT(RenamedCartDao{newer}.get(1), FailsWith(Errc::schema_mismatch, "article"));
}

TEST_P(Evolution, AnOlderBuildDropsNoJsonProperty) {
  using namespace json_builds;
  db.ensure<Cart>().value();
  CartDao{db}.put({1, "", {{"tea"}}}).value();
  const CountedCartDao counted{newer};
  EXPECT_THAT(counted.put({2}), FailsWith(Errc::table_missing, "PROPERTIES"));
  newer.ensure<CountedCart>().value();
  raw.write("HBDAO_CATALOG", member_table, {{"baseinfo:SETTLING", "PROPERTIES.baseinfo:LINES;"}});
  EXPECT_THAT(CountedCartDao{raw.open()}.put({2}), FailsWith(Errc::table_missing, "PROPERTIES"));
  newer.ensure<CountedCart>().value();
  counted.put({2, "", {{"jam", 3}}}).value();

  const Database restarted = raw.open();
  restarted.ensure<Cart>().value();
  const CartDao older{restarted};
  const auto add_line = [](Cart& cart) { cart.lines.push_back({"salt"}); };
  older.update(1, add_line).value();
  const Cart noted = older.update(2, [](Cart& cart) { cart.note = "gift"; }).value();
  EXPECT_THAT(older.update(2, add_line), FailsWith(Errc::schema_outdated, "property=count"));
  EXPECT_THAT(older.put(noted), FailsWith(Errc::schema_outdated, "property=count"));
  EXPECT_EQ(counted.get(2).value().value().lines.at(0).count, 3);

  restarted.apply<Cart>(consent_to(restarted.plan<Cart>().value())).value();
  EXPECT_THAT(older.update(2, add_line).value().lines, SizeIs(2));
}

TEST_P(Evolution, AnOlderBuildsMigrationDropsNoJsonProperty) {
  using namespace json_builds;
  db.ensure<CountedCart>().value();
  newer.ensure<MovedCountedCart>().value();
  const MovedCountedCartDao counted{newer};
  counted.put({1, "", {{"jam", 3}}}).value();
  EXPECT_THAT(MovedCartDao{db}.migrate(), FailsWith(Errc::schema_outdated, "property=count"));
  EXPECT_EQ(counted.get(1).value().value().items.at(0).count, 3);
}

TEST_P(Evolution, ARunningBuildOutlivesAColumnThatAnotherAdds) {
  using namespace json_builds;
  db.ensure<BareCart>().value();
  const CartDao running{db};
  running.put({1, "gift"}).value();
  newer.ensure<LabelledCart>().value();
  std::this_thread::sleep_for(is_remote(GetParam()) ? 5100ms : 60ms);
  EXPECT_EQ(running.get(1).value().value().note, "gift");
}

TEST_P(Evolution, RowsMoveToANewKeyWhileTheOldBuildStillReads) {
  fill(db);
  const FirstDao older{db};
  const RekeyedDao moved{raw.open()};
  std::atomic<int> counted = 0;
  older.put({rows, std::nullopt, 0, "Rome"}).value();
  auto old_writer = std::async(std::launch::async, [&] {
    for (;; std::this_thread::sleep_for(5ms), ++counted) {
      if (const auto updated = older.update(rows, [](First& row) { ++row.points; }); !updated) {
        return updated.error();
      }
    }
  });
  const auto look_around = [&](const MigrationReport& /*so_far*/) {
    EXPECT_EQ(older.get(1).value()->points, -1);
    EXPECT_THAT(moved.get({"Oslo", 1}), FailsWith(Errc::migrating, member_table));
    return true;
  };
  const auto report = newer.migrate<First, Rekeyed>(rekeyed, {.on_progress = look_around});
  EXPECT_EQ(old_writer.get().code(), Errc::schema_outdated);
  EXPECT_EQ(report.value().written, rows + 1U);
  EXPECT_EQ(moved.get({"Rome", rows}).value()->points, counted);
  moved.erase({"Rome", rows}).value();
  EXPECT_EQ((newer.migrate<First, Rekeyed>(rekeyed).value().rows), 0U);
  expect_copies(newer);

  const SchemaPlan back = db.plan<First>().value();
  EXPECT_THAT(subjects(back, Risk::destructive), ElementsAre("COPIED_TO"));
  db.apply<First>(consent_to(back)).value();
  EXPECT_TRUE(older.put({1}));
  EXPECT_THAT((newer.migrate<First, Rekeyed>(rekeyed)), FailsWith(Errc::conflict, "reopened"));
}

}  // namespace
}  // namespace hbdao::test
