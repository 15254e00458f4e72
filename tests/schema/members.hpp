#pragma once

#include "builds.dao.hpp"
#include "fixture.hpp"

#include <optional>
#include <string>
#include <tuple>
#include <vector>

/// Rows that the first build writes, and how later builds must read them.
namespace hbdao::test {

inline constexpr int rows = 100;

inline First member(int id) {
  return {id, id % 2 == 0 ? std::optional("n" + std::to_string(id)) : std::nullopt, -id, "Oslo"};
}

inline void fill(const Database& db, int count = rows) {
  db.ensure<First>().value();
  std::vector<First> members;
  members.reserve(count);
  for (int id = 0; id < count; ++id) {
    members.push_back(member(id));
  }
  FirstDao{db}.load(members).value();
}

/// `T` is `Renamed` or `Settled`.
template <class T>
void expect_members(const Database& db, int count = rows) {
  const auto found = Dao<T>{db}.query().order_by(desc(columns<T>.score)).all().value();
  ASSERT_THAT(found, testing::SizeIs(count));
  for (int id = 0; id < count; ++id) {
    EXPECT_EQ(std::tie(found[id].number, found[id].alias, found[id].score),
              std::tuple(id, member(id).nick, -id));
  }
  EXPECT_EQ(Dao<T>{db}.where(columns<T>.alias.is_null()).count().value(), count / 2U);
  EXPECT_TRUE(Dao<T>{db}.check().value().clean());
}

inline void expect_copies(const Database& db, int count = rows) {
  const auto found = RekeyedDao{db}.query().using_index("by_points").all().value();
  ASSERT_THAT(found, testing::SizeIs(count));
  for (const Rekeyed& copy : found) {
    EXPECT_EQ(std::tie(copy.city, copy.nick, copy.points),
              std::tuple(std::string("Oslo"), member(copy.id).nick, -copy.id));
  }
}

}  // namespace hbdao::test
