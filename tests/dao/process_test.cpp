#include "dao/fixture.hpp"

#include <csignal>
#include <cstdio>
#include <deque>
#include <random>

#include "entities.dao.hpp"

namespace hbdao::test {
namespace {

/// A `dao_worker` that waits to be started.
class Worker {
 public:
  Worker(const std::string& url, const std::string& job)
      : output_(popen(("exec '" HBDAO_DAO_WORKER "' '" + url + "' " + job).c_str(), "r")),
        pid_(std::stoi(read_line())) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    send(SIGKILL);
    pclose(output_);
  }

  [[nodiscard]] pid_t pid() const { return pid_; }
  void send(int signal) const { kill(pid_, signal); }

  /// Empty once the worker has ended.
  std::string read_line() {
    std::array<char, 100> buffer{};
    const char* read = std::fgets(buffer.data(), buffer.size(), output_);
    const std::string line = read != nullptr ? read : "";
    return line.substr(0, line.find('\n'));
  }

 private:
  std::FILE* output_;
  pid_t pid_;
};

TEST(Processes, FourAddingAtOnceOnHbaseGetDistinctKeys) {
  const std::string url = hbase_url() + "?prefix=" + unique_prefix();
  const Database db = open(url).value();
  db.ensure<XControl>().value();
  const XControlDao controls{db};
  std::map<std::string, int> owners;
  const auto add_at_once = [&] {
    std::deque<Worker> workers;
    for (int i = 0; i < 4; ++i) {
      workers.emplace_back(url, "add 250");
    }
    for (const Worker& worker : workers) {
      worker.send(SIGUSR1);
    }
    for (Worker& worker : workers) {
      for (std::string id; !(id = worker.read_line()).empty();) {
        EXPECT_TRUE(owners.emplace(id, worker.pid()).second) << id << " was drawn twice";
      }
    }
  };
  add_at_once();
  ASSERT_EQ(owners.size(), 1'000U);
  EXPECT_EQ(owners.rbegin()->first, "X201401111000");

  // The next four find no serial table, and free keys below the last.
  const Strings early{"X201401110001", "X201401110002", "X201401110003", "X201401110004"};
  values(controls.erase_all(early));
  Mailbox home;
  Call call(home, std::chrono::minutes(1));
  const std::string serials = url.substr(url.rfind('=') + 1) + "HBDAO_SERIAL";
  home.run(open_store(hbase_url()).value()->drop_table(call, serials)).value();
  add_at_once();
  ASSERT_EQ(owners.size(), 2'000U);
  EXPECT_EQ(owners.rbegin()->first, "X201401112000");

  std::erase_if(owners, [&](const auto& owner) { return owner.first <= early.back(); });
  std::map<std::string, int> stored;
  for (const XControl& control : controls.query().using_index("newest").all().value()) {
    stored[control.id] = control.priority;
  }
  EXPECT_EQ(stored, owners);
}

/// The worker's last word on each id.
using Journal = std::map<std::string, std::string>;

void expect_journal_is_kept(const XControlDao& controls, Journal& journal) {
  Journal stored;
  const auto all = controls.query().order_by(desc(columns<XControl>.id)).all().value();
  for (const XControl& control : all) {
    const bool added = control == XControl{.id = control.id, .end_area = "north"};
    EXPECT_TRUE(added || control == (XControl{control.id, "changed"})) << "torn: " << control.id;
    stored[control.id] = added ? "added" : "changed";
  }
  EXPECT_EQ(controls.query().using_index("newest").all().value(), all);
  for (auto& [id, word] : journal) {
    const std::string found = stored.contains(id) ? stored[id] : "erased";
    EXPECT_TRUE(found == word || word == "erasing" || (word == "changing" && found != "erased"))
        << id << " was " << word << ", but is " << found;
    word = found;
    stored.erase(id);
  }
  EXPECT_LE(stored.size(), 1U) << "more than one add was under way";
  journal.merge(stored);
}

TEST(Processes, SigkillOnAFolderLosesNoAcknowledgedWrite) {
  const TempFolder folder;
  const std::string url = "file://" + folder.path().string();
  constexpr unsigned seed = 5;
  std::mt19937 random(seed);
  Journal journal;
  for (int round = 0; round < 12 && !HasFailure(); ++round) {
    SCOPED_TRACE("seed " + std::to_string(seed) + ", round " + std::to_string(round));
    {
      // Its output overfills a pipe, so it cannot end before it is killed.
      Worker worker(url, "churn 5000");
      worker.send(SIGUSR1);
      auto lines_to_kill = static_cast<int>(1 + random() % 300);
      for (std::string line; !(line = worker.read_line()).empty();) {
        const std::string word = line.substr(0, line.find(' '));
        const std::string id = line.substr(word.size() + 1);
        EXPECT_EQ(journal.contains(id), word != "added") << line;
        journal[id] = word;
        if (--lines_to_kill == 0) {
          worker.send(SIGKILL);
        }
      }
      ASSERT_LE(lines_to_kill, 0);
    }
    expect_journal_is_kept(XControlDao{open(url + "?mode=read").value()}, journal);
  }
}

}  // namespace
}  // namespace hbdao::test
