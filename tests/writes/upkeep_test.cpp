// The life of an index: rollout, backfill, check, repair and drop. And rows that expire.

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <utility>

#include "writes/fixture.hpp"

namespace hbdao::test {
namespace {

using namespace std::string_literals;
using namespace std::chrono_literals;

constexpr auto topic = columns<note::Indexed>.topic;

std::int64_t milliseconds_ago(std::chrono::milliseconds age) {
  return (std::chrono::system_clock::now().time_since_epoch() - age) / 1ms;
}

template <class T>
IndexState only_state(const Dao<T>& dao) {
  return dao.indexes().value().at(0).state;
}

/// A table of notes that an old build has made and filled.
class Rollout : public testing::TestWithParam<Backend> {
 protected:
  static constexpr int note_count = 3'000;

  void SetUp() override {
    old_db_.ensure<note::Bare>().value();
    std::vector<note::Bare> notes;
    notes.reserve(note_count);
    for (int id = 0; id < note_count; ++id) {
      notes.push_back({id, "t" + std::to_string(id)});
    }
    old_.load(notes).value();
  }

  TestDatabase raw_{GetParam()};
  Database old_db_ = raw_.open();
  Database db_ = raw_.open();
  Dao<note::Bare> old_{old_db_};
  Dao<note::Indexed> notes_{db_};
};

// On HBase every change of state waits ten seconds, so one test there goes through them all.
class EmbeddedRollout : public Rollout {};
INSTANTIATE_TEST_SUITE_P(Stores, Rollout, every_backend(), backend_name);
INSTANTIATE_TEST_SUITE_P(Stores, EmbeddedRollout, testing::Values(Backend::coarse, Backend::file),
                         backend_name);

TEST_P(Rollout, OldAndNewBuildsRunSideBySideFromDeclaredToDropped) {
  EXPECT_EQ(only_state(notes_), IndexState::missing);
  EXPECT_THAT(notes_.put({1, "x"}), FailsWith(Errc::table_missing, "db.ensure<note::Indexed>()"));
  db_.ensure<note::Indexed>().value();
  EXPECT_EQ(only_state(old_), IndexState::declared);
  notes_.put({1, "new"}).value();
  old_.update(1, [](note::Bare& note) { note.topic = "old"; }).value();
  old_.put({2, "old"}).value();
  EXPECT_THAT(ids_of(notes_.where(topic == "old")), ElementsAre(1, 2));
  EXPECT_THAT(notes_.query().using_index("by_topic").all(),
              FailsWith(Errc::index_not_ready, "backfill"));

  EXPECT_EQ(notes_.backfill("by_topic").value().rows, note_count);
  EXPECT_EQ(only_state(notes_), IndexState::ready);
  EXPECT_THAT(old_.put({3, "old"}), FailsWith(Errc::schema_outdated, "index=by_topic"));
  EXPECT_EQ(old_.get(2).value()->topic, "old");
  EXPECT_THAT(notes_.where(topic == "old").explain().value(), HasSubstr("index by_topic"));
  EXPECT_THAT(ids_of(notes_.where(topic == "old")), ElementsAre(1, 2));
  EXPECT_EQ(notes_.query().using_index("by_topic").count().value(), note_count);
  EXPECT_EQ(notes_.backfill("by_topic").value().rows, 0);

  old_.drop_index("by_topic").value();
  EXPECT_EQ(only_state(notes_), IndexState::dropped);
  EXPECT_THAT(raw_.run(&Store::describe, raw_.prefix() + "NOTES.index.by_topic"),
              FailsWith(Errc::table_missing, ""));
  old_.put({3, "old"}).value();
  notes_.put({4, "old"}).value();
  EXPECT_THAT(ids_of(notes_.where(topic == "old")), ElementsAre(1, 2, 3, 4));

  db_.ensure<note::Indexed>().value();
  EXPECT_EQ(only_state(notes_), IndexState::declared);
}

TEST_P(EmbeddedRollout, StoppedBackfillResumesWhereItWas) {
  db_.ensure<note::Indexed>().value();
  std::size_t reported = 0;
  const auto stop_midway = [&](const IndexReport& report) {
    return (reported = report.rows) < 1'500;
  };
  EXPECT_THAT(notes_.backfill("by_topic", {.parallel = 1, .on_progress = stop_midway}),
              FailsWith(Errc::cancelled, ""));
  EXPECT_EQ(only_state(notes_), IndexState::filling);
  EXPECT_THAT(raw_.read("HBDAO_CATALOG", "NOTES").at("baseinfo:PROGRESS.by_topic"),
              testing::MatchesRegex("[^ ]{11} [0-9A-F]+-"));

  const Dao<note::Indexed> elsewhere{raw_.open()};
  EXPECT_EQ(elsewhere.backfill("by_topic").value().rows, note_count - reported);
  EXPECT_EQ(elsewhere.query().using_index("by_topic").count().value(), note_count);
}

TEST_P(EmbeddedRollout, BackfillStartsOverAfterADamagedNote) {
  db_.ensure<note::Indexed>().value();
  const auto stop = [](const IndexReport& /*report*/) { return false; };
  EXPECT_THAT(notes_.backfill("by_topic", {.on_progress = stop}), FailsWith(Errc::cancelled, ""));
  raw_.write("HBDAO_CATALOG", "NOTES", {{"baseinfo:PROGRESS.by_topic", "AAAAAAAAAAA 6162"}});
  EXPECT_EQ(notes_.backfill("by_topic").value().rows, note_count);
}

TEST_P(EmbeddedRollout, UniqueConstraintStaysUnreadyWhileRowsBreakIt) {
  old_.put({5, "t2500"}).value();
  db_.ensure<note::Unique>().value();
  const Dao<note::Unique> notes{db_};
  EXPECT_THAT(notes.backfill("topic"), FailsWith(Errc::duplicate_value, "duplicates=1"));
  EXPECT_EQ(notes.check().value().duplicates, 1);
  EXPECT_THAT(ids_of(notes.where(columns<note::Unique>.topic == "t2500")), ElementsAre(5, 2'500));

  notes.erase(5).value();
  notes.backfill("topic").value();
  EXPECT_THAT(notes.put({5, "t2500"}), FailsWith(Errc::duplicate_value, "constraint=topic"));
  EXPECT_TRUE(notes.check().value().clean());
}

TEST_P(EmbeddedRollout, LostIndexNeverReadsAsEmpty) {
  db_.ensure<note::Indexed>().value();
  notes_.backfill("by_topic").value();
  ASSERT_THAT(ids_of(notes_.where(topic == "t7")), ElementsAre(7));
  raw_.drop("NOTES.index.by_topic");
  raw_.open().ensure<note::Indexed>().value();
  EXPECT_THAT(ids_of(notes_.where(topic == "t7")), ElementsAre(7));
}

TEST_P(EmbeddedRollout, WrongNamesAndOptionsAreRefused) {
  db_.ensure<note::Indexed>().value();
  EXPECT_THAT(notes_.backfill("by_title"), FailsWith(Errc::invalid_argument, "index=by_title"));
  EXPECT_THAT(notes_.drop_index("by_title"), FailsWith(Errc::invalid_argument, "index=by_title"));
  EXPECT_THAT(notes_.check({.parallel = 0}), FailsWith(Errc::invalid_argument, "parallel"));
}

TEST_P(EmbeddedRollout, OldBuildErasesANewBuildsHotCounterSafely) {
  const Dao<note::Counted> counted{db_};
  constexpr auto reads = columns<note::Counted>.reads;
  EXPECT_THAT(counted.increment(1, reads), FailsWith(Errc::table_missing, "ensure"));
  db_.ensure<note::Counted>().value();
  for (int i = 0; i < 3'000; ++i) {
    counted.increment(1, reads).value();
  }
  old_.erase(1).value();
  old_.put({1, "again"}).value();
  EXPECT_EQ(counted.increment(1, reads).value(), 1);
  EXPECT_EQ(counted.increment(1, reads).value(), 2);
}

TEST_P(EmbeddedRollout, BuildWithoutTheVersionMayNoLongerWrite) {
  db_.ensure<note::Versioned>().value();
  EXPECT_THAT(old_.put({1, "x"}), FailsWith(Errc::schema_outdated, "version"));
  const Dao<note::Versioned> notes{db_};
  const note::Versioned unversioned = notes.get(1).value().value();
  notes.put(unversioned).value();
  EXPECT_THAT(notes.put(unversioned), FailsWith(Errc::conflict, "stale"));
  EXPECT_EQ(notes.load({unversioned}).value(), 1);
}

TEST_P(EmbeddedRollout, IndexOutlivesAChangedDefaultAndRefusesAMovedColumn) {
  db_.ensure<note::Ranked>().value();
  const Dao<note::Ranked> ranked{db_};
  ranked.backfill("by_rank").value();
  raw_.write("NOTES", "00000009999", {{"baseinfo:TOPIC", "of another program"}});
  ranked.repair().value();

  db_.ensure<note::RankedHigher>().value();
  const Dao<note::RankedHigher> higher{db_};
  EXPECT_EQ(
      higher.where(columns<note::RankedHigher>.rank == higher.get(1).value()->rank).count().value(),
      note_count + 1);
  EXPECT_THAT(db_.ensure<note::RankedElsewhere>(), FailsWith(Errc::schema_mismatch, "from d:RANK"));
}

TEST_P(EmbeddedRollout, EraseThatStallsWhileACounterIsAddedStartsAgain) {
  const auto store = std::make_shared<FaultyStore>(raw_.store());
  const Dao<note::Bare> stalling{raw_.open({}, store)};
  const Dao<note::Counted> counted{db_};
  store->follow([&, added = false](const Request& request) mutable {
    if (request.table.ends_with("NOTES") && !std::exchange(added, true)) {
      db_.ensure<note::Counted>().value();
    } else if (request.writes()) {
      static_cast<void>(counted.increment(1, columns<note::Counted>.reads));
    }
    return Fault();
  });
  EXPECT_TRUE(stalling.erase(1).value());
  EXPECT_FALSE(counted.exists(1).value());
}

/// Two builds of an expiring entity, on a clock that the test moves.
class Trips : public testing::Test {
 protected:
  void SetUp() override {
    db_.ensure<trip::Old>().value();
    db_.ensure<trip::New>().value();
    new_.put(whole_).value();
  }

  std::atomic<std::int64_t> now_ = 1'000'000'000;
  Database db_ = open(std::make_shared<MemoryStore>(MemoryStore::Settings{.clock = [this] {
                   return now_.load();
                 }})).value();
  Dao<trip::Old> old_{db_};
  Dao<trip::New> new_{db_};
  trip::New whole_{1, trip::New::Route{"OSL", "FCO"}, 2, 99};
};

TEST_F(Trips, OldBuildsNullStructIsNullForTheNewBuild) {
  old_.update(1, [](trip::Old& trip) { trip.route.reset(); }).value();
  EXPECT_FALSE(new_.get(1).value()->route);
  new_.put(whole_).value();
  old_.load({{.id = 1}}).value();
  EXPECT_FALSE(new_.get(1).value()->route);
}

TEST_F(Trips, OldBuildRenewsTheNewBuildsCellsAndDoesNotVouchForItsEntries) {
  now_ += 6h / 1ms;
  old_.put({1, trip::Old::Route{"OSL"}, 2}).value();
  now_ += 6h / 1ms;
  old_.update(1, [](trip::Old& /*trip*/) {}).value();
  new_.backfill("by_seats").value();
  now_ += 11h / 1ms;
  const auto found = new_.query().using_index("by_seats").all().value();
  ASSERT_THAT(found, SizeIs(1));
  EXPECT_EQ(found[0].fare, 99);
  EXPECT_EQ(found[0].route->to, "FCO");
}

TEST_P(Accounts, CheckFindsAndRepairMendsWhatOtherProgramsAndCrashesLeave) {
  const auto write_at = [&](std::string_view table, std::string_view row, const Cells& cells,
                            std::chrono::milliseconds age) {
    Mutation mutation;
    for (const auto& [qualifier, value] : cells) {
      mutation.put("baseinfo", qualifier, value, milliseconds_ago(age));
    }
    raw_.execute(table, row, std::move(mutation));
  };
  accounts_.insert({.id = "ann", .city = "Oslo", .email = "a@x"}).value();
  EXPECT_TRUE(accounts_.check().value().clean());
  const IndexReport before = accounts_.check().value();

  raw_.write("T_ACCOUNT", "java", {{"baseinfo:CITY", "Oslo"}, {"baseinfo:EMAIL", "j@x"}});
  raw_.write("T_ACCOUNT", "twin", {{"baseinfo:CITY", "Rome"}, {"baseinfo:EMAIL", "a@x"}});
  raw_.write("T_ACCOUNT", "blank", {{"baseinfo:_", "?Aaaaaaaaaaa"}});
  write_at("T_ACCOUNT.index.by_city", "Bern\0gone"s, {{"Aaaaaaaaaaa", "gone"}}, 61min);
  write_at("T_ACCOUNT.index.by_city", "Bern\0soon"s, {{"Baaaaaaaaaa", "soon"}}, 59min);
  write_at("T_ACCOUNT.unique.email", "1g@x\0"s, {{"OWNER", "gone"}, {"TOKEN", "C"}}, 61min);

  const IndexReport found = accounts_.check().value();
  EXPECT_EQ(found.rows, 3);
  EXPECT_EQ(found.missing, 3);
  EXPECT_EQ(found.duplicates, 1);
  EXPECT_EQ(found.dead, 2);
  EXPECT_EQ(found.pending, before.pending + 1);
  EXPECT_THAT(found.examples, testing::Contains(HasSubstr("row=twin index=email holder=ann")));
  EXPECT_THAT(ids_of(accounts_.where(c.city == "Oslo")), ElementsAre("ann"));

  const IndexReport mended = accounts_.repair().value();
  EXPECT_EQ(mended.missing, 3);
  EXPECT_EQ(mended.dead, 2);
  EXPECT_THAT(ids_of(accounts_.where(c.city == "Oslo")), ElementsAre("ann", "java"));
  EXPECT_THAT(ids_of(accounts_.where(c.email == "j@x")), ElementsAre("java"));
  EXPECT_THAT(raw_.read("T_ACCOUNT", "blank"), IsEmpty());
  EXPECT_THAT(raw_.read("T_ACCOUNT.index.by_city", "Bern\0soon"s), SizeIs(1));
  EXPECT_EQ(accounts_.check().value().duplicates, 1);

  accounts_.erase("twin").value();
  EXPECT_TRUE(accounts_.check().value().clean());
}

TEST(Ttl, RowExpiresWholeAfterItsLastWriteAndItsEntryLater) {
  std::atomic<std::int64_t> now = 1'000'000'000;
  const auto store =
      std::make_shared<MemoryStore>(MemoryStore::Settings{.clock = [&now] { return now.load(); }});
  const TestDatabase raw(Backend::memory);
  const Database db = raw.open({}, store);
  db.ensure<Session>().value();
  const SessionDao sessions{db};
  const auto of_ann = sessions.where(columns<Session>.user == "ann");
  sessions.put({"s", "ann", 1}).value();
  for (int i = 0; i < 5; ++i) {
    now += 29min / 1ms;
    sessions.update("s", [i](Session& session) { session.clicks += i % 2; }).value();
  }
  now += 29min / 1ms;
  ASSERT_THAT(of_ann.all().value(), SizeIs(1));
  EXPECT_EQ(of_ann.all().value()[0].clicks, 3);

  now += 2min / 1ms;
  EXPECT_FALSE(sessions.exists("s").value());
  EXPECT_THAT(of_ann.all().value(), IsEmpty());
  EXPECT_EQ(sessions.repair().value().entries, 1);
  now += 1h / 1ms;
  EXPECT_EQ(sessions.repair().value().entries, 0);
}

TEST(Ttl, AnotherProgramsRowThatExpiresDuringAnUpdateStaysGone) {
  std::atomic<std::int64_t> now = 1'000'000'000;
  const auto store = std::make_shared<MemoryStore>(
      MemoryStore::Settings{Stamping::like_hbase, [&now] { return now.load(); }});
  const Database db = open(store).value();
  db.ensure<Session>().value();
  Mutation cells;
  cells.put("baseinfo", "USER", "ann");
  RowOp op{"T_SESSION", "s", std::move(cells)};
  Mailbox home;
  Call call(home, 1min);
  home.run(store->execute(call, std::array{&op}));

  now += 29min / 1ms;
  const auto outlast = [&now](Session& /*session*/) { now += 2min / 1ms; };
  EXPECT_THAT(SessionDao(db).update("s", outlast), FailsWith(Errc::not_found, ""));
}

class Sessions : public testing::TestWithParam<Backend> {};
INSTANTIATE_TEST_SUITE_P(Stores, Sessions, every_backend(), backend_name);

TEST_P(Sessions, TablesGetTheTtlAndUpdateRenewsEveryCell) {
  const TestDatabase raw(GetParam());
  const Database db = raw.open();
  db.ensure<Session>().value();
  const auto ttl_of = [&](const std::string& table, std::size_t family) {
    return raw.run(&Store::describe, raw.prefix() + table).value().families.at(family).ttl;
  };
  EXPECT_EQ(ttl_of("T_SESSION", 0), 30min);
  EXPECT_EQ(ttl_of("T_SESSION", 1), 30min);
  EXPECT_EQ(ttl_of("T_SESSION.index.by_user", 0), 90min);
  EXPECT_THAT(db.ensure<EternalSession>(),
              FailsWith(Errc::schema_mismatch, "about=TTL stored=1800"));
  EXPECT_THAT(Dao<EternalSession>(db).put({"s"}), FailsWith(Errc::schema_mismatch, "TTL"));

  const SessionDao sessions{db};
  for (const auto age : {29min, 31min}) {
    Mutation old;
    old.put("baseinfo", "USER", "ann", milliseconds_ago(age));
    old.put("baseinfo", "OF_A_NEWER_BUILD", "x", milliseconds_ago(age));
    old.put("d", "CLICKS", "1", milliseconds_ago(age));
    raw.execute("T_SESSION", std::to_string(age.count()), std::move(old));
  }
  EXPECT_THAT(ids_of(sessions.query()), ElementsAre("29"));
  sessions.update("29", [](Session& session) { ++session.clicks; }).value();
  const Row renewed = raw.execute("T_SESSION", "29", Get{});
  ASSERT_THAT(renewed.cells, SizeIs(4));
  for (const Cell& cell : renewed.cells) {
    EXPECT_EQ(cell.timestamp, renewed.cells.back().timestamp) << cell.qualifier;
    EXPECT_GT(cell.timestamp, milliseconds_ago(5min));
  }
}

}  // namespace
}  // namespace hbdao::test
