#include "dao/fixture.hpp"
#include "post.dao.hpp"

#include <hbdao/store/faulty_store.hpp>

#include <array>
#include <atomic>
#include <cstdlib>
#include <iostream>
#include <ranges>

namespace hbdao::test {
namespace {

using namespace std::chrono_literals;

/// Poses as a cluster whose servers can fall silent, all of them or that of the odd rows.
class SilentStore : public StoreWrapper {
 public:
  enum class Silence { none, odd_rows, all };
  using StoreWrapper::StoreWrapper;

  std::atomic<Silence> silence = Silence::none;
  std::atomic<int> waiting = 0;

  [[nodiscard]] StoreTraits traits() const override { return {.remote = true}; }

  Task<> execute(Call& call, std::span<RowOp* const> ops) override {
    std::vector<RowOp*> answered;
    for (RowOp* op : ops) {
      const bool odd = op->table.ends_with("T_TAG") && op->row.back() % 2 == 1;
      if (call.expired() || silence == Silence::all || (silence == Silence::odd_rows && odd)) {
        op->error = Error(Errc::deadline_exceeded, "no answer");
      } else {
        answered.push_back(op);
      }
    }
    HBDAO_CO_AWAIT(StoreWrapper::execute(call, answered));
    if (answered.size() < ops.size()) {
      ++waiting;
      waiting.notify_all();
      HBDAO_CO_AWAIT(call.pause_until(call.deadline()));
    }
  }

  void await_waiting(int calls) const {
    for (int now = 0; (now = waiting) < calls;) {
      waiting.wait(now);
    }
  }
};

class CallLimits : public testing::Test {
 protected:
  /// Calls that wait would outlast the test.
  Database silent(Options options = {.deadline = 1h}) {
    Database db = raw.open(std::move(options), store);
    db.ensure<Tag, Post>().value();
    PostDao(db).add({}).value();
    store->silence = SilentStore::Silence::all;
    return db;
  }

