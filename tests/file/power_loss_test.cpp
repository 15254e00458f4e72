#include "meter.dao.hpp"
#include "support/environment.hpp"

#include <hbdao/open.hpp>

#include <sys/syscall.h>
#include <unistd.h>

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <mutex>

namespace hbdao::test {
namespace {

namespace fs = std::filesystem;

/// How much of each file has reached the disk.
class Disk {
 public:
  static Disk& get() {
    static auto* const disk = new Disk;  // RocksDB's threads may outlive main.
    return *disk;
  }

  void note_sync(int descriptor) {
    const fs::path file = fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor));
    const std::lock_guard lock(mutex_);
    synced_[file] = static_cast<std::uintmax_t>(lseek(descriptor, 0, SEEK_END));
    ++syncs_;
  }

  int syncs() {
    const std::lock_guard lock(mutex_);
    return syncs_;
  }

  /// Copies a folder as a power loss would leave its logs.
  void cut_power(const fs::path& folder, const fs::path& copy) {
    const std::lock_guard lock(mutex_);
    fs::copy(folder, copy, fs::copy_options::recursive);
    for (const auto& entry : fs::directory_iterator(fs::canonical(folder / "rocksdb"))) {
      if (const fs::path& file = entry.path(); file.extension() == ".log") {
        fs::resize_file(copy / "rocksdb" / file.filename(), synced_[file]);
      }
    }
  }

 private:
  std::mutex mutex_;
  std::map<fs::path, std::uintmax_t> synced_;
  int syncs_ = 0;
};

class PowerLoss : public testing::Test {
 protected:
  PowerLoss() { db.ensure<Meter>().value(); }

  /// What the index finds afterwards.
  [[nodiscard]] std::vector<int> surviving_levels() const {
    const TempFolder copy;
    Disk::get().cut_power(folder.path(), copy.path());
    const MeterDao survivors{open("file://" + copy.path().string()).value()};
    return survivors.query().using_index("by_level").select<int>(c.level).all().value();
  }

  static constexpr auto c = columns<Meter>;
  const TempFolder folder;
  const Database db = open("file://" + folder.path().string()).value();
  const MeterDao meters{db};
};

TEST_F(PowerLoss, TakesNoAcknowledgedWrite) {
  meters.insert({1, 10}).value();
  EXPECT_EQ(surviving_levels(), std::vector{10});
  meters.update(1, [](Meter& meter) { meter.level = 11; }).value();
  EXPECT_EQ(surviving_levels(), std::vector{11});
  meters.load(std::vector<Meter>{{2, 20}, {3, 30}}).value();
  EXPECT_EQ(surviving_levels(), (std::vector{11, 20, 30}));
  meters.erase(2).value();
  EXPECT_EQ(surviving_levels(), (std::vector{11, 30}));
}

TEST_F(PowerLoss, IndexEntriesTakeNoSyncOfTheirOwn) {
  meters.insert({1, 10}).value();
  const int before = Disk::get().syncs();
  meters.update(1, [](Meter& meter) { meter.level = 11; }).value();
  EXPECT_EQ(Disk::get().syncs(), before + 1);
}

TEST_F(PowerLoss, ASerialSharesItsRowsSyncAndIsNotGivenAgain) {
  const auto noon = [] { return std::chrono::system_clock::time_point(std::chrono::hours(12)); };
  const TempFolder own;
  const Database dated = open("file://" + own.path().string(), {.clock = noon}).value();
  dated.ensure<Visit>().value();
  const VisitDao visits{dated};
  visits.add({}).value();
  const int before = Disk::get().syncs();
  const Visit last = visits.add({}).value();
  EXPECT_EQ(Disk::get().syncs(), before + 1);
  visits.erase(last.id).value();

  const TempFolder copy;
  Disk::get().cut_power(own.path(), copy.path());
  const VisitDao survivors{open("file://" + copy.path().string(), {.clock = noon}).value()};
  EXPECT_GT(survivors.add({}).value().id, last.id);
}

}  // namespace
}  // namespace hbdao::test

/// RocksDB calls this in place of the C library's.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int fdatasync(int descriptor) {
  hbdao::test::Disk::get().note_sync(descriptor);
  return static_cast<int>(syscall(SYS_fdatasync, descriptor));
}
