// churn URL write SEED | verify | repair: for tests that kill writers.

#include <hbdao/open.hpp>

#include <iostream>
#include <thread>

#include "writes/churn.hpp"

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto db = hbdao::open(words.at(0)).value();
  const AccountDao accounts{db};
  if (words.at(1) == "write") {
    const auto write = [&accounts](unsigned long seed) {
      std::mt19937 random(seed);
      for (;;) {
        churn::write_once(accounts, random, 20, true);
      }
    };
    accounts.exists("row0").value();
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (unsigned long i = 0; i < 4; ++i) {
      threads.emplace_back(write, std::stoul(words.at(2)) * 4 + i);
    }
    std::cout << "writing" << std::endl;
    return 0;
  }
  db.ensure<Account>().value();
  if (words[1] == "repair") {
    accounts.repair().value();
  }
  const auto rows = churn::verify(accounts);
  const auto report = accounts.check().value();
  std::cout << "rows=" << rows.size() << " clean=" << report.clean()
            << " pending=" << report.pending << " leftovers=" << report.leftovers << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
