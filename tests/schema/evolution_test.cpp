#include "builds.dao.hpp"
#include "fixture.hpp"

#include <hbdao/store/faulty_store.hpp>

#include <sys/wait.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <future>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace hbdao::test {
namespace {

using namespace std::chrono;
using namespace std::string_literals;
using testing::HasSubstr;
using testing::SizeIs;

constexpr int rows = 100;

First member(int id) {
  return {id, id % 2 == 0 ? std::optional("n" + std::to_string(id)) : std::nullopt, -id, "Oslo"};
}

void fill(const Database& db, int count = rows) {
  db.ensure<First>().value();
  std::vector<First> members;
  members.reserve(count);
  for (int id = 0; id < count; ++id) {
    members.push_back(member(id));
  }
  FirstDao{db}.load(members).value();
}

/// `T` is `Renamed` or `Settled`.
template <class T>
void expect_members(const Database& db, int count = rows) {
  const auto found = Dao<T>{db}.query().order_by(desc(columns<T>.score)).all().value();
  ASSERT_THAT(found, SizeIs(count));
  for (int id = 0; id < count; ++id) {
    EXPECT_EQ(std::tie(found[id].number, found[id].alias, found[id].score),
              std::tuple(id, member(id).nick, -id));
  }
  EXPECT_EQ(Dao<T>{db}.where(columns<T>.alias.is_null()).count().value(), count / 2U);
  EXPECT_TRUE(Dao<T>{db}.check().value().clean());
}

void expect_copies(const Database& db, int count = rows) {
  const auto found = RekeyedDao{db}.query().using_index("by_points").all().value();
  ASSERT_THAT(found, SizeIs(count));
  for (const Rekeyed& copy : found) {
    EXPECT_EQ(std::tie(copy.city, copy.nick, copy.points),
              std::tuple("Oslo"s, member(copy.id).nick, -copy.id));
  }
}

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
              HasSubstr("DEFAULT.baseinfo:LEVEL: 5 -> 7"));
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

/// Where no lease takes seconds.
class Migration : public testing::Test {
 protected:
  Migration() { member_table = "MEMBERS"; }

  /// Stops a migration before each of its requests in turn, and then runs it again.
  static void stop_at_every_step(const auto& migrate, const auto& expect_whole) {
    std::atomic<std::size_t> next_step = 0;
    std::atomic<bool> finished = false;
    at_once(16, [&](std::size_t /*thread*/) {
      while (!finished) {
        const std::size_t step = next_step++;
        SCOPED_TRACE(step);
        const TestDatabase raw(Backend::coarse);
        fill(raw.open(), 4);
        const auto store = std::make_shared<FaultyStore>(raw.store());
        store->fail_at(step, {Fault::Kind::stop});
        finished = migrate(raw.open({.deadline = 2s}, store)).has_value() || finished;
        migrate(raw.open()).value();
        expect_whole(raw.open());
      }
    });
    EXPECT_GT(next_step, 20U);
  }

  const TestDatabase raw{Backend::memory};
  const Database db = raw.open();
};

TEST_F(Migration, ARenameSurvivesAStopAtAnyStep) {
  stop_at_every_step([](const Database& on) { return RenamedDao{on}.migrate(); },
                     [](const Database& on) { expect_members<Settled>(on, 4); });
}

TEST_F(Migration, ACopySurvivesAStopAtAnyStep) {
  stop_at_every_step([](const Database& on) { return on.migrate<First, Rekeyed>(rekeyed); },
                     [](const Database& on) { expect_copies(on, 4); });
}

TEST_F(Migration, ABadRowIsNamedAndHoldsTheRenameOpen) {
  fill(db, 4);
  raw.write(member_table, "00000000001", {{"baseinfo:POINTS", "many"}});
  const RenamedDao dao{db};
  EXPECT_THAT(dao.migrate(), FailsWith(Errc::bad_cell, "row=00000000001"));
  EXPECT_THAT(SettledDao{db}.get(2), FailsWith(Errc::schema_mismatch, "keep formerly"));
  dao.put({1, std::nullopt, -1}).value();
  dao.migrate().value();
  expect_members<Settled>(db, 4);
}