  const TestDatabase raw{Backend::memory};
  const std::shared_ptr<SilentStore> store = std::make_shared<SilentStore>(raw.store());
};

const auto was_cancelled = FailsWith(Errc::cancelled, "call was cancelled");

TEST_F(CallLimits, DeadlineOfWithEndsACallAndOnlyNarrows) {
  const TagDao tags{silent()};
  const auto late = FailsWith(Errc::deadline_exceeded, "");
  EXPECT_THAT(tags.with(20ms).get(1), late);
  EXPECT_THAT(tags.with(20ms).with(1h).get_async(1).get(), late);
  EXPECT_THAT(tags.with(std::chrono::steady_clock::now() + 20ms).put({1}), late);
}

TEST_F(CallLimits, EitherStopTokenEndsBlockingAndAsyncCalls) {
  const TagDao tags{silent()};
  for (int round = 0; round < 2; ++round) {
    const std::array<std::stop_source, 2> sources;
    const TagDao limited = tags.with(sources[0].get_token()).with(1h, sources[1].get_token());
    auto blocking = std::async(std::launch::async, [&] { return limited.get(1); });
    auto started = limited.get_async(1);
    store->await_waiting(2 * round + 2);
    sources.at(round).request_stop();
    EXPECT_THAT(blocking.get(), was_cancelled);
    EXPECT_THAT(started.get(), was_cancelled);
    EXPECT_THAT(limited.query().all(), was_cancelled);
  }
}

TEST_F(CallLimits, CancellingOneFutureLeavesTheOthers) {
  const Database db = silent();
  auto add = PostDao(db).add_async({});
  auto group = when_all(TagDao(db).get_async(1), TagDao(db).get_async(2));
  store->await_waiting(3);
  add.cancel();
  EXPECT_THAT(add.get(), was_cancelled);
  EXPECT_FALSE(group.ready());
  group.cancel();
  EXPECT_THAT(std::get<1>(group.get()), was_cancelled);
}

TEST_F(CallLimits, ClosingCompletesEveryWaitingCallAndItsCallback) {
  const Database db = silent();
  const TagDao tags{db};
  auto blocking = std::async(std::launch::async, [&] { return tags.get(1); });
  auto add = PostDao(db).add_async({});
  std::atomic<int> told = 0;
  for (int i = 0; i < 100; ++i) {
    tags.get_async(i).then(
        [&told](auto got) { told += got.get().error().code() == Errc::cancelled; });
  }
  store->await_waiting(102);
  db.close();
  const auto closed = FailsWith(Errc::cancelled, "database is closed");
  EXPECT_EQ(told, 100);
  EXPECT_TRUE(add.ready());
  EXPECT_THAT(add.get(), closed);
  EXPECT_THAT(blocking.get(), closed);
  EXPECT_THAT(tags.put({1}), closed);
  EXPECT_THAT(MemoDao(db).get_async(1).get(), closed);
  EXPECT_THAT(*tags.query().rows().begin(), closed);
  EXPECT_EQ(store.use_count(), 1);
}

TEST_F(CallLimits, ChainOfCallbacksEndsBeforeClosingDoesAndKeepsItsStackFlat) {
  const Database db = silent();
  const TagDao tags{db};
  int links = 0;
  const std::function<void()> next = [&] {
    tags.get_async(1).then([&](auto /*got*/) { ++links < 200'000 ? next() : void(); });
  };
  next();
  store->await_waiting(1);
  db.close();
  EXPECT_EQ(links, 200'000);
}

Task<> await_get(const TagDao& tags) {
  auto got = tags.with(100ms).get_async(1);
  const auto found = co_await got;
  ADD_FAILURE() << found.error().message();
}

TEST_F(CallLimits, DestroyingACoroutineThatAwaitsWaitsForItsCall) {
  std::atomic<bool> ended = false;
  const auto note = [&ended](const CallEvent& event) { ended = event.operation == "get"; };
  const TagDao tags{silent({.on_event = note})};
  await_get(tags).start();
  EXPECT_TRUE(ended);
}

TEST_F(CallLimits, NextAsyncCallWaitsForRoom) {
  const TagDao tags{silent({.deadline = 1h, .max_async_calls = 2})};
  auto first = tags.get_async(1);
  auto second = tags.get_async(2);
  EXPECT_THAT(tags.with(20ms).get_async(3).get(), FailsWith(Errc::unavailable, "too many"));
  store->await_waiting(2);
  store->silence = SilentStore::Silence::none;
  auto third = std::async(std::launch::async, [&] { return tags.put_async({3}).get(); });
  EXPECT_EQ(third.wait_for(50ms), std::future_status::timeout);
  first.cancel();
  third.get().value();
  second.cancel();
}

TEST_F(CallLimits, SilentServerFailsOnlyItsOwnRowsOfABatch) {
  const TagDao tags{silent({.deadline = 200ms})};
  store->silence = SilentStore::Silence::odd_rows;
  EXPECT_THAT(codes(tags.insert_all({{1}, {2}})), ElementsAre(Errc::deadline_exceeded, Errc::none));
}

TEST(Closing, FreesAFolderWhileDaosRemainAndWorksFromACallback) {
  const TempFolder folder;
  const std::string url = "file://" + folder.path().string();
  const Database db = open(url).value();
  db.ensure<Tag>().value();
  const TagDao tags{db};
  tags.put({1, 1}).value();
  const auto update = tags.update(1, [&db](Tag& tag) {
    tag.uses = 2;
    db.close();
  });
  EXPECT_THAT(update, FailsWith(Errc::cancelled, "closed"));
  EXPECT_EQ(TagDao(open(url).value()).get(1).value().value().uses, 1);
}

TEST(Closing, ExitWaitsForACallbackThatIsRunning) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto exit_early = [] {
    const Database db = open("memory://").value();
    db.ensure<Tag>().value();
    const TagDao tags{db};
    static std::atomic<bool> told = false;
    std::promise<void> attached;
    const auto input = std::views::iota(0, 1) | std::views::transform([&attached](int) {
                         attached.get_future().wait();
                         return Tag();
                       });
    tags.load_async(input).then([](auto /*loaded*/) {
      told = true;
      told.notify_all();
      std::this_thread::sleep_for(200ms);
      std::cerr << "callback ended";
    });
    attached.set_value();
    told.wait(false);
    std::exit(0);  // NOLINT(concurrency-mt-unsafe)
  };
  EXPECT_EXIT(exit_early(), testing::ExitedWithCode(0), "callback ended");
}

TEST(ExitDeathTest, WaitsForAWriteThatWasHandedToThen) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto exit_early = [] {
    const auto store = std::make_shared<FaultyStore>(open_store("memory://").value());
    const Database db = open(store).value();
    db.ensure<Tag>().value();
    store->follow(
        [](const Request& request) { return Fault{.delay = request.writes() ? 200ms : 0ms}; });
    TagDao{db}.put_async({1}).then([](auto put) { std::cerr << (put.get() ? "stored" : "lost"); });
    std::exit(0);  // NOLINT(concurrency-mt-unsafe)
  };
  EXPECT_EXIT(exit_early(), testing::ExitedWithCode(0), "stored");
}

TEST(Stopping, EndlessCallOnAnEmbeddedStoreLetsOthersHaveItsWorker) {
  const Database db = open("memory://", {.async_threads = 1}).value();
  db.ensure<Tag>().value();
  const TagDao tags{db};
  auto load =
      tags.load_async(std::views::iota(0) | std::views::transform([](int) { return Tag{1}; }));
  tags.exists_async(2).get().value();
  load.cancel();
  EXPECT_THAT(load.get(), was_cancelled);
}

TEST(PageNumbers, AreCountedAnewHoweverOftenTheCacheIsUsed) {
  const Database db = open("memory://").value();
  db.ensure<Tag>().value();
  const TagDao tags{db};
  tags.load(std::views::iota(1, 9'999) | std::views::transform([](int id) { return Tag{id}; }))
      .value();
  PageCache cache(2, 20ms);
  const auto id_on_page = [&](int number) {
    return tags.query().page_number(number, 1, cache).value().rows.at(0).id;
  };
  EXPECT_EQ(id_on_page(2), 2);
  tags.put({0}).value();
  // Each page starts from the boundary that the last one noted.
  int number = 3;
  for (; number < 9'000 && id_on_page(number) == number; ++number) {
    std::this_thread::sleep_for(1ms);
  }
  EXPECT_EQ(id_on_page(number), number - 1);
}

TEST(PageNumbers, OutliveACountThatTookLongerThanTheCachesAge) {
  const PageCache::Clock::time_point start;
  EXPECT_EQ(PageCache().expiry(start, start + 1s), start + 61s);
  EXPECT_EQ(PageCache().expiry(start, start + 2min), start + 22min);
}

TEST(Stopping, EndsALongLoadAndScanOnAnEmbeddedStore) {
  const Database db = open("memory://").value();
  db.ensure<Tag>().value();
  const std::stop_source load_stop;
  const auto endless = std::views::iota(0) | std::views::transform([&](int id) {
                         if (id == 25'000) {
                           load_stop.request_stop();
                         }
                         return Tag{id};
                       });
  EXPECT_THAT(TagDao(db).with(load_stop.get_token()).load(endless),
              FailsWith(Errc::cancelled, "loaded=20000"));

  const std::stop_source scan_stop;
  const auto stop = [&](const Tag&) { scan_stop.request_stop(); };
  EXPECT_THAT(TagDao(db).with(scan_stop.get_token()).query().batch_size(10).rows_async(stop).get(),
              was_cancelled);
}

}  // namespace
}  // namespace hbdao::test
