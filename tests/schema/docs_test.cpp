#include <hbdao/open.hpp>

#include <gtest/gtest.h>

#include <chrono>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "docs_entities.dao.hpp"

namespace manual {
namespace {

using namespace std::chrono_literals;

class SchemaManual : public testing::Test {
 protected:
  const hbdao::Database db = hbdao::open("memory://").value();
};

TEST_F(SchemaManual, Fields) {
  db.ensure<Basket>().value();
  const BasketDao baskets{db};
  constexpr auto c = hbdao::columns<Basket>;
  baskets.put({.id = "b1", .lines = {{"tea", 2}}, .total = hbdao::Decimal("7.90")}).value();

  baskets.put_entry("b1", c.tags, "gift", "yes").value();
  const std::optional<std::string> gift = baskets.get_entry("b1", c.tags, "gift").value();
  const bool was_there = baskets.erase_entry("b1", c.tags, "gift").value();
  EXPECT_EQ(gift, "yes");
  EXPECT_TRUE(was_there);

  baskets.update("b1", [](Basket& b) { b.total = *b.total.latest() + 2; }).value();
  const Basket basket = baskets.get("b1").value().value();
  for (const auto& [time, value] : basket.total.history()) {  // oldest first
    std::cout << time.time_since_epoch().count() << ' ' << value << '\n';
  }
  EXPECT_EQ(basket.total.history().size(), 2U);
  EXPECT_EQ(basket.total.latest()->text(), "9.90");
}

TEST_F(SchemaManual, ThePast) {
  db.ensure<Rate>().value();
  const RateDao rates{db};
  rates.put({"EUR", 1.1}).value();

  const auto an_hour_ago = std::chrono::system_clock::now() - 1h;
  const std::optional<Rate> then = rates.as_of(an_hour_ago).get("EUR").value();
  const std::vector<Rate> changed = rates.changed_between(an_hour_ago).query().all().value();
  EXPECT_FALSE(then);
  EXPECT_EQ(changed.size(), 1U);
}

TEST_F(SchemaManual, ExistingTables) {
  db.apply<Chore>().value();
  const ChoreDao chores{db};
  constexpr auto c = hbdao::columns<Chore>;
  chores.insert({"mail", 17}).value();

  const auto start = [](Chore& chore) { chore.state = State::running; };
  const bool mine =
      chores.update_if({"mail", 17}, c.state == State::waiting, start).value().has_value();
  EXPECT_TRUE(mine);
}

TEST_F(SchemaManual, Changes) {
  const hbdao::SchemaPlan plan = db.plan<Click>().value();
  std::cout << plan.text();
  db.apply<Click>(hbdao::consent_to(plan)).value();  // once a person has read it
  EXPECT_TRUE(db.plan<Click>().value().steps.empty());

  db.ensure<v1::Guest>().value();
  v1::GuestDao{db}.put({"a@x", "A", 2}).value();
  v2::GuestDao{db}.migrate({.rows_per_second = 5'000}).value();

  const auto convert = [](const v2::Guest& old) { return v3::Guest{old.email, old.full_name}; };
  db.migrate<v2::Guest, v3::Guest>(convert).value();
  EXPECT_EQ(v3::GuestDao{db}.get("a@x").value()->full_name, "A");
}

}  // namespace
}  // namespace manual