TEST_F(Migration, TwoRowsForOneKeyAreReportedAndCanBeLeftOut) {
  fill(db, 4);
  const auto clash = [](const First& row) {
    return Rekeyed{row.city, row.id == 3 ? 0 : row.id, row.nick, row.points};
  };
  const auto clashed = db.migrate<First, Rekeyed>(clash);
  EXPECT_THAT(clashed, FailsWith(Errc::already_exists, "old_row=00000000003"));
  const auto leave_out = [](const First& row) {
    return row.id == 3 ? std::nullopt : std::optional(rekeyed(row));
  };
  EXPECT_EQ((db.migrate<First, Rekeyed>(leave_out).value().rows), 4U);
  expect_copies(db, 3);
  EXPECT_THAT((db.migrate<First, Plain>([](const First&) { return Plain(); })),
              FailsWith(Errc::invalid_argument, "table(...) of its own"));
}

TEST_F(Migration, ACopyThatWasTakenOverWritesNoMore) {
  fill(db);
  const RekeyedDao moved{raw.open()};
  const auto overtake = [&](const MigrationReport& /*so_far*/) {
    raw.open().migrate<First, Rekeyed>(rekeyed).value();
    std::ignore = moved.query().erase().value();
    return true;
  };
  EXPECT_THAT((db.migrate<First, Rekeyed>(rekeyed, {1, overtake})),
              FailsWith(Errc::migrating, "taken the copy over"));
  EXPECT_EQ(moved.query().count().value(), 0U);
}

TEST_F(Migration, ARenameThatFirstLackedFormerlyLosesNeitherColumn) {
  db.ensure<Plain>().value();
  db.apply<Forgetful>(consent_to(db.plan<Forgetful>().value())).value();
  PlainDao{db}.put({1, 1}).value();
  ForgetfulDao{db}.put({2, 2}).value();
  db.ensure<Graded>().value();
  const GradedDao graded{db};
  graded.update(1, [](Graded& row) { row.grade += 10; }).value();
  EXPECT_EQ(PlainDao{db}.get(1).value()->level, 11);
  EXPECT_THAT(ForgetfulDao{db}.get(1), FailsWith(Errc::schema_mismatch, "keep formerly"));
  std::this_thread::sleep_for(20ms);
  const auto then = system_clock::now();
  graded.migrate().value();
  EXPECT_THAT(ForgetfulDao{raw.open()}.as_of(then).get(1), FailsWith(Errc::history_lost, "GRADE"));

  // The next rename leaves this build running.
  db.ensure<Marked>().value();
  EXPECT_EQ(GradedDao{raw.open()}.query().sum(columns<Graded>.grade).value(), 13);
}

TEST_F(Migration, ALongerTtlCountsOnlyOnceTheTablesHaveIt) {
  class Unalterable : public StoreWrapper {
    using StoreWrapper::StoreWrapper;

    Task<Result<void>> alter_family(Call& /*call*/, std::string_view /*table*/,
                                    const FamilySpec& /*family*/) override {
      co_return Error(Errc::denied, "not allowed");
    }
  };
  member_lifetime = 1h;
  db.ensure<Expiring>().value();
  const Database denied = raw.open({}, std::make_shared<Unalterable>(raw.store()));
  EXPECT_THAT(denied.ensure<Lasting>(), FailsWith(Errc::denied, ""));
  const LastingDao lasting{raw.open()};
  EXPECT_THAT(lasting.put({1}), FailsWith(Errc::schema_mismatch, "about=TTL"));

  raw.open().ensure<Lasting>().value();
  lasting.put({.id = 1, .visits = 1, .rank = 1}).value();
  const auto count_meanwhile = [&](Expiring& /*row*/) {
    lasting.increment(1, columns<Lasting>.visits).value();
  };
  ExpiringDao{raw.open()}.update(1, count_meanwhile).value();
  EXPECT_EQ(lasting.get(1).value()->visits, 2);
  EXPECT_THAT(lasting.get(1).value()->rank.history(), SizeIs(1));
}

