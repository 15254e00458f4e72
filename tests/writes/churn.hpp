#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <random>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "account.dao.hpp"

/// Random writes to a few accounts, and what must hold however they interleave or end.
namespace churn {

inline constexpr auto c = hbdao::columns<Account>;

inline void require(bool holds, const std::string& what) {
  if (!holds) {
    throw std::runtime_error(what);
  }
}

/// What one acknowledged call added to a row.
struct Effect {
  std::string id;
  int rows = 0;
  int deposits = 0;
  int logins = 0;
};

/// Every write keeps `city` a function of `balance`, so that a torn row shows.
inline std::string city_for(int balance) { return "city" + std::to_string(balance % 3); }

inline Effect write_once(const AccountDao& accounts, std::mt19937& random, unsigned rows,
                         bool may_erase) {
  const std::string id = "row" + std::to_string(random() % rows);
  const std::optional<std::string> email =
      random() % 4 == 0 ? std::nullopt : std::optional("mail" + std::to_string(random() % rows));
  const auto deposit = [&, moves = random() % 2 == 0](Account& account) {
    account.city = city_for(++account.balance);
    account.email = moves ? email : account.email;
  };
  const auto succeeded = [](const auto& result) {
    using enum hbdao::Errc;
    const auto code = result ? none : result.error().code();
    require(code == none || code == not_found || code == already_exists || code == duplicate_value,
            result.error().message());
    return result ? 1 : 0;
  };
  switch (random() % (may_erase ? 6 : 5)) {
    case 0:
    case 1:
      return {.id = id, .rows = succeeded(accounts.insert({id, city_for(0), email}))};
    case 2:
      return {.id = id, .logins = succeeded(accounts.increment(id, c.logins))};
    case 5:
      return {.id = id, .rows = accounts.erase(id).value() ? -1 : 0};
    default:
      return {.id = id, .deposits = succeeded(accounts.update(id, deposit))};
  }
}

/// With no writer running: compares queries through the index and the claims with the table.
inline std::map<std::string, Account> verify(const AccountDao& accounts) {
  std::map<std::string, Account> rows;
  std::multiset<std::pair<std::string, std::string>> by_city;
  std::map<std::string, std::string> by_email;
  for (const Account& row : accounts.query().all().value()) {
    require(row.city == city_for(row.balance), "torn row " + row.id);
    require(!row.email || by_email.emplace(*row.email, row.id).second, "shared email in " + row.id);
    by_city.emplace(row.city, row.id);
    rows[row.id] = row;
  }
  const auto listed = accounts.query().using_index("by_city").all().value();
  require(std::ranges::equal(listed, by_city, {},
                             [](const Account& a) { return std::pair(a.city, a.id); }),
          "the index does not give each row once");
  std::map<std::string, std::string> claimed;
  for (const Account& row : accounts.where(c.email >= "").using_index("email").all().value()) {
    claimed.emplace(*row.email, row.id);
  }
  require(claimed == by_email, "the claims do not give each holder");
  return rows;
}

}  // namespace churn
