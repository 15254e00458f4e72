// bench_peers bare|thrift2|sqlite SETUP   a contestant; SETUP is URL PREFIX ROWS REGIONS ROW_BYTES
// bench_peers create SETUP NAME...        makes tables for the peers
// bench_peers drop SETUP                  drops the tables that have the prefix
// bench_peers delay MICROSECONDS PORT...  a network in which these ports are further away
#include "peers.hpp"

#include <exception>
#include <iostream>
#include <map>
#include <string>

int main(int argc, char** argv) try {
  using namespace bench;
  require(argc > 2, "too few arguments; use ./dev bench");
  const std::string command = argv[1];
  const std::span<char* const> words(argv + 2, argv + argc);
  if (command == "delay") {
    std::vector<std::uint16_t> ports;
    for (const char* port : words.subspan(1)) {
      ports.push_back(static_cast<std::uint16_t>(std::stoul(port)));
    }
    delay_ports(std::chrono::microseconds(std::stol(words[0])), ports);
    return 0;
  }
  const Setup setup = parse_setup(words);
  if (command == "create") {
    create_tables(setup, words.subspan(5));
  } else if (command == "drop") {
    drop_tables(setup);
  } else {
    const std::map<std::string, decltype(&bare_forms)> contestants{
        {"bare", bare_forms}, {"thrift2", thrift2_forms}, {"sqlite", sqlite_forms}};
    require(contestants.contains(command), "there is no such command");
    serve(setup, contestants.at(command));
  }
} catch (const std::exception& error) {
  std::cerr << "bench_peers: " << error.what() << '\n';
  return 1;
}
