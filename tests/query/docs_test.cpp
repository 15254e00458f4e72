#include "manual.dao.hpp"
#include "tables.hpp"

#include <gmock/gmock.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace manual {
namespace {

using namespace std::chrono_literals;
using hbdao::test::Backend;
using testing::ElementsAre;

class Manual : public testing::Test {
 protected:
  /// Orders 1 to 50 of ann, and of bob, each of 100 cents times its number.
  OrderDao fill() {
    auto orders = tables_.create<Order>();
    for (int number = 1; number <= 50; ++number) {
      const std::chrono::sys_seconds placed{number * 1h};
      orders.put({"ann", number, 100 * number, std::nullopt, placed}).value();
      orders.put({"bob", number, 100 * number, "SPRING", placed + 1s}).value();
    }
    return orders;
  }

  hbdao::test::Tables tables_{Backend::memory};
};

TEST_F(Manual, FirstQuery) {
  const OrderDao orders = fill();

  constexpr auto c = hbdao::columns<Order>;
  const auto large = orders.where(c.customer == "ann" && c.cents > 900);
  const std::vector<Order> newest = large.order_by(desc(c.number)).limit(3).all().value();
  const std::size_t how_many = large.count().value();

  ASSERT_EQ(newest.size(), 3U);
  EXPECT_EQ(newest[2].number, 48);
  EXPECT_EQ(how_many, 41U);
}

TEST_F(Manual, FirstGivesOneRowInAnyOrderOrNone) {
  const OrderDao orders = fill();
  constexpr auto c = hbdao::columns<Order>;
  const auto bobs = orders.where(c.customer == "bob");

  EXPECT_EQ(bobs.first().value().value().number, 50);
  EXPECT_EQ(bobs.order_by(c.cents).limit(5).select<int>(c.cents).first_async().get().value(), 100);
  EXPECT_FALSE(bobs.where(c.cents < 0).first().value());
  EXPECT_FALSE(bobs.limit(0).first().value());
  using Coupon = std::optional<std::string>;
  const auto coupons = orders.where(c.customer == "ann").select<Coupon>(c.coupon);
  EXPECT_EQ(coupons.first().value().value(), std::nullopt);
}

TEST_F(Manual, SearchFormAndSelection) {
  const OrderDao orders = fill();
  constexpr auto c = hbdao::columns<Order>;
  const struct {
    std::optional<std::string> coupon = "spr";
    std::optional<int> min_cents = 4'900;
  } form;

  hbdao::Condition<Order> wanted;  // Matches everything.
  if (form.coupon) {
    wanted &= c.coupon.icontains(*form.coupon);
  }
  if (form.min_cents) {
    wanted &= c.cents >= *form.min_cents;
  }

  struct Total {
    std::string customer;
    int cents;
  };
  int sum = 0;
  for (const auto& row : orders.where(wanted).select<Total>(c.customer, c.cents).rows()) {
    sum += row.value().cents;  // Throws if the query failed.
  }

  EXPECT_EQ(sum, 4'900 + 5'000);
}

TEST_F(Manual, Pages) {
  const OrderDao orders = fill();
  constexpr auto c = hbdao::columns<Order>;

  const auto latest = orders.query().order_by(desc(c.placed));
  const auto first = latest.page(20).value();
  const auto second = latest.page(20, first.next).value();
  const auto first_again = latest.page(20, second.previous).value();

  EXPECT_EQ(second.rows.at(0).number, 40);
  EXPECT_EQ(first_again.rows.at(0).number, 50);

  hbdao::PageCache cache;  // Keep it between requests.
  const auto third = latest.page_number(3, 20, cache, hbdao::Total::count).value();
  const auto fourth = latest.page_number(4, 20, cache).value();  // Reads one page.

  EXPECT_EQ(third.total, 100U);
  EXPECT_EQ(fourth.rows.at(0).number, 20);
}

TEST_F(Manual, KeysOfTheThreeDesigns) {
  tables_.create<Trace>().put({"abc", 123'456}).value();
  tables_.create<Line>().put({123, 1, 0}).value();
  tables_.create<PhoneCall>()
      .put({"13800138000", std::chrono::sys_seconds{1'389'441'600s}})
      .value();
  std::vector<std::string> keys;
  keys.reserve(tables_.created.size());
  for (const std::string& table : tables_.created) {
    keys.push_back(hbdao::escape(tables_.raw().dump(table).begin()->first));
  }
  EXPECT_THAT(keys, ElementsAre(R"(\x90\x01P\x98<\xD2O\xB0abc\x00\x00\x00\x00\x00\x01\xE2@)",
                                "123_1_00000", R"(00083100831\x00-9999999998610558399)"));
}

}  // namespace
}  // namespace manual
