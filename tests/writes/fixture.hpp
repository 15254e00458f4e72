#pragma once

#include <hbdao/store/faulty_store.hpp>

#include <gmock/gmock.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "account.dao.hpp"
#include "entities.dao.hpp"
#include "support/results.hpp"
#include "support/test_database.hpp"

namespace hbdao::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

inline constexpr auto c = columns<Account>;

template <class Query>
auto ids_of(const Query& query) {
  const auto rows = query.all().value();
  std::vector<decltype(rows[0].id)> ids;
  ids.reserve(rows.size());
  for (const auto& row : rows) {
    ids.push_back(row.id);
  }
  return ids;
}

/// Accounts on each store. Creating tables is slow, so tests share them and leave them empty.
class Accounts : public testing::TestWithParam<Backend> {
 protected:
  static TestDatabase& shared(Backend backend) {
    static std::map<Backend, TestDatabase> databases;
    const auto [entry, added] = databases.try_emplace(backend, backend);
    if (added) {
      entry->second.open().ensure<Account, Seat>().value();
    }
    return entry->second;
  }

  void TearDown() override {
    faults_->follow({});
    accounts_.query().erase().value();
    accounts_.repair().value();
  }

  [[nodiscard]] Account stored(const std::string& id) const {
    return accounts_.get(id).value().value();
  }

  TestDatabase& raw_ = shared(GetParam());
  std::shared_ptr<FaultyStore> faults_ = std::make_shared<FaultyStore>(raw_.store());
  Database db_ = raw_.open({}, faults_);
  AccountDao accounts_{db_};
};

}  // namespace hbdao::test
