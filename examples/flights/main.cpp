// Loads a CSV of flights, then prints their count and the newest pages.
#include "flight.dao.hpp"
#include "flight_file.hpp"

#include <hbdao/open.hpp>

#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr auto c = hbdao::columns<Flight>;

/// `load` replaces rows. Loading a file again is harmless, and finishes an interrupted run, but
/// another file with flights of the same days would give them the ids of the stored ones.
void refuse_to_replace_other_flights(const FlightDao& flights, const std::string& csv) {
  FlightFile file(csv);
  for (auto next = file.begin(); next != FlightFile::end();) {
    std::vector<Flight> batch;
    std::vector<std::string> ids;
    for (; next != FlightFile::end() && batch.size() < 5'000; ++next) {
      ids.push_back(batch.emplace_back(*next).id);
    }
    const auto stored = flights.get_all(ids);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (stored[i].value().value_or(batch[i]) != batch[i]) {
        throw std::runtime_error(csv + " would replace the different flight stored as " + ids[i] +
                                 "; load it elsewhere, such as under ?prefix=NEW_ in the URL");
      }
    }
  }
}

void print(const Flight& flight) {
  std::cout << "  " << flight.id << "  " << flight.carrier << flight.flight << ' ' << flight.origin
            << '-' << flight.dest << ", ";
  if (flight.dep_delay) {
    std::cout << "delay " << *flight.dep_delay << " min\n";
  } else {
    std::cout << "did not depart\n";
  }
}

void print_newest(const FlightDao& flights) {
  const auto newest = flights.query().order_by(desc(c.id)).using_index("newest");
  std::string token;
  for (int number = 1; number <= 2 && (number == 1 || !token.empty()); ++number) {
    const auto page = newest.page(5, token).value();
    std::cout << "Page " << number << ", newest first\n";
    for (const Flight& flight : page.rows) {
      print(flight);
    }
    token = page.next;
  }
}

void run(const std::string& csv, const std::string& url) {
  FlightFile file(csv);
  const hbdao::Database db = hbdao::open(url).value();
  db.ensure<Flight>().value();
  const FlightDao flights{db};

  if (!flights.query().page(1).value().rows.empty()) {
    refuse_to_replace_other_flights(flights, csv);
  }
  flights.load(file).value();

  std::cout << flights.query().count().value() << " flights\n";
  print_newest(flights);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3 || argv[1][0] == '-') {
    std::cerr << "usage: flights CSV [URL]\n"
                 "CSV has the columns of nycflights13. URL is memory:// unless you give one.\n";
    return 2;
  }
  try {
    run(argv[1], argc == 3 ? argv[2] : "memory://");
  } catch (const std::exception& error) {
    std::cerr << "flights: " << error.what() << '\n';
    return 1;
  }
}
