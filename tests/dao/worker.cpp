// Usage: dao_worker URL add|churn COUNT
// Prints its process id, waits for SIGUSR1, and then prints a line for each acknowledged write.

#include <hbdao/open.hpp>

#include <unistd.h>

#include <csignal>
#include <deque>
#include <iostream>

#include "entities.dao.hpp"

namespace {

void wait_for_start() {
  sigset_t start;
  sigemptyset(&start);
  sigaddset(&start, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &start, nullptr);
  std::cout << getpid() << std::endl;
  int received = 0;
  sigwait(&start, &received);
}

/// Each round adds a control, and may change it and erase the oldest. A change or an
/// erase is announced first, since a kill may come between the write and its line.
void churn(const XControlDao& controls, int rounds) {
  std::deque<std::string> own;
  for (int round = 0; round < rounds; ++round) {
    own.push_back(controls.add({.end_area = "north"}).value().id);
    std::cout << "added " << own.back() << std::endl;
    if (round % 3 != 0) {
      std::cout << "changing " << own.back() << std::endl;
      controls.update(own.back(), [](XControl& x) { x = {x.id, "changed"}; }).value();
      std::cout << "changed " << own.back() << std::endl;
    }
    if (round % 2 != 0) {
      std::cout << "erasing " << own.front() << std::endl;
      controls.erase(own.front()).value();
      std::cout << "erased " << own.front() << std::endl;
      own.pop_front();
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  wait_for_start();
  const auto clock = [] { return std::chrono::sys_days{std::chrono::year{2014} / 1 / 11}; };
  const auto db = hbdao::open(arguments.at(1), {.clock = clock}).value();
  db.ensure<XControl>().value();
  const XControlDao controls{db};
  const int count = std::stoi(arguments.at(3));
  if (arguments.at(2) == "churn") {
    churn(controls, count);
    return 0;
  }
  for (int i = 0; i < count; ++i) {
    std::cout << controls.add({.priority = getpid()}).value().id << std::endl;
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