TEST_F(Migration, ADefaultThatIsNeverTheSameIsWrittenDownOnce) {
  db.ensure<Stamped>().value();
  raw.write(member_table, "00000000001", {{"baseinfo:OTHER", "x"}});
  const StampedDao dao{raw.open()};
  const auto recorded = dao.get(1).value()->at;
  std::this_thread::sleep_for(2ms);
  const auto then = system_clock::now();
  EXPECT_EQ(dao.migrate().value().rows, 1U);
  EXPECT_EQ(dao.get(1).value()->at, recorded);
  EXPECT_THAT(dao.as_of(then).get(1), FailsWith(Errc::history_lost, "baseinfo:AT"));
}

TEST_F(Migration, ARenameKeepsTheAcceptedTypes) {
  db.ensure<Plain, Graded, WiderGraded>().value();
  WiderGradedDao{db}.migrate().value();
  EXPECT_TRUE(GradedDao{raw.open()}.put({1}));
}

TEST_F(Migration, ARenameCannotRenumberAnEnum) {
  db.ensure<Lit>().value();
  EXPECT_THAT(db.ensure<Renumbered>(), FailsWith(Errc::schema_mismatch, "LIGHT.green"));
}

TEST_F(Migration, AFirstTtlCanComeWithARenameThatMustSettle) {
  db.ensure<Plain>().value();
  db.apply<Forgetful>(consent_to(db.plan<Forgetful>().value())).value();
  PlainDao{db}.put({1, 1}).value();
  member_lifetime = 1h;
  db.apply<ExpiringGraded>(consent_to(db.plan<ExpiringGraded>().value())).value();
  EXPECT_EQ(ExpiringGradedDao{db}.get(1).value()->grade, 1);
}

TEST_F(Migration, ACopyThatWasGivenUpIsNotTakenForFinished) {
  fill(db);
  const auto stop = [](const MigrationReport& /*so_far*/) { return false; };
  EXPECT_THAT((db.migrate<First, Rekeyed>(rekeyed, {1, stop})), FailsWith(Errc::cancelled, ""));
  db.apply<Rekeyed>(consent_to(db.plan<Rekeyed>().value())).value();
  EXPECT_EQ(RekeyedDao{db}.query().count().value(), rows / 2U);
  db.migrate<First, Rekeyed>(rekeyed).value();
  expect_copies(db);
}

TEST_F(Migration, AThrottledOneTakesSmallSteps) {
  fill(db);
  std::size_t steps = 0;
  const auto count_step = [&steps](const MigrationReport& so_far) {
    return so_far.rows <= 40 * ++steps;
  };
  RenamedDao{db}
      .migrate({.parallel = 2, .on_progress = count_step, .rows_per_second = 400})
      .value();
  EXPECT_GE(steps, 3U);
}

TEST_F(Migration, RowsThatGetATtlExpireWholeAndWithTheirEntries) {
  std::atomic<std::int64_t> now = 1'000'000'000;
  const auto store =
      std::make_shared<MemoryStore>(MemoryStore::Settings{.clock = [&now] { return now.load(); }});
  const Database timed = open(store).value();
  fill(timed, 4);
  now += milliseconds(5h).count();
  FirstDao{timed}.update(2, [](First& row) { row.city = "Rome"; }).value();

  member_lifetime = 1h;
  timed.apply<Expiring>(consent_to(timed.plan<Expiring>().value())).value();
  EXPECT_THAT(FirstDao{timed}.put({9}), FailsWith(Errc::schema_mismatch, "about=TTL"));
  now += milliseconds(59min).count();
  const auto listed = ExpiringDao{timed}.query().using_index("by_points");
  EXPECT_THAT(ids(listed.all().value()), ElementsAre(3, 2, 1, 0));
  EXPECT_EQ(listed.all().value().at(1).nick, "n2");
  now += milliseconds(2min).count();
  EXPECT_EQ(ExpiringDao{timed}.query().count().value(), 0U);
}

