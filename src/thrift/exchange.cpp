#include "thrift/exchange.hpp"

#include <algorithm>
#include <chrono>
#include <iterator>

#include "thrift/THBaseService.h"

namespace hbdao::thrift {
namespace {

template <class T>
std::vector<T> gather(const Batch& batch, std::vector<T> Exchange::* list) {
  std::vector<T> all = std::move(*batch.front().*list);
  for (const auto& exchange : std::span(batch).subspan(1)) {
    std::ranges::move(*exchange.*list, std::back_inserter(all));
  }
  return all;
}

}  // namespace

Outcome<void> send_batch(Connection& connection, const Batch& batch, Instant deadline) {
  const Exchange& first = *batch.front();
  const auto gets = gather(batch, &Exchange::gets);
  const auto puts = gather(batch, &Exchange::puts);
  const auto deletes = gather(batch, &Exchange::deletes);
  const auto reply = std::make_shared<std::vector<idl::TResult>>();
  std::vector<idl::TDelete> not_deleted;
  const auto request = [&](Service& service) {
    if (first.request) {
      first.request(service);
    } else if (!gets.empty()) {
      service.getMultiple(*reply, first.table, gets);
    } else if (!puts.empty()) {
      service.putMultiple(first.table, puts);
    } else {
      service.deleteMultiple(not_deleted, first.table, deletes);
    }
  };
  const std::size_t rows = first.request ? first.rows : gets.size() + puts.size() + deletes.size();
  const Instant start = std::chrono::steady_clock::now();
  if (auto performed = connection.perform(request, first.table, rows, deadline); !performed) {
    return performed;
  }
  if (reply->size() != gets.size() || !not_deleted.empty()) {
    return malformed_reply("its results do not match the request");
  }
  const Duration took = std::chrono::steady_clock::now() - start;
  std::span<const idl::TResult> results = *reply;
  for (const auto& exchange : batch) {
    exchange->took = took;
    if (!gets.empty()) {
      exchange->reply = reply;
      exchange->results = results.first(exchange->rows);
      results = results.subspan(exchange->rows);
    }
  }
  return {};
}

}  // namespace hbdao::thrift
