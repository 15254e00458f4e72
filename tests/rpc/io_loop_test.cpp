#include "wire/io_loop.hpp"

#include <gtest/gtest.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include <future>
#include <thread>
#include <vector>

namespace hbdao::test {
namespace {

using namespace std::chrono_literals;

/// Waits for a signal that `send` has fired, and helps with the loop meanwhile.
void await(wire::IoLoop& loop, const auto& send) {
  Mailbox home;
  Signal done(home);
  const Mailbox::Helping helping(home, loop);
  send(done);
  while (!done.delivered()) {
    home.deliver();
  }
}

/// Gives the thread that ran the handler.
std::thread::id round_trip(wire::IoLoop& loop) {
  std::thread::id handler;
  await(loop, [&](Signal& done) {
    boost::asio::post(*loop.io(), [&] {
      handler = std::this_thread::get_id();
      done.fire();
    });
  });
  return handler;
}

TEST(IoLoop, ALoneCallerComesToHandleItsOwnReplies) {
  wire::IoLoop loop;
  bool own = false;
  for (int i = 0; i < 100'000 && !own; ++i) {
    own = round_trip(loop) == std::this_thread::get_id();
  }
  EXPECT_TRUE(own);
}

TEST(IoLoop, GoesOnWhileItsLastCallerIsBusy) {
  wire::IoLoop loop;
  for (int i = 0; i < 20; ++i) {
    round_trip(loop);
    // Long enough for the loop's own thread to have fallen asleep.
    std::jthread elsewhere;
    await(loop, [&](Signal& done) {
      elsewhere = std::jthread([&done, i] {
        std::this_thread::sleep_for(i * 300us);
        done.fire();
      });
    });
    std::promise<void> handled;
    boost::asio::post(*loop.io(), [&] { handled.set_value(); });
    ASSERT_EQ(handled.get_future().wait_for(1min), std::future_status::ready);
    round_trip(loop);
  }
}

TEST(IoLoop, ManyCallersAreAllServedByOneThreadAtATime) {
  constexpr int callers = 16;
  constexpr int calls = 2'000;
  wire::IoLoop loop;
  int handled = 0;
  std::vector<std::jthread> threads(callers);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < calls; ++i) {
        await(loop, [&](Signal& done) {
          boost::asio::post(*loop.io(), [&] {
            const int before = handled;
            std::this_thread::yield();
            handled = before + 1;
            done.fire();
          });
        });
      }
    });
  }
  threads.clear();
  EXPECT_EQ(handled, callers * calls);
}

TEST(IoLoop, AHelpersOwnTimersStillEnd) {
  wire::IoLoop loop;
  round_trip(loop);
  Mailbox home;
  const Mailbox::Helping helping(home, loop);
  const Instant end = home.now() + 5ms;
  const auto sleep = [&]() -> Task<> { HBDAO_CO_AWAIT(home.sleep_until(end)); };
  home.run(sleep());
  EXPECT_GE(home.now(), end);
}

}  // namespace
}  // namespace hbdao::test
