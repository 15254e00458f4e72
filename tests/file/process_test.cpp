#include "file/folder.hpp"
#include "file/ring.hpp"
#include "file/row_locks.hpp"
#include "support/environment.hpp"
#include "support/results.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <random>
#include <set>
#include <thread>

namespace hbdao::test {
namespace {

namespace fs = std::filesystem;

struct Writes {
  std::int64_t first = 0;
  std::int64_t last = INT64_MAX;
  int batch = 1;
  int padding = 0;
};

/// A running `file_writer`.
class Writer {
 public:
  Writer(const std::string& url, const Writes& writes) {
    Keys words{HBDAO_FILE_WRITER,
               url,
               std::to_string(writes.first),
               std::to_string(writes.last),
               std::to_string(writes.batch),
               std::to_string(writes.padding)};
    std::vector<char*> argv(words.size() + 1);
    std::transform(words.begin(), words.end(), argv.begin(), [](auto& w) { return w.data(); });
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    EXPECT_EQ(posix_spawn(&pid_, argv[0], &actions, nullptr, argv.data(), environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    output_ = fdopen(ends[0], "r");
  }

  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  ~Writer() {
    kill();
    EXPECT_EQ(std::fclose(output_), 0);
  }

  /// Empty once the writer has ended.
  std::string read_line() {
    std::array<char, 1000> line{};
    return std::fgets(line.data(), line.size(), output_) != nullptr ? line.data() : "";
  }

  /// Reads on until `number` is acknowledged or the writer ends, and gives the last that was.
  std::int64_t await(std::int64_t number) {
    while (acknowledged_ < number) {
      const std::string line = read_line();
      if (line.empty()) {
        break;
      }
      acknowledged_ = std::stoll(line);
    }
    return acknowledged_;
  }

  int wait() {
    int status = -1;
    if (pid_ > 0) {
      waitpid(std::exchange(pid_, 0), &status, 0);
    }
    return status;
  }

  void kill() {
    if (pid_ > 0) {
      ::kill(pid_, SIGKILL);
      EXPECT_TRUE(WIFSIGNALED(wait()));
    }
  }

 private:
  pid_t pid_ = 0;
  std::FILE* output_ = nullptr;
  std::int64_t acknowledged_ = -1;
};

/// The ring's last write, after checking that no row is torn and no earlier write is missing.
std::int64_t last_write(const StoreClient& client) {
  std::set<std::int64_t> numbers;
  for (const Row& row : client.scan_all()) {
    Values values = values_of(row);
    EXPECT_TRUE(values["a:x"] == values["b:y"]) << "torn row " << row.key;
    const std::int64_t number = std::stoll(values["a:x"]);
    EXPECT_EQ(ring::key(number), row.key);
    numbers.insert(number);
  }
  const std::int64_t last = numbers.empty() ? -1 : *numbers.rbegin();
  EXPECT_EQ(std::ssize(numbers), std::min(last + 1, ring::rows));
  EXPECT_TRUE(numbers.empty() || last - *numbers.begin() < ring::rows) << "gap before " << last;
  return last;
}

class FileProcesses : public testing::Test {
 protected:
  [[nodiscard]] StoreClient open(const std::string& parameters = "") const {
    return {open_url(url + parameters).value(), "ring"};
  }

  /// The next writer often has to recover the folder itself, since a reader changes nothing.
  void kill_repeatedly(int rounds, Writes writes, unsigned most_writes,
                       const std::string& parameters = "") const {
    constexpr unsigned seed = 7;
    std::mt19937 random(seed);
    for (int round = 0; round < rounds && !HasFailure(); ++round) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", round " + std::to_string(round));
      Writer writer(url + parameters, writes);
      const auto enough = writes.first + static_cast<std::int64_t>(random() % most_writes);
      ASSERT_GE(writer.await(enough), enough);
      writer.kill();
      const std::int64_t acknowledged = writer.await(INT64_MAX);
      const std::int64_t stored = last_write(open(round % 3 == 0 ? "" : "?mode=read"));
      EXPECT_THAT(stored, testing::AnyOf(acknowledged, acknowledged + writes.batch));
      writes.first = stored + 1;
    }
  }

  [[nodiscard]] fs::path log_file() const {
    fs::path log;
    for (const auto& entry : fs::directory_iterator(folder.path() / "rocksdb")) {
      log = entry.path().extension() == ".log" ? std::max(log, entry.path()) : log;
    }
    return log;
  }

  /// Leaves more than 2,000 writes in the log, and gives the last.
  [[nodiscard]] std::int64_t crash() const {
    Writer writer(url, {});
    writer.await(2000);
    writer.kill();
    return last_write(open("?mode=read"));
  }

