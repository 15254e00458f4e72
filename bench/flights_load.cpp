// flights_load CSV URL: prints the seconds that `load` takes for flights that are already in
// memory.
#include "flight.dao.hpp"
#include "flight_file.hpp"

#include <hbdao/open.hpp>

#include <chrono>
#include <iostream>
#include <stdexcept>
#include <vector>

int main(int argc, char** argv) try {
  if (argc != 3) {
    throw std::invalid_argument("expected CSV URL; run this with ./dev bench --cli");
  }
  std::vector<Flight> flights;
  for (const Flight& flight : FlightFile(argv[1])) {
    flights.push_back(flight);
    flights.back().id.clear();  // `import` draws the ids too.
  }
  const auto start = std::chrono::steady_clock::now();
  const hbdao::Database db = hbdao::open(argv[2]).value();
  FlightDao(db).load(flights).value();
  db.close();
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
} catch (const std::exception& error) {
  std::cerr << "flights_load: " << error.what() << '\n';
  return 1;
}
