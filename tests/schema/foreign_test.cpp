#include "fixture.hpp"
#include "legacy_entities.dao.hpp"

#include <hbdao/store/faulty_store.hpp>

#include <array>
#include <atomic>
#include <chrono>
#include <future>
#include <limits>
#include <map>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

namespace hbdao::test {
namespace {

using namespace std::chrono;
using namespace std::string_literals;
using testing::Contains;
using testing::Pair;
using testing::SizeIs;

class Foreign : public SharedDatabaseTest {
 protected:
  Foreign() {
    db.apply<Application, SharedJob>().value();
    wipe("jobs");
  }

  static constexpr auto c = columns<SharedJob>;
  const ApplicationDao applications{db};
  const SharedJobDao jobs{db};
};
HBDAO_ON_EVERY_STORE(Foreign);

TEST_P(Foreign, RowsHaveNoMarkerAndTheTableNoCatalogRow) {
  const TestDatabase own(GetParam());
  const Database guest = own.open();
  EXPECT_THAT(guest.ensure<Application>(), FailsWith(Errc::table_missing, "db.apply<Application>"));
  guest.apply<Application>().value();
  guest.ensure<Application>().value();
  const ApplicationDao dao{guest};
  constexpr auto a = columns<Application>;
  dao.put({"shop", {{"one", 1'010}, {"two", -2}}}).value();
  dao.put_entry("bank", a.agents, "_", 1).value();
  dao.load({{"mail", {{"three", 3}}}}).value();
  EXPECT_EQ(own.dump("ApplicationIndex"),
            (Table{{"bank", {{"Agents:_", "\0\1"s}}},
                   {"mail", {{"Agents:three", "\0\3"s}}},
                   {"shop", {{"Agents:one", "\x03\xF2"}, {"Agents:two", "\xFF\xFE"}}}}));
  EXPECT_THAT(own.run(&Store::describe, own.prefix() + "ApplicationIndex").value().families,
              SizeIs(1));
  EXPECT_THAT(own.run(&Store::describe, own.prefix() + "HBDAO_CATALOG"),
              FailsWith(Errc::table_missing, ""));

  EXPECT_EQ(dao.query().count().value(), 3U);
  EXPECT_THAT(dao.query().select<std::string>(a.name).all().value(), SizeIs(3));
  EXPECT_TRUE(dao.erase_entry("bank", a.agents, "_").value());
  EXPECT_TRUE(dao.erase("mail").value());
  dao.put({"shop", {{"two", 2}}}).value();
  EXPECT_EQ(own.dump("ApplicationIndex"), (Table{{"shop", {{"Agents:two", "\0\2"s}}}}));
  EXPECT_THAT(dao.put({"empty"}), FailsWith(Errc::invalid_argument, "no cell"));
  EXPECT_THAT(dao.insert({"new", {{"a", 1}}}), FailsWith(Errc::invalid_argument, "use put"));
}

TEST_P(Foreign, ItsTableIsNeverAltered) {
  const std::string table = raw.prefix() + "unguarded";
  raw.run(&Store::create_table, TableSpec{table, {"other"}}).value();
  EXPECT_THAT(db.ensure<Unguarded>(), FailsWith(Errc::family_missing, "family=u"));
  raw.run(&Store::add_family, table, FamilySpec("u")).value();
  const auto before = raw.run(&Store::describe, table).value().families;

  db.ensure<Unguarded>().value();
  db.adopt<Unguarded>().value();
  const SchemaPlan plan = db.plan<Unguarded>().value();
  EXPECT_THAT(subjects(plan, Risk::incompatible), ElementsAre("u:VERSIONS"));
  EXPECT_THAT(db.apply<Unguarded>(consent_to(plan)), FailsWith(Errc::schema_mismatch, "owner"));
  const UnguardedDao dao{db};
  EXPECT_THAT(dao.migrate(), FailsWith(Errc::invalid_argument, "owner"));
  EXPECT_EQ(raw.run(&Store::describe, table).value().families, before);

  dao.insert({"a", 1, 2}).value();
  const auto updated = dao.update("a", [](Unguarded& u) { u.left = u.right; });
  if (GetParam() == Backend::thrift) {
    EXPECT_THAT(updated, FailsWith(Errc::unsupported, "foreign(guard("));
  } else {
    EXPECT_EQ(dao.get("a").value()->left, 2);
  }
}

TEST_P(Foreign, CannotPassByTheMarkersOfHbdaosOwnTable) {
  db.ensure<Owned>().value();
  EXPECT_THAT(IntruderDao{db}.put({"a"}), FailsWith(Errc::schema_mismatch, "remove foreign()"));
  EXPECT_THAT(db.ensure<Intruder>(), FailsWith(Errc::schema_mismatch, "remove foreign()"));
}

TEST_P(Foreign, ANullOrAnEraseHidesNoLaterWrite) {
  for (int i = 0; i < 30; ++i) {
    jobs.put({.id = "a", .worker = "w"}).value();
    jobs.put({.id = "a"}).value();
    jobs.put({.id = "a", .worker = "x"}).value();
    ASSERT_EQ(jobs.get("a").value()->worker, "x");
    ASSERT_TRUE(jobs.erase("a").value());
    ASSERT_THAT(raw.read("jobs", "a"), IsEmpty());
  }
}

TEST_P(Foreign, OneInsertAndOneClaimWins) {
  std::atomic<int> inserted = 0;
  std::atomic<int> claimed = 0;
  at_once(4, [&](std::size_t /*thread*/) {
    for (int i = 0; i < 20; ++i) {
      const std::string id = std::to_string(i);
      inserted += jobs.insert({id}) ? 1 : 0;
      const auto claim = [](SharedJob& job) { job.stage = Stage::claimed; };
      claimed += jobs.update_if(id, c.stage == Stage::waiting, claim).value() ? 1 : 0;
    }
  });
  EXPECT_EQ(inserted, 20);
  EXPECT_EQ(claimed, 20);
  EXPECT_EQ(jobs.increment("1", c.views, 2).value(), 2);
  jobs.put({"1"}).value();
  EXPECT_EQ(jobs.get("1").value()->views, 2);
  EXPECT_EQ(jobs.where(c.stage == Stage::claimed).erase().value(), 19U);
}

TEST_P(Foreign, AnUpdateNoticesOthersWritesAndErases) {
  jobs.put({"a"}).value();
  int runs = 0;
  const auto change = [&](SharedJob& job) {
    if (++runs == 1) {
      // A gateway can test only the guard.
      raw.write("jobs", "a", {{"j:ATTEMPTS", "10"}});
      raw.write("jobs", "a", {{"j:STAGE", GetParam() == Backend::thrift ? "claimed" : "waiting"}});
    }
    ++job.attempts;
    job.stage = job.stage == Stage::waiting ? Stage::claimed : Stage::waiting;
  };
  EXPECT_EQ(jobs.update("a", change).value().attempts, 11);
  const auto erased_meanwhile = [&](SharedJob& job) {
    jobs.erase("a").value();
    change(job);
  };
  EXPECT_THAT(jobs.update("a", erased_meanwhile), FailsWith(Errc::not_found, ""));
}

TEST_P(Foreign, UpdatesThatLeaveTheGuardAloneDoNotOverwriteEachOther) {
  jobs.put({"a"}).value();
  int acknowledged = 0;
  int runs = 0;
  const auto add_one = [](SharedJob& job) { ++job.attempts; };
  const auto overtaken = [&](SharedJob& job) {
    acknowledged += ++runs == 1 && jobs.update("a", add_one) ? 1 : 0;
    add_one(job);
  };
  const auto updated = jobs.update("a", overtaken);
  acknowledged += updated ? 1 : 0;
  EXPECT_EQ(jobs.get("a").value()->attempts, acknowledged);
  EXPECT_EQ(updated.error().code(), GetParam() == Backend::thrift ? Errc::unsupported : Errc::none);
}

TEST_P(Foreign, AConditionOnACounterHoldsAtTheCommit) {
  jobs.put({"a"}).value();
  const auto claim = [&](SharedJob& job) {
    jobs.increment("a", c.views).value();
    job.stage = Stage::claimed;
  };
  const auto claimed = jobs.update_if("a", c.views == 0, claim);
  EXPECT_EQ(claimed.error().code(), GetParam() == Backend::thrift ? Errc::unsupported : Errc::none);
  EXPECT_EQ(jobs.get("a").value()->stage, Stage::waiting);
}

TEST_P(Foreign, TheOwnersOtherCellsAreNeitherRenewedNorMoved) {
  db.apply<Lodger>().value();
  const LodgerDao dao{db};
  raw.write("lodgers", "a", {{"l:OLD", "1"}, {"l:THEIRS", "before"}});
  const auto stay = [&](Lodger& lodger) {
    raw.write("lodgers", "a", {{"l:THEIRS", "meanwhile"}});
    lodger.nights = *lodger.room;
  };
  dao.update("a", stay).value();
  EXPECT_EQ(raw.read("lodgers", "a"),
            (Cells{{"l:NIGHTS", "1"}, {"l:OLD", "1"}, {"l:THEIRS", "meanwhile"}}));
  const auto move = [](Lodger& lodger) { lodger.room = lodger.nights = 2; };
  EXPECT_EQ(dao.update("a", move).value().room, 2);
  EXPECT_EQ(dao.get("a").value()->room, 2);
  EXPECT_EQ(raw.read("lodgers", "a")["l:OLD"], "1");
  dao.load({{"a"}}).value();
  EXPECT_EQ(dao.get("a").value()->room, std::nullopt);
}

TEST_P(Foreign, AVersionGuardsEveryWriteOnEveryStore) {
  db.apply<Revised>().value();
  const RevisedDao dao{db};
  dao.insert({"a"}).value();
  at_once(4, [&](std::size_t /*thread*/) {
    for (int i = 0; i < 10; ++i) {
      dao.update("a", [](Revised& row) { ++row.total; }).value();
    }
  });
  EXPECT_EQ(raw.read("revised", "a"), (Cells{{"baseinfo:TOTAL", "\0\0\0\x28"s},
                                             {"baseinfo:REVISION", "\0\0\0\0\0\0\0\x29"s}}));
  EXPECT_THAT(dao.put({"a", 0, 40}), FailsWith(Errc::conflict, "stale"));
}

TEST_P(Foreign, ALostReplyIsNeverTakenForARivalsClaim) {
  jobs.put({"a"}).value();
  const auto store = std::make_shared<FaultyStore>(raw.store());
  store->follow([](const Request& request) {
    return Fault{request.writes() ? Fault::Kind::drop_reply : Fault::Kind::none};
  });
  const auto change = [](SharedJob& job) { job.stage = Stage::claimed, ++job.attempts; };
  EXPECT_THAT(SharedJobDao{raw.open({}, store)}.update("a", change),
              FailsWith(Errc::outcome_unknown, ""));
  EXPECT_EQ(jobs.get("a").value()->attempts, 1);
}

class BesideJava : public Foreign {};
INSTANTIATE_TEST_SUITE_P(Stores, BesideJava, testing::Values(Backend::hbase, Backend::thrift),
                         backend_name);

TEST_P(BesideJava, PinpointsReaderSeesOnlyAgents) {
  applications.put({"shop", {{"c++", -5}}}).value();
  applications.put_entry("shop", columns<Application>.agents, "entry", 7).value();
  EXPECT_EQ(run_neighbour("add-agent " + raw.prefix() + "ApplicationIndex shop java"),
            "c++ -5\nentry 7\njava 1010");
  EXPECT_THAT(applications.get("shop").value()->agents, Contains(Pair("java", 1'010)));
}

/// As in Neighbour.java, in the order of their keys.
std::vector<Citizen> sample_citizens(const std::string& country) {
  const auto full = [&country](int sign) {
    Citizen citizen{country,
                    100 + sign,
                    "Zoë \"中\"",
                    30 * sign,
                    30'000 * sign,
                    sign > 0,
                    2.3F * static_cast<float>(sign),
                    4.33e34 * sign,
                    sign > 0 ? std::numeric_limits<std::int64_t>::max()
                             : std::numeric_limits<std::int64_t>::min(),
                    Decimal("123456789012345678901234.50") * sign,
                    560'034 * sign};
    citizen.phone.set(5 * sign, Timestamp(1s));
    citizen.phone.set(6, Timestamp(2s));
    citizen.phone.set(7, Timestamp(3s));
    citizen.flags = {{"a", sign}, {"é\n", 2}};
    citizen.dependents = sign > 0 ? Dependents{7, {8, 9}} : Dependents();
    citizen.contacts = {{"north", sign}, {"south", 2}};
    citizen.contacts_by_role = {{"desk", {"east", 3}}};
    return citizen;
  };
  return {full(1), {country, 7, "only"}, full(-1)};
}

TEST_P(BesideJava, HbaseOrmAndHbdaoWriteTheSameBytesAndReadEachOther) {
  const Database govt = open(raw.store(), {.namespace_name = "govt"}).value();
  govt.apply<Citizen>().value();
  const CitizenDao citizens{govt};
  constexpr auto z = columns<Citizen>;
  const std::string theirs = "J" + raw.prefix();
  const std::string ours = "C" + raw.prefix();

  run_neighbour("write-citizens " + theirs);
  EXPECT_EQ(citizens.where(z.country == theirs).all().value(), sample_citizens(theirs));
  const auto below_zero = z.age < 0 && z.salary < 0 && z.f1 < 0 && z.f2 < 0 && z.f3 < 0 && z.f4 < 0;
  EXPECT_EQ(citizens.where(z.country == theirs && below_zero).all().value().at(0).uid, 99);

  citizens.load(sample_citizens(ours)).value();
  EXPECT_EQ(run_neighbour("read-citizens " + ours), ours + "#101\n" + ours + "#99\n" + ours + "#7");

  const auto cells_of = [&](const std::string& key) {
    RowOp op{"govt:citizens", key, Get{{}, all_versions}};
    raw.run(&Store::execute, std::array{&op});
    Strings cells;
    for (const Cell& cell : op.found.cells) {
      cells.push_back(std::string(cell.family) + ":" + std::string(cell.qualifier) + "=" +
                      std::string(cell.value));
    }
    return cells;
  };
  EXPECT_THAT(cells_of(ours + "#99"), SizeIs(16));
  for (const char* uid : {"#101", "#99", "#7"}) {
    EXPECT_EQ(cells_of(ours + uid), cells_of(theirs + uid));
  }
}

TEST_P(BesideJava, NoJobIsClaimedTwice) {
  constexpr int count = 1'000;
  std::vector<SharedJob> waiting;
  waiting.reserve(count);
  for (int i = 0; i < count; ++i) {
    waiting.push_back({"job" + std::to_string(i)});
  }
  jobs.load(waiting).value();
  auto java = std::async(std::launch::async, run_neighbour,
                         "claim " + raw.prefix() + "jobs " + std::to_string(count));

  std::mutex mutex;
  std::multimap<std::string, std::string> claims;
  const auto claim = [](SharedJob& job) { job.stage = Stage::claimed, job.worker = "c++"; };
  // Java takes a while to start, and then leaves a trail. Its next jobs are the contested ones.
  at_once(3, [&](std::size_t /*thread*/) {
    for (int i = 0; i < count; ++i) {
      while (i % 5 == 1 && jobs.get(waiting[i - 1].id).value()->stage == Stage::waiting &&
             java.wait_for(0s) != std::future_status::ready) {
      }
      if (i % 5 != 0 && jobs.update_if(waiting[i].id, c.stage == Stage::waiting, claim).value()) {
        const std::lock_guard lock(mutex);
        claims.emplace(waiting[i].id, "c++");
      }
    }
  });
  const std::size_t own = claims.size();
  std::istringstream listed(java.get());
  for (std::string id; listed >> id;) {
    claims.emplace(id, "java");
  }
  std::multimap<std::string, std::string> stored;
  for (const SharedJob& job : jobs.query().all().value()) {
    stored.emplace(job.id, job.worker.value_or("nobody"));
  }
  EXPECT_EQ(claims, stored);
  EXPECT_GT(own, 0U);
  EXPECT_LT(own, count * 4U / 5);
  RecordProperty("claimed_by_hbdao", static_cast<int>(own));
}

}  // namespace
}  // namespace hbdao::test
