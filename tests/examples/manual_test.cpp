// The snippets of docs/testing-your-code.md, docs/errors.md and docs/java-client.md.

#include <hbdao/open.hpp>
#include <hbdao/store/faulty_store.hpp>

#include <gmock/gmock.h>

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "bank.dao.hpp"

namespace {

using namespace std::chrono;

constexpr auto c = hbdao::columns<Account>;

bool withdraw(const AccountDao& accounts, const std::string& id, int cents) {
  const auto pay = [cents](Account& account) { account.cents -= cents; };
  return accounts.update_if(id, c.cents >= cents, pay).value().has_value();
}

AccountDao accounts_in(const hbdao::Database& db) {
  db.ensure<Account>().value();
  return AccountDao{db};
}

TEST(Withdraw, NeverOverdraws) {
  const AccountDao accounts = accounts_in(hbdao::open("memory://").value());
  const std::string id = accounts.add({.cents = 100}).value().id;
  EXPECT_TRUE(withdraw(accounts, id, 60));
  EXPECT_FALSE(withdraw(accounts, id, 60));
}

TEST(Accounts, HaveKnownIdsUnderAFixedClock) {
  const auto new_year = [] { return sys_days(2024y / January / 1); };
  const AccountDao accounts = accounts_in(hbdao::open("memory://", {.clock = new_year}).value());
  EXPECT_EQ(accounts.add({}).value().id, "A202401010001");
}

TEST(Accounts, AreFoundByOwnerWithoutReadingOthers) {
  std::size_t fetched = 0;
  const auto note = [&fetched](const hbdao::CallEvent& event) { fetched = event.rows_scanned; };
  const AccountDao accounts = accounts_in(hbdao::open("memory://", {.on_event = note}).value());
  accounts.load({{.owner = "ann"}, {.owner = "bob"}, {.owner = "cho"}}).value();
  accounts.where(c.owner == "bob").all().value();
  EXPECT_EQ(fetched, 2U);  // One index entry and its row.
}

TEST(Withdraw, PaysOnceThoughAReplyIsLost) {
  const auto store = std::make_shared<hbdao::FaultyStore>(hbdao::open_store("memory://").value());
  const AccountDao accounts = accounts_in(hbdao::open(store).value());
  const std::string id = accounts.add({.cents = 100}).value().id;

  using Kind = hbdao::Fault::Kind;
  store->follow([](const hbdao::Request& request) {
    return hbdao::Fault{request.writes() ? Kind::drop_reply : Kind::none};
  });
  EXPECT_TRUE(withdraw(accounts, id, 30));
  EXPECT_EQ(accounts.get(id).value()->cents, 70);
  EXPECT_EQ(accounts.increment(id, c.visits).error().code(), hbdao::Errc::outcome_unknown);
}

TEST(Errors, NameTheTableAndTheRemedy) {
  const AccountDao accounts{hbdao::open("memory://").value()};
  EXPECT_EQ(accounts.add({}).error().message(),
            "table does not exist: table=T_ACCOUNT\n"
            "hint: check the prefix and namespace, or call db.ensure<Account>() to create it");
}

TEST(FromJava, UpdateIfStandsForCheckAndMutate) {
  const AccountDao accounts = accounts_in(hbdao::open("memory://").value());
  const std::string id = accounts.add({.owner = "ann", .cents = 1'000}).value().id;
  accounts.add({.owner = "bob", .cents = 95}).value();

  const std::vector<Account> rich = accounts.where(c.cents > 900).all().value();
  accounts.update_if(id, c.owner == "ann", [](Account& a) { a.owner = "cho"; }).value();

  EXPECT_EQ(rich.size(), 1U);
  EXPECT_EQ(accounts.where(c.owner == "cho").count().value(), 1U);
}

}  // namespace
