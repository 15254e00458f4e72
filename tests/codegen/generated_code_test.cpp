#include "control.dao.hpp"
#include "members.dao.hpp"
#include "scopes.dao.hpp"
#include "wide.dao.hpp"

#include <gtest/gtest.h>

#include <string>
#include <type_traits>
#include <vector>

namespace {

using Paths = std::vector<std::string>;

void collect_paths(const hbdao::model::Member* member, const std::string& prefix, Paths& paths) {
  if (member != nullptr) {
    collect_paths(member->previous, prefix, paths);
    const std::string path = prefix + std::string(member->name);
    paths.push_back(path);
    collect_paths(member->last_child, path + ".", paths);
  }
}

template <class T>
Paths paths_of() {
  Paths paths;
  collect_paths(hbdao::columns<T>.hbdao_member.last_child, "", paths);
  return paths;
}

template <class Entity>
int read_int(const auto& column, const Entity& entity) {
  return *static_cast<const int*>(column.hbdao_member.access->read(&entity));
}

template <class E>
std::string text_of(E value) {
  return std::string(std::string_view(hbdao::Codec<E>::encode(value)));
}

static_assert(std::is_same_v<app::XControlDao, hbdao::Dao<app::XControl>>);
static_assert(std::is_same_v<shop::sales::OrderItemDao, hbdao::Dao<shop::sales::Order::Item>>);
static_assert(std::is_same_v<vendor::PartDao, hbdao::Dao<vendor::Part>>);
static_assert(std::is_same_v<PixelDao::Key, int>);

TEST(GeneratedCode, ListsMembersInOrderThroughNestedStructs) {
  EXPECT_EQ(paths_of<app::XControl>(),
            (Paths{"id", "status", "address", "address.city", "address.zip"}));
  EXPECT_EQ(paths_of<倉庫::Kästchen>(), (Paths{"番号", "größe"}));
}

TEST(GeneratedCode, ReachesMembersWhateverTheyAreCalled) {
  constexpr auto& c = hbdao::columns<app::Names>;
  const app::Names names{.c = 1, .Columns = 2, .inner = {.inner = {.inner = 3}}};
  EXPECT_EQ(read_int(c.c, names), 1);
  EXPECT_EQ(read_int(c.Columns, names), 2);
  EXPECT_EQ(read_int(c.inner.inner.inner, names), 3);
}

TEST(GeneratedCode, WritesTheFirstNameOfAValueAndReadsAll) {
  EXPECT_EQ(text_of(app::Status::accepted), "approved");
  EXPECT_EQ(hbdao::Codec<app::Status>::decode("accepted"), app::Status::approved);
}

TEST(GeneratedCode, NamesEnumsBehindOptionalsAndTemplates) {
  EXPECT_EQ(text_of(app::low), "low");
  EXPECT_EQ(text_of(app::Ticket{7}), "7");
}

TEST(GeneratedCode, MapsThreeHundredMembers) {
  EXPECT_EQ(paths_of<Wide>().size(), 300U);
  EXPECT_EQ(read_int(hbdao::columns<Wide>.m299, Wide{}), 299);
}

}  // namespace
