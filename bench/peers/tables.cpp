// The peers' tables are made here, so that all have the same layout and read the same files.

#include "layout.hpp"
#include "peers.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <string>
#include <utility>
#include <vector>

namespace bench {
namespace {

using hbdao::Store;

template <class T, class... Parameters, class... Arguments>
T wait_for(Store& store, hbdao::Task<T> (Store::*method)(hbdao::Call&, Parameters...),
           const Arguments&... arguments) {
  hbdao::Mailbox home;
  hbdao::Call call(home, std::chrono::minutes(2));
  return home.run((store.*method)(call, arguments...));
}

void in_parallel(const auto& names, const auto& work) {
  std::vector<std::future<void>> ends;
  ends.reserve(names.size());
  for (const auto& name : names) {
    ends.push_back(std::async(std::launch::async, work, std::string(name)));
  }
  std::ranges::for_each(ends, &std::future<void>::get);
}

/// `make_row` fills in the cells of a numbered row, and gives its key.
void fill(Store& store, const Setup& setup, const std::string& table, const auto& make_row) {
  for (std::size_t number = 0; number < setup.rows;) {
    const std::size_t count = std::min(setup.batch(2'000), setup.rows - number);
    std::vector<std::string> keys(count);
    std::vector<hbdao::RowOp> ops(count);
    std::vector<hbdao::RowOp*> batch(count);
    for (std::size_t i = 0; i < count; ++i) {
      keys[i] = make_row(number++, ops[i].request.emplace<hbdao::Mutation>());
      ops[i].table = table;
      ops[i].row = keys[i];
      batch[i] = &ops[i];
    }
    wait_for(store, &Store::execute, batch);
    for (const hbdao::RowOp& op : ops) {
      if (op.error) {
        hbdao::Result<void>(*op.error).value();
      }
    }
  }
}

}  // namespace

void create_tables(const Setup& setup, std::span<char* const> names) {
  LayoutStore store(setup);
  in_parallel(names, [&](const std::string& name) {
    const std::string table = setup.prefix + name;
    wait_for(store, &Store::create_table, hbdao::TableSpec{table, {{std::string(family)}}}).value();
    if (name == "READ_RECORD" || name == "PAGE") {
      fill(store, setup, table, [&](std::size_t number, hbdao::Mutation& cells) {
        for (std::size_t column = 0; column < Setup::columns; ++column) {
          cells.put(family, qualifiers[column], setup.text(column, number));
        }
        return name == "PAGE" ? paged_id(number) : Setup::key(number);
      });
    } else if (name == "PAGE_NEWEST") {
      fill(store, setup, table, [](std::size_t number, hbdao::Mutation& cells) {
        cells.put(family, "V", paged_id(number));
        return reversed_id(paged_id(number));
      });
    }
  });
}

void drop_tables(const Setup& setup) {
  require(setup.prefix.starts_with("BENCH_"), "only a benchmark's tables may be dropped");
  LayoutStore store(setup);
  auto tables = wait_for(store, &Store::tables).value();
  std::erase_if(tables, [&](const std::string& table) { return !table.starts_with(setup.prefix); });
  in_parallel(tables, [&](const std::string& table) {
    wait_for(store, &Store::drop_table, table).value();
  });
}

std::vector<Region> regions_of(const Setup& setup, const std::string& table) {
  LayoutStore store(setup);
  std::vector<Region> regions;
  for (auto& load : wait_for(store, &Store::region_loads, setup.prefix + table).value()) {
    regions.push_back({std::move(load.name), std::move(load.start), std::move(load.server)});
  }
  require(!regions.empty(), "a table has no regions");
  return regions;
}

}  // namespace bench
