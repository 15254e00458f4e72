#pragma once

#include "setup.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <ctime>
#include <functional>
#include <future>
#include <iostream>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

// The timing side of every C++ contestant. harness/process.py describes the dialogue.
namespace bench {

using Clock = std::chrono::steady_clock;

/// Belongs to one caller, so that counting takes no lock.
struct Meter {
  std::size_t rows = 0;
  std::vector<Clock::duration> latencies;

  /// Counts a call that has just ended, and gives the time.
  Clock::time_point count(std::size_t moved, Clock::time_point started) {
    const auto now = Clock::now();
    rows += moved;
    latencies.push_back(now - started);
    return now;
  }

  void add(const Meter& other) {
    rows += other.rows;
    latencies.insert(latencies.end(), other.latencies.begin(), other.latencies.end());
  }
};

/// What one thread does.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Makes at least one call. Throws if what it read is wrong.
  virtual Meter run(Clock::time_point deadline) = 0;

  /// Reads the last write back, once the clock has stopped.
  virtual void check() const {}
};

/// Makes one blocking call over and over.
class Caller : public Runner {
 public:
  /// Returns the number of rows moved.
  virtual std::size_t call() = 0;

  /// For work that cannot be repeated: ends the run early.
  [[nodiscard]] virtual bool finished() const { return false; }

  Meter run(Clock::time_point deadline) final {
    Meter meter;
    auto now = Clock::now();
    do {
      now = meter.count(call(), now);
    } while (now < deadline && !finished());
    return meter;
  }
};

/// One way to do a line's work, named `line/way`.
struct Form {
  std::string name;
  std::size_t threads;
  std::function<std::unique_ptr<Runner>()> new_runner;
};

template <class Kind, class Data, class... Arguments>
Form form(std::string name, std::size_t threads, const std::shared_ptr<Data>& data,
          Arguments... arguments) {
  return {std::move(name), threads, [=] { return std::make_unique<Kind>(*data, arguments...); }};
}

inline void require(bool condition, const char* complaint) {
  if (!condition) {
    throw std::runtime_error(complaint);
  }
}

inline Setup parse_setup(std::span<char* const> words) {
  require(words.size() >= 5, "expected URL PREFIX ROWS REGIONS ROW_BYTES; use ./dev bench");
  return {words[0], words[1], std::stoul(words[2]), std::stoul(words[3]), std::stoul(words[4])};
}

inline void time_runners(std::span<const std::unique_ptr<Runner>> runners, double seconds) {
  using Seconds = std::chrono::duration<double>;
  const std::clock_t cpu_start = std::clock();
  const auto start = Clock::now();
  const auto deadline = start + std::chrono::duration_cast<Clock::duration>(Seconds(seconds));
  std::vector<std::future<Meter>> meters;
  meters.reserve(runners.size());
  for (const auto& runner : runners) {
    meters.push_back(std::async(std::launch::async, &Runner::run, runner.get(), deadline));
  }
  std::ranges::for_each(meters, &std::future<Meter>::wait);
  const Seconds elapsed = Clock::now() - start;
  const double cpu = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;

  Meter all;
  for (auto& meter : meters) {
    all.add(meter.get());
  }
  const auto p99 = all.latencies.begin() + std::ssize(all.latencies) * 99 / 100;
  std::ranges::nth_element(all.latencies, p99);
  std::cout << all.rows << ' ' << elapsed.count() << ' ' << cpu << ' ' << Seconds(*p99).count()
            << std::endl;
}

inline void serve(Setup setup, const std::function<std::vector<Form>(const Setup&)>& make_forms) {
  std::string filled;
  setup.on_filled = [&filled](const std::string& table) { filled += " " + table; };
  const std::vector<Form> forms = make_forms(setup);
  for (const Form& form : forms) {
    std::cout << form.name << ' ';
  }
  std::cout << std::endl;

  for (std::string name; std::cin >> name;) {
    const auto form = std::ranges::find(forms, name, &Form::name);
    require(form != forms.end(), "there is no such form");
    std::vector<std::unique_ptr<Runner>> runners(form->threads);
    std::ranges::generate(runners, form->new_runner);
    std::cout << "ready" << std::exchange(filled, {}) << std::endl;

    double seconds = 0;
    if (!(std::cin >> seconds)) {
      return;
    }
    time_runners(runners, seconds);
    std::ranges::for_each(runners, &Runner::check);
    runners.clear();
    std::cout << "checked" << std::endl;
  }
}

}  // namespace bench
