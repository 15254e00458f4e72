#include "contract/contract.hpp"

namespace hbdao::test {
namespace {

using testing::IsEmpty;

Guard at_least(std::string_view qualifier, std::string value) {
  return {"a", qualifier, std::move(value), Guard::Test::at_least};
}

TEST_P(StoreContract, AtLeastPassesOnAPresentCellThatIsBytewiseNoSmaller) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.write(key, {{"a", "x", "mm"}, {"a", "high", "\x80"}, {"a", "empty", ""}});
  std::int64_t passed = 0;
  for (const auto& [guard, passes] :
       std::vector<std::pair<Guard, bool>>{{at_least("x", "l"), true},
                                           {at_least("x", "m"), true},
                                           {at_least("x", "mm"), true},
                                           {at_least("x", "mm0"), false},
                                           {at_least("x", "n"), false},
                                           {at_least("x", "\x80"), false},
                                           {at_least("high", "\x7F"), true},
                                           {at_least("empty", {'\0'}), false},
                                           {at_least("missing", {'\0'}), false}}) {
    SCOPED_TRACE(std::string(guard.qualifier) + " >= " + escape(guard.value));
    EXPECT_EQ(client.run(key, guarded(guard, {{"b", "last", guard.value}})).applied, passes);
    EXPECT_EQ(client.values(key)["b:last"] == guard.value, passes);
    EXPECT_EQ(client.run(key, Increment{"b", "n", 1, guard}).applied, passes);
    passed += passes ? 1 : 0;
  }
  EXPECT_EQ(client.values(key)["b:n"], counter(passed));
}

TEST_P(StoreContract, GuardIsRefusedWithoutABoundOrAKnownFamilyOrPastTheSizeLimit) {
  const auto client = scratch_table();
  const auto key = own_key();
  const auto expect_refused = [&](const Guard& guard, Errc code, const char* text) {
    EXPECT_THAT(client.attempt(key, guarded(guard, {{"a", "x", "1"}})), FailsWith(code, text));
    EXPECT_THAT(client.attempt(key, Increment{"a", "n", 1, guard}), FailsWith(code, text));
  };
  expect_refused(at_least("x", ""), Errc::invalid_argument, "needs a value");
  expect_refused({"nope", "x", ""}, Errc::family_missing, "nope");
  expect_refused({"", "x", ""}, Errc::family_missing, "");
  expect_refused({"a", "x", std::string(max_cell_bytes, 'v')}, Errc::invalid_argument, "large");
  EXPECT_THAT(client.values(key), IsEmpty());
}

Guard with(Guard guard, std::vector<Guard> also) {
  guard.also = std::move(also);
  return guard;
}

TEST_P(StoreContract, FurtherTestsMustAllPassUnlessTheTraitsSayOtherwise) {
  const auto client = scratch_table();
  const auto key = own_key();
  const bool untested = traits().single_column_guards;
  int attempt = 0;
  const auto passes = [&](const Guard& guard) {
    const std::string mark = std::to_string(++attempt);
    const bool applied =
        client.run(key, guarded(guard, {{"ab", "mark", mark}, removal("ab", "gone", 1)})).applied;
    EXPECT_EQ(client.values(key)["ab:mark"] == mark, applied);
    return applied;
  };
  const Guard absent{"a", "missing", ""};
  EXPECT_EQ(passes(with(absent, {{"b", "missing", ""}})), untested);

  client.write(key, {{"a", "w", "old", 1}});
  client.write(key, {{"a", "w", "0"}, {"a", "x", "1"}, {"b", "x", "2"}, {"b", "empty", ""}});
  const Guard own{"a", "x", "1"};
  const Guard other{"b", "x", "2"};
  EXPECT_TRUE(passes(with(own, {other, {"a", "w", "0"}, {"b", "empty", ""}, absent})));
  EXPECT_TRUE(passes(with(absent, {other})));
  EXPECT_FALSE(passes(with({"a", "x", "2"}, {other})));
  EXPECT_FALSE(passes(with({"a", "x", ""}, {other})));
  for (const Guard& wrong : {Guard{"b", "x", "1"}, Guard{"b", "x", ""}, Guard{"a", "w", "old"},
                             Guard{"b", "missing", "2"}, Guard{"b", "empty", "2"}}) {
    EXPECT_EQ(passes(with(own, {other, wrong})), untested) << wrong.qualifier << wrong.value;
  }
  for (const Guard& bad :
       {with(at_least("x", "1"), {other}), with(own, {at_least("x", "1")}),
        with(own, {with(own, {other})}), with(own, std::vector(max_further_tests + 1, other))}) {
    EXPECT_THAT(client.attempt(key, guarded(bad, {{"a", "x", "3"}})),
                FailsWith(Errc::invalid_argument, "guard"));
  }
}

TEST_P(StoreContract, PutUnderFurtherTestsIsNotHiddenByTheGuardsOwnCell) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.write(key, {{"a", "first", "1"}});
  client.write(key, {{"b", "x", "1", client.timestamp(key, "a", "first") + hour}});
  client.run(key, guarded(with({"b", "x", "1"}, {{"a", "first", "1"}}), {{"b", "x", "2"}}));
  EXPECT_EQ(client.values(key)["b:x"], "2");
}

