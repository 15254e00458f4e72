#include "dao/fixture.hpp"

#include <cmath>

#include "cell_entities.dao.hpp"

namespace hbdao::test {
namespace {

using namespace std::chrono;
using namespace std::string_literals;
using namespace shop;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view key_of_1 = "00000000001";

class Members : public SharedDatabaseTest {
 protected:
  void SetUp() override {
    use<Scalars, Customer, Offer, vendor::v2::Part>({"T_SCALARS", "Clients.v-2", "T_OFFER"});
  }

  ScalarsDao scalars{db};
  CustomerDao customers{db};
  OfferDao offers{db};
};
HBDAO_ON_EVERY_STORE(Members);

TEST_P(Members, EachIsOneCellOfText) {
  const Scalars full{1,
                     "航班\0\xFF"s,
                     '\0',
                     false,
                     -128,
                     UINT64_MAX,
                     0.1F,
                     -0.0,
                     Color::verdant,
                     Rights{6},
                     Slope::down,
                     sys_days{2014y / 1 / 11} + 250ms,
                     local_days{2014y / 1 / 11} + 1s,
                     2014y / 1 / 11,
                     "",
                     0};
  scalars.put(full).value();
  const Cells expected{{"baseinfo:TEXT", "航班\0\xFF"s},
                       {"baseinfo:LETTER", "\0"s},
                       {"baseinfo:FLAG", "false"},
                       {"baseinfo:TINY", "-128"},
                       {"baseinfo:HUGE", "18446744073709551615"},
                       {"baseinfo:RATIO", "0.1"},
                       {"baseinfo:AMOUNT", "-0"},
                       {"baseinfo:COLOR", "green"},
                       {"baseinfo:RIGHTS", "6"},
                       {"baseinfo:SLOPE", "down"},
                       {"baseinfo:AT", "2014-01-11T00:00:00.250Z"},
                       {"baseinfo:WALL", "2014-01-11T00:00:01"},
                       {"baseinfo:DAY", "2014-01-11"},
                       {"baseinfo:REMARK", ""},
                       {"baseinfo:COUNT", "0"}};
  EXPECT_EQ(without_marker(raw.read("T_SCALARS", key_of_1)), expected);
  EXPECT_EQ(scalars.get(1).value(), full);
  EXPECT_THAT(scalars.query().all().value(), ElementsAre(full));
}

TEST_P(Members, UpdateSeesNanAndTheSignOfZero) {
  scalars.put({.id = 1, .ratio = NAN, .amount = 0.0}).value();
  scalars.update(1, [](Scalars& s) { s.amount = -0.0; }).value();
  const Scalars read = scalars.get(1).value().value();
  EXPECT_TRUE(std::isnan(read.ratio));
  EXPECT_TRUE(std::signbit(read.amount));
}

TEST_P(Members, MissingCellGivesTheDefaultAndNotThePreviousRows) {
  scalars.put({.id = 0, .text = "set", .huge = 1, .remark = "set", .count = 1}).value();
  raw.write("T_SCALARS", key_of_1, {{"baseinfo:TINY", "3"}});
  const Scalars expected{.id = 1, .tiny = 3};
  EXPECT_EQ(scalars.get(1).value(), expected);
  EXPECT_EQ(scalars.query().all().value().at(1), expected);
}

TEST_P(Members, EmptyCellIsEmptyTextAndOtherwiseMissing) {
  scalars.put({.id = 1, .flag = false, .remark = "set", .count = 1}).value();
  Cells emptied = without_marker(raw.read("T_SCALARS", key_of_1));
  for (auto& [column, value] : emptied) {
    value.clear();
  }
  raw.write("T_SCALARS", key_of_1, emptied);
  EXPECT_EQ(scalars.get(1).value(), (Scalars{.id = 1, .text = "", .remark = ""}));
}

TEST_P(Members, NullHasNoCell) {
  scalars.put({.id = 1, .remark = ""}).value();
  scalars.update(1, [](Scalars& s) { s.remark.reset(); }).value();
  EXPECT_FALSE(raw.read("T_SCALARS", key_of_1).contains("baseinfo:REMARK"));
  EXPECT_EQ(scalars.get(1).value(), Scalars{.id = 1});
}

TEST_P(Members, BadCellIsNamedButNotShown) {
  raw.write("T_SCALARS", key_of_1, {{"baseinfo:COUNT", "secret"}});
  for (const Error& error : {scalars.get(1).error(), scalars.query().all().error(),
                             scalars.update(1, [](Scalars& /*unread*/) {}).error()}) {
    EXPECT_EQ(error.code(), Errc::bad_cell);
    EXPECT_EQ(error.context("table"), raw.prefix() + "T_SCALARS");
    EXPECT_EQ(error.context("row"), key_of_1);
    EXPECT_EQ(error.context("column"), "baseinfo:COUNT");
    EXPECT_EQ(error.context("member"), "shop::Scalars::count");
    EXPECT_THAT(error.message(), Not(HasSubstr("secret")));
  }
  EXPECT_EQ(raw.read("T_SCALARS", key_of_1), (Cells{{"baseinfo:COUNT", "secret"}}));
}

TEST_P(Members, RowWithBadCellCanBeReplacedOrErased) {
  const Cells bad{{"baseinfo:COUNT", "?"}, {"baseinfo:TINY", "128"}};
  raw.write("T_SCALARS", key_of_1, bad);
  EXPECT_TRUE(scalars.exists(1).value());
  scalars.put({.id = 1}).value();
  EXPECT_EQ(scalars.get(1).value(), Scalars{.id = 1});
  raw.write("T_SCALARS", key_of_1, bad);
  EXPECT_TRUE(scalars.erase(1).value());
  EXPECT_THAT(raw.dump("T_SCALARS"), IsEmpty());
}

TEST_P(Members, BadRowKeyIsAnErrorUnlessHandled) {
  scalars.put({.id = 1}).value();
  raw.write("T_SCALARS", "one", {{"baseinfo:TINY", "1"}});
  EXPECT_THAT(scalars.query().all(), FailsWith(Errc::bad_cell, "row=one"));
  Strings skipped;
  const auto skip = [&](const Error& error) { skipped.emplace_back(error.context("row")); };
  EXPECT_THAT(ids(scalars.query().on_bad_row(skip).all().value()), ElementsAre(1));
  EXPECT_THAT(skipped, ElementsAre("one"));
}

TEST_P(Members, NamesFollowNestingAndOverrides) {
  const Customer full{"a", {"Rome", 1, Position{1.5, 2}}, Address{"Pisa", 2}, Wishes{}, "hi"};
  customers.put(full).value();
  Cells cells = raw.read("Clients.v-2", "a");
  EXPECT_EQ(cells.erase("main:_"), 1U);
  const Cells expected{{"main:HOME.CITY", "Rome"},      {"main:POST", "1"},
                       {"main:HOME.POSITION", "true"},  {"main:HOME.POSITION.LAT", "1.5"},
                       {"main:HOME.POSITION.LON", "2"}, {"w:JOB", "true"},
                       {"w:JOB.CITY", "Pisa"},          {"w:JOB.ZIP", "2"},
                       {"main:WISHES", "true"},         {"d:memo", "hi"}};
  EXPECT_EQ(cells, expected);
  EXPECT_EQ(customers.get("a").value(), full);
  const auto named = [](const char* name) { return testing::Field(&FamilySpec::name, name); };
  EXPECT_THAT(raw.run(&Store::describe, raw.prefix() + "Clients.v-2").value().families,
              ElementsAre(named("d"), named("main"), named("w")));
}

TEST_P(Members, OptionalStructsGoFromEveryShapeToEveryOther) {
  const std::vector<Customer> shapes{
      {.id = "a"},
      {.id = "a", .work = Address{}, .wishes = Wishes{}},
      {.id = "a", .work = Address{"", 1, Position{}}, .wishes = Wishes{""}},
      {.id = "a", .home = {.position = Position{1, 2}}, .work = Address{.zip = 2}}};
  for (const Customer& from : shapes) {
    for (const Customer& to : shapes) {
      customers.put(from).value();
      EXPECT_EQ(customers.get("a").value(), from);
      customers.update("a", [&](Customer& stored) { stored = to; }).value();
      EXPECT_EQ(customers.get("a").value(), to);
      customers.load({from}).value();
      EXPECT_EQ(customers.get("a").value(), from);
    }
  }
}

TEST_P(Members, AnyCellOfAnOptionalStructEngagesIt) {
  raw.write("Clients.v-2", "a", {{"w:JOB.POSITION.LON", "4"}});
  Customer expected{.id = "a", .work = Address{.position = Position{0, 4}}};
  EXPECT_EQ(customers.get("a").value(), expected);
  EXPECT_EQ(expected.home.city, "Bergen");
  customers.update("a", [](Customer& stored) { stored.work->position.reset(); }).value();
  expected.work->position.reset();
  EXPECT_EQ(customers.get("a").value(), expected);
}

TEST_P(Members, UserCodecsReplaceStructsAndEnums) {
  const Offer offer{"a", {15}, Size::small, {}, Tags{}};
  offers.put(offer).value();
  const Cells expected{{"baseinfo:DISCOUNT", "15%"},
                       {"baseinfo:SIZE", "S"},
                       {"baseinfo:TAGS", ""},
                       {"baseinfo:MORE_TAGS", ""}};
  EXPECT_EQ(without_marker(raw.read("T_OFFER", "a")), expected);
  EXPECT_EQ(offers.get("a").value(), offer);
}

TEST_P(Members, CellThatAUserCodecRefusesIsBadUnlessEmpty) {
  raw.write("T_OFFER", "empty", {{"baseinfo:DISCOUNT", ""}, {"baseinfo:SIZE", ""}});
  raw.write("T_OFFER", "throws", {{"baseinfo:DISCOUNT", "much"}});
  raw.write("T_OFFER", "refuses", {{"baseinfo:SIZE", "small"}});
  EXPECT_EQ(offers.get("empty").value(), Offer{.id = "empty"});
  EXPECT_THAT(offers.get("throws"), FailsWith(Errc::bad_cell, "codec=percent"));
  EXPECT_THAT(offers.get("refuses"), FailsWith(Errc::bad_cell, "baseinfo:SIZE"));
}

TEST_P(Members, ValueThatItsCodecRefusesIsNotWritten) {
  const auto refused = FailsWith(Errc::invalid_argument, "shop::Offer::discount");
  offers.put({.id = "a"}).value();
  EXPECT_THAT(offers.put({"a", {101}}), refused);
  EXPECT_THAT(offers.load({Offer{"a", {101}}}), refused);
  EXPECT_THAT(offers.update("a", [](Offer& offer) { offer.discount.value = 101; }), refused);
  EXPECT_EQ(offers.get("a").value(), Offer{.id = "a"});
  EXPECT_THAT(scalars.put({.day = 2014y / 2 / 30}), FailsWith(Errc::invalid_argument, "DAY"));
}

TEST_P(Members, CodecThatThrowsOnTheDefaultStillStoresOtherValues) {
  db.ensure<Contact>().value();
  const ContactDao contacts{db};
  contacts.put({1, {"a@b"}}).value();
  EXPECT_THROW((void)contacts.put({.id = 1}), std::invalid_argument);
  EXPECT_EQ(contacts.get(1).value()->email.address, "a@b");
}

TEST_P(Members, EntityForMapsAStructFromOutside) {
  const vendor::v2::PartDao parts{db};
  parts.put({"P-1", 40}).value();
  EXPECT_EQ(without_marker(raw.read("T_PART", "P-1")), (Cells{{"baseinfo:GRAMS", "40"}}));
  EXPECT_EQ(parts.get("P-1").value()->weight, 40);
}

}  // namespace
}  // namespace hbdao::test
