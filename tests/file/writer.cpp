// Usage: file_writer URL FIRST LAST BATCH PADDING
// Makes the ring's writes FIRST to LAST, BATCH at a time, and prints each acknowledged number.

#include "file/ring.hpp"

#include <iostream>

namespace hbdao::test {
namespace {

// Closed only as the program exits, as an application's global would be.
StoreClient client;

void write_ring(const Keys& arguments) {
  client = {open_url(arguments.at(1)).value(), "ring"};
  if (auto created = client.create({ring::families.begin(), ring::families.end()});
      created.error().code() != Errc::table_exists) {
    created.value();
  }
  const std::int64_t last = std::stoll(arguments.at(3));
  Keys keys(std::stoul(arguments.at(4)));
  const std::string padding(std::stoul(arguments.at(5)), ' ');
  for (std::int64_t next = std::stoll(arguments.at(2)); next <= last;) {
    std::vector<RowOp> ops;
    for (std::string& key : keys) {
      key = ring::key(next);
      const std::string value = std::to_string(next++) + padding;
      ops.push_back({client.table, key, changing({{"a", "x", value}, {"b", "y", value}})});
    }
    client.execute_or_throw(ops);
    std::cout << next - 1 << std::endl;
  }
}

}  // namespace
}  // namespace hbdao::test

int main(int argc, char** argv) {
  try {
    hbdao::test::write_ring({argv, argv + argc});
  } catch (const std::exception& failure) {
    std::cout << failure.what() << std::endl;
    return 1;
  }
}
