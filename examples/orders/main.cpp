// A shop's orders, found by the customer's phone number or by their stage.

#include <hbdao/open.hpp>

#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "order.dao.hpp"

namespace {

constexpr auto usage = R"(usage: orders [URL] [COMMAND]    Without a command, it gives a tour.
  place PHONE NUMBER CENTS ADDRESS
  ship PHONE NUMBER
  list PHONE     A customer's orders, newest first
  queue          The next five to ship
  count CENTS    How many are worth at least that)";

constexpr auto c = hbdao::columns<Order>;

std::int64_t parse(const std::string& word) { return hbdao::from_text<std::int64_t>(word).value(); }

void ship(const OrderDao& orders, const OrderDao::Key& key) {
  const auto send = [](Order& order) { order.stage = Stage::shipped; };
  const std::optional<Order> sent = orders.update_if(key, c.stage == Stage::paid, send).value();
  if (!sent) {
    throw std::runtime_error("no such order is waiting");
  }
  std::cout << sent->number << " goes to " << sent->address << '\n';
}

void list(const OrderDao& orders, const std::string& phone) {
  struct Summary {
    std::int64_t number;
    Stage stage;
    std::int64_t cents;
  };
  const auto own = orders.where(c.phone == phone);
  for (const auto& order : own.select<Summary>(c.number, c.stage, c.cents).all().value()) {
    std::cout << order.number << ' ' << hbdao::to_text(order.stage) << ' ' << order.cents << '\n';
  }
  std::cout << "total " << own.sum(c.cents).value() << '\n';
}

void queue(const OrderDao& orders) {
  const auto waiting = orders.where(c.stage == Stage::paid).order_by(c.number);
  for (const Order& order : waiting.limit(5).all().value()) {
    std::cout << order.number << ' ' << order.phone << ' ' << order.address << '\n';
  }
}

void count(const OrderDao& orders, std::int64_t cents) {
  const std::size_t found = orders.where(c.cents >= cents).count().value();
  std::cout << found << " orders\n";
}

/// With the coprocessor, the regions do the counting and no row travels.
void report_count(const hbdao::CallEvent& event) {
  if (event.operation == "count") {
    std::cout << "fetched " << event.rows_scanned << " rows to count\n";
  }
}

void run(const OrderDao& orders, const std::vector<std::string>& w) {
  if (w[0] == "place" && w.size() == 5) {
    orders.insert({w[1], parse(w[2]), Stage::paid, parse(w[3]), w[4]}).value();
  } else if (w[0] == "ship" && w.size() == 3) {
    ship(orders, {w[1], parse(w[2])});
  } else if (w[0] == "list" && w.size() == 2) {
    list(orders, w[1]);
  } else if (w[0] == "queue" && w.size() == 1) {
    queue(orders);
  } else if (w[0] == "count" && w.size() == 2) {
    count(orders, parse(w[1]));
  } else {
    throw std::invalid_argument(usage);
  }
}

void tour(const OrderDao& orders) {
  std::vector<Order> samples;
  for (std::int64_t number = 1; number <= 150; ++number) {
    samples.push_back({.phone = std::to_string(202'555'0100 + number % 50),
                       .number = number,
                       .cents = 100 * number,
                       .address = std::to_string(number % 50 + 1) + " Mill Lane"});
  }
  orders.load(samples).value();

  ship(orders, {"2025550102", 2});
  std::cout << "Orders of 2025550102\n";
  list(orders, "2025550102");
  std::cout << "Next to ship\n";
  queue(orders);
  std::cout << "Worth 9000 or more\n";
  count(orders, 9000);
}

}  // namespace

int main(int argc, char** argv) try {
  const bool has_url = argc > 1 && std::string_view(argv[1]).find("://") != std::string::npos;
  const std::vector<std::string> words(argv + (has_url ? 2 : 1), argv + argc);
  if (!words.empty() && words[0] == "--help") {
    std::cout << usage << '\n';
    return 0;
  }
  const auto db =
      hbdao::open(has_url ? argv[1] : "file://orders-data", {.on_event = report_count}).value();
  db.ensure<Order>().value();
  const OrderDao orders{db};
  words.empty() ? tour(orders) : run(orders, words);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
