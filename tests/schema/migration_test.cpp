#include "members.hpp"

#include <hbdao/store/faulty_store.hpp>

#include <sys/wait.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <string>
#include <thread>

namespace hbdao::test {
namespace {

using namespace std::chrono;
using namespace std::string_literals;
using testing::SizeIs;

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

TEST_F(Migration, TheAsyncFormRenamesAndReports) {
  fill(db);
  EXPECT_EQ(RenamedDao{db}.migrate_async({.parallel = 2}).get().value().written, std::size_t{rows});
  expect_members<Settled>(db);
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
