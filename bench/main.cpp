// hbdao_bench URL PREFIX ROWS: hbdao's contestant. run.py describes the commands on standard input.
#include "forms.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <future>
#include <iostream>
#include <iterator>
#include <stdexcept>
#include <utility>

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

void run(const bench::Form& form, Seconds length) {
  std::vector<std::unique_ptr<bench::Caller>> callers(form.callers);
  std::ranges::generate(callers, form.new_caller);

  const std::clock_t cpu_start = std::clock();
  const auto start = Clock::now();
  std::vector<std::future<std::size_t>> totals;
  totals.reserve(callers.size());
  for (const auto& caller : callers) {
    totals.push_back(std::async(std::launch::async, [&] {
      std::size_t rows = 0;
      do {
        rows += caller->call();
      } while (Clock::now() - start < length && !caller->finished());
      return rows;
    }));
  }
  std::size_t rows = 0;
  for (auto& total : totals) {
    rows += total.get();
  }
  const Seconds elapsed = Clock::now() - start;
  const double cpu = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;

  for (const auto& caller : callers) {
    caller->check();
  }
  std::cout << rows << ' ' << elapsed.count() << ' ' << cpu;
}

void serve(const std::string& url, const std::string& prefix, std::size_t rows) {
  std::string filled;
  const bench::Setup setup{url, prefix, rows,
                           [&](const std::string& table) { filled += " " + table; }};
  auto forms = bench::record_forms(setup);
  std::ranges::move(bench::order_forms(setup), std::back_inserter(forms));
  std::ranges::move(bench::shape_forms(setup), std::back_inserter(forms));
  for (const bench::Form& form : forms) {
    std::cout << form.name << ' ';
  }
  std::cout << std::endl;

  std::string name;
  for (double seconds = 0; std::cin >> name >> seconds;) {
    const auto form = std::ranges::find(forms, name, &bench::Form::name);
    if (form == forms.end()) {
      throw std::invalid_argument("no form " + name);
    }
    run(*form, Seconds(seconds));
    std::cout << std::exchange(filled, {}) << std::endl;
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 4) {
      throw std::invalid_argument("expected URL PREFIX ROWS; run this with ./dev bench");
    }
    serve(argv[1], argv[2], std::stoul(argv[3]));
  } catch (const std::exception& error) {
    std::cerr << "hbdao_bench: " << error.what() << '\n';
    return 1;
  }
}
