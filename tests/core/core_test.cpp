#include <hbdao/core/call.hpp>
#include <hbdao/core/result.hpp>

#include <gtest/gtest.h>

#include <stdexcept>
#include <thread>
#include <vector>

namespace hbdao {
namespace {

using namespace std::chrono_literals;

TEST(Error, MessageEscapesBinaryContextAndEndsWithTheHint) {
  const Error error = Error(Errc::bad_cell, "cell does not parse")
                          .with("table", "orders")
                          .with("row", std::string_view("eu\0\7", 4))
                          .with("bytes", 4)
                          .with_hint("map it as text");
  EXPECT_EQ(error.message(),
            "cell does not parse: table=orders row=\"eu\\x00\\x07\" bytes=4\nhint: map it as text");
}

TEST(Error, AddingContextLeavesTheOriginalAlone) {
  const Error plain(Errc::conflict, "busy");
  EXPECT_EQ(plain.with("row", "a").context("row"), "a");
  EXPECT_EQ(plain.context("row"), "");
}

TEST(Result, ValueThrowsTheError) {
  const Result<int> result = Error(Errc::not_found, "no such row").with("row", "a");
  try {
    static_cast<void>(result.value());
    FAIL();
  } catch (const Exception& exception) {
    EXPECT_STREQ(exception.what(), "no such row: row=a");
    EXPECT_EQ(exception.error().code(), Errc::not_found);
  }
}

Task<int> one() { co_return 1; }

Task<int> count_to(int limit) {
  int sum = 0;
  while (sum < limit) {
    HBDAO_CO_LET(step, one());
    sum += step;
  }
  co_return sum;
}

TEST(Task, AMillionInlineAwaitsDoNotGrowTheStack) {
  EXPECT_EQ(Mailbox().run(count_to(1'000'000)), 1'000'000);
}

Task<> throw_after_sleeping(Mailbox& home) {
  HBDAO_CO_AWAIT(home.sleep_until(home.now()));
  throw std::domain_error("thrown");
}

Task<> await_thrower(Mailbox& home) { HBDAO_CO_AWAIT(throw_after_sleeping(home)); }

TEST(Task, ExceptionReachesTheCaller) {
  Mailbox home;
  EXPECT_THROW(home.run(await_thrower(home)), std::domain_error);
}

Task<std::thread::id> thread_after_signal(Mailbox& home) {
  Signal signal(home);
  const std::jthread other([&signal] { signal.fire(); });
  co_await signal;
  co_return std::this_thread::get_id();
}

TEST(Mailbox, SignalFromAnotherThreadResumesAtHome) {
  Mailbox home;
  EXPECT_EQ(home.run(thread_after_signal(home)), std::this_thread::get_id());
}

Task<> note_at(Mailbox& home, Instant when, std::vector<Instant>& woken) {
  HBDAO_CO_AWAIT(home.sleep_until(when));
  EXPECT_GE(home.now(), when);
  woken.push_back(when);
}

TEST(Mailbox, SleepersWakeInTimeOrder) {
  Mailbox home;
  const Instant start = home.now();
  std::vector<Instant> woken;
  auto late = note_at(home, start + 2ms, woken);
  auto early = note_at(home, start + 1ms, woken);
  late.start();
  early.start();
  home.run(late);
  EXPECT_EQ(woken, (std::vector{start + 1ms, start + 2ms}));
}

TEST(Call, BackOffNeverPassesTheDeadline) {
  Mailbox home;
  const Call call(home, 5ms);
  EXPECT_EQ(call.retry_time(100, 1ms), call.deadline());
}

}  // namespace
}  // namespace hbdao
