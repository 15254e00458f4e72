#include <hbdao/cli.hpp>
#include <hbdao/engine/schema/names.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "cli/failure.hpp"
#include "cli/spill_map.hpp"
#include "cli/where.hpp"
#include "entities.dao.hpp"

namespace hbdao::command_line {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string spelled(const model::Predicate::Ptr& node) {
  if (!node) {
    return "";
  }
  return "(" + std::to_string(static_cast<int>(node->op)) + " " + engine::path_of(node->member) +
         escape(node->operands.packed()) + spelled(node->left) + spelled(node->right) + ")";
}

template <class T>
model::Predicate::Ptr parsed(std::string_view text) {
  static const ErasedEntity erased = erase_entity<T>();
  static const Entity entity(erased, {});
  return parse_where(entity, text);
}

#define EXPECT_SAME_TREE(T, ...) \
  EXPECT_EQ(spelled(parsed<T>(#__VA_ARGS__)), spelled((__VA_ARGS__).tree()))

TEST(Where, BuildsTheTreeThatTheSameTextBuildsInCpp) {
  constexpr auto c = columns<Contact>;
  EXPECT_SAME_TREE(Contact, c.visits > 9 || (c.name == "a\"b\n" && !c.note.is_null()));
  EXPECT_SAME_TREE(Contact, c.visits != -3 && 5 <= c.visits && 9 > c.visits);
  EXPECT_SAME_TREE(Contact, c.visits < 5000000000 || c.visits.any_bits(0x11));
  EXPECT_SAME_TREE(Contact, c.phone.in({"007", "+1"}) && c.balance.between(0.5, 1e3));
  EXPECT_SAME_TREE(Contact, c.tier == Tier::gold_plus && c.active == true);
  EXPECT_SAME_TREE(Contact, c.note != std::nullopt && !(c.name.starts_with("x")));
  EXPECT_SAME_TREE(Contact, c.name.contains("a") || c.name.icontains("b") || c.name.matches("\\d"));
}

TEST(Where, ReadsNestedMembersAndEachKindOfValue) {
  constexpr auto c = columns<Thing>;
  EXPECT_SAME_TREE(Thing, c.to.city == "Oslo" || c.to.is_null() || c.to.zip.in({1, 2}));
  EXPECT_SAME_TREE(Thing, c.grade >= 'B' && c.views > 3 && c.flags.all_bits(6));
  EXPECT_EQ(spelled(parsed<Thing>("wait < PT2M and price = 5c")),
            spelled((c.wait < 2min && c.price == Cents{5}).tree()));
  constexpr auto d = columns<Contact>;
  EXPECT_EQ(spelled(parsed<Contact>("born < 2013-01-31 or seen >= '2013-02-01'")),
            spelled((d.born < 2013y / 1 / 31 || d.seen >= 2013y / 2 / 1).tree()));
}

TEST(Where, AndBindsTighterThanOr) {
  EXPECT_EQ(spelled(parsed<Contact>("visits == 1 || visits == 2 && active == true")),
            spelled(parsed<Contact>("visits == 1 || (visits == 2 && active == true)")));
}

TEST(Where, NamesTheColumnAndTheCauseOfAMistake) {
  for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "column 1, at the end: expected a member's name"},
           {"vists > 1", "has no member \"vists\"; it has phone, name"},
           {"visits > ten", "column 10, at \"ten\": for visits, expected a whole number"},
           {"visits > 1.5", "expected a whole number"},
           {"visits > 1 & active == true", "column 12"},
           {"(visits > 1", "expected )"},
           {"name == \"a", "never closed"},
           {"name == phone", "two members cannot be compared"},
           {"visits.contains(\"1\")", "does not suit visits"},
           {"visits.between(1)", "between takes 2 values"},
           {"tier == silver", "one of basic, gold_plus"},
           {"born == 01/02/2013", "the day or the month could be first"},
       }) {
    EXPECT_THAT([text = text] { parsed<Contact>(text); },
                ThrowsMessage<Failure>(HasSubstr(message)));
  }
}

TEST(Where, RefusesWhatIsPastItsLimits) {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '(') + "visits > 1" + std::string(depth, ')');
  };
  EXPECT_NE(parsed<Contact>(nested(max_where_nesting)), nullptr);
  for (const std::string& text : {nested(max_where_nesting + 1), std::string(1'000'000, '!')}) {
    EXPECT_THAT([&] { parsed<Contact>(text); }, ThrowsMessage<Failure>(HasSubstr("nest 60 deep")));
  }
  std::string chain = "visits == 0";
  for (std::size_t i = 0; i < model::max_condition_tests; ++i) {
    chain += " || visits == 1";
  }
  EXPECT_THAT([&] { parsed<Contact>(chain); }, ThrowsMessage<Failure>(HasSubstr("2,000 tests")));
}

TEST(SpillMap, KeepsEveryEntryOnceItHasMovedToDisk) {
  constexpr std::uint64_t count = 5'000;
  SpillMap map(10'000);
  for (std::uint64_t i = 1; i <= count; ++i) {
    ASSERT_EQ(map.set(SpillMap::key_of(std::to_string(i)), i), 0U);
  }
  for (std::uint64_t i = 1; i <= count; ++i) {
    ASSERT_EQ(map.set(SpillMap::key_of(std::to_string(i)), 7), i);
  }
  EXPECT_EQ(map.find(SpillMap::key_of("1")), 7U);
  EXPECT_EQ(map.find(SpillMap::key_of("absent")), 0U);
}

}  // namespace
}  // namespace hbdao::command_line
