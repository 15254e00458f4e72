#include "contract/store_client.hpp"
#include "rpc/mock_cluster.hpp"

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <ctime>
#include <deque>
#include <filesystem>
#include <iostream>
#include <random>

namespace hbdao::test {
namespace {

constexpr int server_count = 100;

/// Region `i` starts at `key(i)`, and lives on server `i % 100`.
std::string key(int number) { return std::to_string(1'000'000 + number); }

std::ptrdiff_t heap_bytes() { return static_cast<std::ptrdiff_t>(mallinfo2().uordblks); }

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

std::chrono::nanoseconds own_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

class LargeCluster : public testing::TestWithParam<int> {
 protected:
  LargeCluster() {
    for (int server = 0; server < server_count; ++server) {
      servers_.emplace_back([this, server](const WireRequest& request) {
        const auto multi = request.message<pb::MultiRequest>();
        for (const pb::RegionAction& group : multi.regionaction()) {
          for (const pb::Action& action : group.action()) {
            const int region = std::stoi(action.get().row()) - std::stoi(key(0));
            strays_ += region % server_count != server || group.region().value() != name(region);
          }
        }
        return succeed(request);
      });
    }
  }

  /// Gets a row from each of these regions, and gives the number of requests that servers had.
  std::size_t get_from(std::span<const int> regions) {
    Keys keys;
    std::vector<RowOp> gets;
    keys.reserve(regions.size());
    for (const int region : regions) {
      gets.push_back({"t", keys.emplace_back(key(region)), Get{}});
    }
    client_.execute_or_throw(gets);
    std::size_t requests = 0;
    for (MockServer& server : servers_) {
      requests += server.forget_requests();
    }
    return requests;
  }

  const int regions_ = GetParam();
  std::atomic<int> strays_ = 0;
  std::deque<MockServer> servers_;
  MockServer meta_{[this](const WireRequest& request) { return look_up(request); }};
  StoreClient client_{store_with_meta(meta_), "t"};

 private:
  static std::string start(int region) { return region == 0 ? "" : key(region); }
  static std::string name(int region) { return "t," + start(region) + ",1"; }

  [[nodiscard]] std::string look_up(const WireRequest& request) const {
    const auto scan = request.message<pb::ScanRequest>();
    int region = std::stoi(scan.scan().start_row().substr(2)) - std::stoi(key(0));
    pb::ScanResponse response;
    std::string cells;
    for (auto left = scan.number_of_rows(); left > 0 && region >= 0; --left, --region) {
      response.add_cells_per_result(2);
      cells += meta_row(start(region), region + 1 < regions_ ? key(region + 1) : "",
                        servers_[region % server_count].address());
    }
    return reply_bytes(request.header.call_id(), response, cells);
  }
};

TEST_P(LargeCluster, RoutingTakesNoMoreRequestsOrMemoryOnceRegionsAreKnown) {
  std::vector<int> regions(regions_);
  std::ranges::generate(regions, [next = 0]() mutable { return next++; });
  const std::ptrdiff_t threads = thread_count();
  const std::ptrdiff_t cold = heap_bytes();
  get_from(regions);
  EXPECT_EQ(meta_.forget_requests(), (regions.size() + 31) / 32);

  // Each round is the same, so the first one stretches every buffer as far as it will go.
  const auto get_batches = [&] {
    std::minstd_rand random(1);
    std::vector<int> batch(1'000);
    for (int i = 0; i < 10; ++i) {
      std::ranges::generate(batch, [&] { return regions[random() % regions.size()]; });
      EXPECT_LE(get_from(batch), 4U * server_count);
    }
  };
  get_batches();
  const std::ptrdiff_t warm = heap_bytes();
  const auto start = own_cpu_time();
  for (int round = 0; round < 5; ++round) {
    get_batches();
  }
  const auto cpu = own_cpu_time() - start;

  EXPECT_EQ(strays_, 0);
  EXPECT_EQ(meta_.forget_requests(), 0U);
  EXPECT_LE(thread_count(), threads);
  EXPECT_LT(warm - cold, server_count * 200'000 + regions_ * 500);
  EXPECT_LT(heap_bytes() - warm, 500'000);
  std::cout << regions_ << " regions: " << (warm - cold) / 1'000 << " kB, then "
            << (heap_bytes() - warm) / 1'000 << " kB more; " << cpu.count() / 50'000
            << " ns for each get\n";
}

INSTANTIATE_TEST_SUITE_P(Regions, LargeCluster, testing::Values(100, 10'000));

}  // namespace
}  // namespace hbdao::test