TEST_F(Migration, ARowExpiresWhenItWouldHaveWithoutIt) {
  std::atomic<std::int64_t> now = 1'000'000'000;
  const auto store =
      std::make_shared<MemoryStore>(MemoryStore::Settings{.clock = [&now] { return now.load(); }});
  const Database timed = open(store).value();
  member_lifetime = 1h;
  timed.ensure<Expiring>().value();
  ExpiringDao{timed}.put({1, "n", 2, "Oslo"}).value();
  now += milliseconds(30min).count();
  const ExpiringRenamedDao renamed{timed};
  EXPECT_EQ(renamed.migrate().value().written, 1U);
  const auto rekey = [](const ExpiringRenamed& row) { return ExpiringRekeyed{row.town, row.id}; };
  timed.migrate<ExpiringRenamed, ExpiringRekeyed>(rekey).value();

  now += milliseconds(29min).count();
  const ExpiringRenamed row = renamed.query().using_index("by_points").all().value().at(0);
  EXPECT_EQ(std::tie(row.nick, row.town), std::tuple("n"s, "Oslo"s));
  EXPECT_EQ(ExpiringRekeyedDao{timed}.get("Oslo").value().value().id, 1);
  now += milliseconds(2min).count();
  EXPECT_FALSE(renamed.exists(1).value());
  EXPECT_FALSE(ExpiringRekeyedDao{timed}.exists("Oslo").value());
}

class KilledMigration : public testing::TestWithParam<Backend> {
 protected:
  KilledMigration() {
    member_table = "MEMBERS";
    fill(open(url).value());
  }

  void run_until_killed(const std::string& job) const {
    const std::string command = "exec '" HBDAO_SCHEMA_WORKER "' '" + url + "' MEMBERS " + job;
    const int status = std::system(command.c_str());  // NOLINT(concurrency-mt-unsafe)
    ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) << status;
  }

  const TempFolder folder;
  const std::string url =
      with_parameter(GetParam() == Backend::file ? "file://" + folder.path().string() : hbase_url(),
                     "prefix=" + unique_prefix());
};
INSTANTIATE_TEST_SUITE_P(Stores, KilledMigration, testing::Values(Backend::file, Backend::hbase),
                         backend_name);

TEST_P(KilledMigration, ARenameReadsWholeMeanwhileAndResumes) {
  run_until_killed("rename");
  const Database db = open(url).value();
  expect_members<Renamed>(db);
  EXPECT_THAT(FirstDao{db}.get(1), FailsWith(Errc::schema_outdated, "has moved"));
  const MigrationReport rest = RenamedDao{db}.migrate().value();
  EXPECT_LT(rest.rows, std::size_t{rows});
  EXPECT_GT(rest.written, 0U);
  expect_members<Settled>(db);
}

TEST_P(KilledMigration, ACopyStaysClosedMeanwhileAndResumes) {
  run_until_killed("copy");
  const Database db = open(url).value();
  EXPECT_EQ(FirstDao{db}.query().count().value(), std::size_t{rows});
  EXPECT_THAT(FirstDao{db}.put({1}), FailsWith(Errc::schema_outdated, "to=MEMBERS_2"));
  EXPECT_THAT(RekeyedDao{db}.query().count(), FailsWith(Errc::migrating, "from=MEMBERS"));
  const MigrationReport rest = db.migrate<First, Rekeyed>(rekeyed).value();
  EXPECT_LT(rest.rows, std::size_t{rows});
  EXPECT_GT(rest.written, 0U);
  expect_copies(db);
}

}  // namespace
}  // namespace hbdao::test
