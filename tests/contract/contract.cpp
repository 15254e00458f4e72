#include "contract/contract.hpp"

#include <hbdao/embedded/memory_store.hpp>
#include <hbdao/open.hpp>
#include <hbdao/store/store_wrapper.hpp>

#include "support/environment.hpp"

#include <latch>
#include <thread>

namespace hbdao::test {
namespace {

/// One store, with the tables that tests made in it.
struct Subject {
  TempFolder folder;
  std::shared_ptr<Store> store;
  std::map<std::string, std::string> shared_tables;
  Keys tables;
};

/// A framed, compact gateway cannot create a table with splits, so another one does that.
class FramedGateway : public StoreWrapper {
 public:
  FramedGateway()
      : StoreWrapper(
            open_store(hbase_tool("gateway start contract --hsha --compact --large-frames"))
                .value()) {}
  FramedGateway(const FramedGateway&) = delete;
  FramedGateway& operator=(const FramedGateway&) = delete;
  ~FramedGateway() override { hbase_tool("gateway stop contract"); }

  Task<Result<void>> create_table(Call& call, const TableSpec& table) override {
    return table.splits.empty() ? StoreWrapper::create_table(call, table)
                                : unframed_->create_table(call, table);
  }

 private:
  std::shared_ptr<Store> unframed_ = open_store(thrift_url()).value();
};

std::shared_ptr<Store> open_subject(std::string_view name, const TempFolder& folder) {
  if (name == "memory") {
    return std::make_shared<MemoryStore>();
  }
  if (name == "memory_like_hbase") {
    return std::make_shared<MemoryStore>(MemoryStore::Settings{.stamping = Stamping::like_hbase});
  }
  if (name == "thrift") {
    return open_store(thrift_url()).value();
  }
  if (name == "thrift_framed") {
    return std::make_shared<FramedGateway>();
  }
  return open_store(name == "file" ? "file://" + folder.path().string() : hbase_url()).value();
}

class Subjects : public testing::Environment {
 public:
  Subject& get(const std::string& name) {
    Subject& subject = by_name_[name];
    if (!subject.store) {
      subject.store = open_subject(name, subject.folder);
    }
    return subject;
  }

  void TearDown() override {
    for (const auto& [name, subject] : by_name_) {
      for (const std::string& table : subject.tables) {
        const auto dropped = StoreClient{subject.store, table}.call(&Store::drop_table, table);
        EXPECT_THAT(dropped.error().code(), testing::AnyOf(Errc::none, Errc::table_missing))
            << dropped.error().message();
      }
    }
    by_name_.clear();
  }

 private:
  std::map<std::string, Subject> by_name_;
};

auto* const subjects = dynamic_cast<Subjects*>(testing::AddGlobalTestEnvironment(new Subjects));

}  // namespace

StoreClient StoreContract::unused_table(std::string_view name_space) {
  Subject& subject = subjects->get(GetParam());
  const std::string qualifier = name_space.empty() ? "" : std::string(name_space) + ":";
  return {subject.store, subject.tables.emplace_back(qualifier + unique_prefix() + "CONTRACT")};
}

StoreClient StoreContract::shared_table(const std::string& label,
                                        const std::function<void(const StoreClient&)>& make) {
  Subject& subject = subjects->get(GetParam());
  std::string& table = subject.shared_tables[label];
  if (table.empty()) {
    const StoreClient client = unused_table();
    make(client);
    table = client.table;
  }
  return {subject.store, table};
}

StoreClient StoreContract::scratch_table() {
  return shared_table("scratch", [](const StoreClient& client) {
    client.create({"a", "ab", "b"}, {"g", "p"}).value();
  });
}

std::string StoreContract::own_key(std::string_view first) {
  return std::string(first) + "/" + testing::UnitTest::GetInstance()->current_test_info()->name();
}

StoreTraits StoreContract::traits() { return subjects->get(GetParam()).store->traits(); }

void StoreContract::expect_count(const StoreClient& client, const Selection& selection,
                                 std::size_t rows) {
  if (client.can_count()) {
    EXPECT_EQ(client.count(selection).value(), rows);
  } else {
    EXPECT_THAT(client.count(selection), FailsWith(Errc::unsupported, client.table));
  }
}

void StoreContract::outlast_deletes() {
  if (traits().coarse_timestamps) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void StoreContract::in_threads(int count, const std::function<void(int)>& work) {
  std::latch ready(count);
  std::vector<std::jthread> threads;
  threads.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      ready.arrive_and_wait();
      try {
        work(i);
      } catch (const std::exception& failure) {
        ADD_FAILURE() << failure.what();
      }
    });
  }
}

TEST_P(StoreContract, TraitsTellTheTruth) {
  const std::string_view name = GetParam();
  const bool gateway = name.starts_with("thrift");
  EXPECT_EQ(traits().remote, name == "hbase" || gateway);
  EXPECT_EQ(traits().coarse_timestamps, traits().remote || name == "memory_like_hbase");
  EXPECT_EQ(traits().loose_increment_guards, gateway);
  EXPECT_EQ(traits().single_column_guards, gateway);
}

INSTANTIATE_TEST_SUITE_P(, StoreContract,
                         testing::Values("memory", "memory_like_hbase", "file", "hbase", "thrift",
                                         "thrift_framed"),
                         [](const auto& test) { return test.param; });

}  // namespace hbdao::test