TEST_P(StoreContract, GuardedIncrementStoresNothingUnlessItsGuardPasses) {
  const auto client = scratch_table();
  const auto key = own_key();
  const Increment if_marked{"b", "n", 5, Guard{"a", "x", "1"}};
  EXPECT_FALSE(client.run(key, if_marked).applied);
  EXPECT_THAT(client.values(key), IsEmpty());
  client.write(key, {{"a", "x", "1"}});
  for (const std::int64_t total : {5, 10}) {
    const RowOp op = client.run(key, if_marked);
    EXPECT_TRUE(op.applied);
    EXPECT_EQ(op.total, total);
  }
  EXPECT_EQ(client.run(key, Increment{"b", "n", 0, if_marked.guard}).total, 10);
  EXPECT_FALSE(client.run(key, Increment{"a", "x", 1, Guard{"a", "x", "2"}}).applied);
  EXPECT_THAT(client.attempt(key, Increment{"a", "x", 1, if_marked.guard}),
              FailsWith(Errc::bad_cell, ""));
  EXPECT_EQ(client.values(key), (Values{{"a:x", "1"}, {"b:n", counter(10)}}));
}

TEST_P(StoreContract, GuardedAndPlainIncrementsOfOneBatchKeepTheirOwnTotals) {
  const auto client = scratch_table();
  Keys keys;
  std::vector<RowOp> ops;
  keys.reserve(60);
  for (std::int64_t i = 0; i < 60; ++i) {
    Increment increment{"a", "n", i};
    if (i % 4 < 2) {
      increment.guard = Guard{"a", "x", i % 4 == 0 ? "wrong" : ""};
    }
    keys.push_back(own_key(std::string(1, "ahq"[i % 3])) + std::to_string(i));
    ops.push_back({client.table, keys.back(), std::move(increment)});
  }
  client.execute_or_throw(ops);
  for (std::size_t i = 0; i < ops.size(); ++i) {
    EXPECT_EQ(ops[i].applied, i % 4 != 0) << i;
    EXPECT_TRUE(!ops[i].applied || std::cmp_equal(ops[i].total, i)) << i;
  }
}

TEST_P(StoreContract, GuardAndIncrementAreOneStepUnlessTheTraitsSayOtherwise) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.write(key, {{"a", "n", counter(200)}});
  in_threads(8, [&](int /*thread*/) {
    while (client.run(key, Increment{"a", "n", -1, at_least("n", counter(100))}).applied) {
    }
  });
  // Under a loose guard, each other thread may have passed it too.
  const std::int64_t lowest = traits().loose_increment_guards ? 99 - 7 : 99;
  EXPECT_THAT(client.values(key).at("a:n"),
              testing::AllOf(testing::Ge(counter(lowest)), testing::Le(counter(99))));
}

}  // namespace
}  // namespace hbdao::test
