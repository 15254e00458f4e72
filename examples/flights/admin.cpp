// The flights' admin tool. Try: flights-admin --url file://data import Flight flights.csv --null NA
#include <hbdao/cli.hpp>

#include "flight.dao.hpp"

int main(int argc, char** argv) { return hbdao::cli<Flight>(argc, argv); }