  TempFolder folder;
  std::string url = "file://" + folder.path().string();
};

TEST_F(FileProcesses, KillDuringSingleWritesLosesNoAcknowledgedOne) {
  kill_repeatedly(10, {}, 200);
}

TEST_F(FileProcesses, KillDuringBatchesLosesNoneAndTearsNone) {
  kill_repeatedly(30, {.batch = 50, .padding = 1000}, 3000);
}

TEST_F(FileProcesses, KillWhileMemoryIsFlushedLosesNothing) {
  kill_repeatedly(4, {.batch = 10, .padding = 50'000}, 2000);
}

TEST_F(FileProcesses, KillDuringUnsyncedWritesLosesNothing) {
  kill_repeatedly(30, {}, 2000, "?sync=false");
}

TEST_F(FileProcesses, DamageWithinTheLogIsReportedUntilItsLossIsAccepted) {
  const std::int64_t last = crash();
  std::fstream(log_file()).seekp(static_cast<std::streamoff>(fs::file_size(log_file()) / 2))
      << "damage";
  for (const char* parameters : {"?mode=read", "", ""}) {
    EXPECT_THAT(open_url(url + parameters), FailsWith(Errc::corrupt, "recover=true"));
  }
  const std::int64_t kept = last_write(open("?recover=true"));
  EXPECT_THAT(kept, testing::AllOf(testing::Gt(last / 3), testing::Lt(last * 2 / 3)));
  EXPECT_EQ(last_write(open()), kept);
}

TEST_F(FileProcesses, AnIncompleteLastRecordIsNoDamage) {
  const std::int64_t last = crash();
  fs::resize_file(log_file(), fs::file_size(log_file()) - 10);
  EXPECT_THAT(last_write(open()), testing::AnyOf(last - 1, last));
}

TEST_F(FileProcesses, FolderOpensWhereverItsCreationWasKilled) {
  for (int round = 0; round < 24; ++round) {
    fs::remove_all(folder.path());
    Writer writer(url, {});
    const auto entries = [this] {
      std::error_code vanished;
      int count = 0;
      for (fs::recursive_directory_iterator at(folder.path(), vanished), end; at != end;
           at.increment(vanished)) {
        ++count;
      }
      return count;
    };
    while (entries() < 1 + round % 8 && !fs::exists(folder.path() / "HBDAO")) {
      std::this_thread::yield();
    }
    writer.kill();
    const StoreClient client{open_url(url).value(), "other"};
    client.create({"f"}).value();
    client.write("r", {{"f", "q", "1"}});
    EXPECT_EQ(client.values("r"), (Values{{"f:q", "1"}}));
  }
}

TEST_F(FileProcesses, SecondProcessIsLockedOutAndDisturbsNothing) {
  {
    const StoreClient client = open();
    // With fcntl locks, this failed attempt would release the first one's lock.
    EXPECT_THAT(open_url(url), FailsWith(Errc::locked, ""));
    Writer refused(url, {});
    EXPECT_THAT(refused.read_line(), testing::HasSubstr("already open for writing"));
    EXPECT_EQ(WEXITSTATUS(refused.wait()), 1);
    client.create({ring::families.begin(), ring::families.end()}).value();
  }
  Writer writer(url, {});
  ASSERT_EQ(writer.await(10), 10);
  EXPECT_THAT(open_url(url), FailsWith(Errc::locked, folder.path().string()));
  EXPECT_EQ(writer.await(20'000), 20'000);
  writer.kill();
  EXPECT_GE(last_write(open()), 20'000);
}

TEST_F(FileProcesses, StoreInAGlobalClosesAtExit) {
  Writer writer(url, {.last = 99});
  EXPECT_EQ(writer.wait(), 0);
  EXPECT_EQ(last_write(open()), 99);
}

TEST_F(FileProcesses, SnapshotsBesideABusyWriterHaveNoGapAndNeverChange) {
  Writer writer(url, {.padding = 30'000});
  writer.await(0);
  const StoreClient early = open("?mode=read");
  std::int64_t seen = last_write(early);
  const std::int64_t first_seen = seen;
  for (int round = 0; round < 6; ++round) {
    const std::int64_t acknowledged = writer.await(seen + 300);
    seen = last_write(open("?mode=read"));
    EXPECT_GE(seen, acknowledged);
  }
  EXPECT_EQ(last_write(early), first_seen);
}

TEST_F(FileProcesses, WriterDeletesNoFileWhileAReaderIsOpening) {
  const StoreClient client = open();
  const auto write_and_drop = [&client] {
    client.create({"f"}).value();
    client.write("r", {{"f", "q", "1"}});
    client.call(&Store::drop_table, client.table).value();
  };
  const fs::path log = log_file();
  {
    const auto opening = file::Folder::open(folder.path(), file::Access::read).value();
    write_and_drop();
    EXPECT_TRUE(fs::exists(log));
  }
  write_and_drop();
  EXPECT_FALSE(fs::exists(log));
}

TEST(RowLocks, OnlySetsThatShareARowWaitForEachOther) {
  file::RowLocks locks;
  std::atomic<bool> released = false;
  std::vector<std::jthread> rivals;
  const file::RowLocks::Hold held(locks, {5, 1, 3});
  {
    const file::RowLocks::Hold disjoint(locks, {2, 4, 6, 0});
  }
  for (const auto& rows : std::vector<std::vector<std::size_t>>{{3}, {9, 8, 7, 5}, {}}) {
    rivals.emplace_back([&, rows] {
      const file::RowLocks::Hold hold(locks, rows);
      EXPECT_TRUE(released);
    });
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(20));  // Time for a rival to go wrong.
  released = true;
}

}  // namespace
}  // namespace hbdao::test
