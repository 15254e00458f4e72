#pragma once

#include <hbdao/core/call.hpp>
#include <hbdao/store/row_op.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "rpc/frame.hpp"
#include "rpc/region_cache.hpp"

// What a caller hands to a channel. From then until `done` fires, only the channel touches it.
namespace hbdao::rpc {

struct Job {
  explicit Job(Call& call) : deadline(call.deadline()), done(call.home()) {}

  Instant deadline;
  Signal done;
};

/// One request and its reply.
struct RequestJob : Job {
  RequestJob(Call& call, std::string_view name, const Message& message)
      : Job(call), method(name), request(message) {}

  std::string_view method;
  const Message& request;
  Outcome<Reply> outcome;
};

/// Row operations share Multis only within a lane, so that none waits for a slower kind.
enum class Lane {
  reads,
  batched_writes,  ///< The server logs a region's plain puts and deletes in one step.
  serial_writes,   ///< It runs and logs guarded, mixed and incrementing writes one by one.
  alone,           ///< One to a Multi, to find which one of a batch was at fault.
};

struct RowsJob;

/// A row operation on its way, and the answer to its latest attempt.
struct Ticket {
  RowOp* op = nullptr;
  Lane lane = Lane::reads;
  std::size_t cell_bytes = 0;   ///< What it adds to a request's cell block.
  std::size_t query_bytes = 0;  ///< About what its guard or named columns add to the message.
  RegionPtr region{};
  RowsJob* job = nullptr;
  std::uint64_t nonce = 0;  ///< Lets this one server recognize an increment that comes again.

  std::optional<Failure> failure{};
  bool applied = false;
  std::int64_t total = 0;  ///< Of a guarded increment, which comes without `cells`.
  std::size_t cell_count = 0;
  std::string_view cells{};
  std::shared_ptr<const void> storage{};  ///< Owns `cells`.

  std::optional<Error> earlier{};  ///< Why the attempt before failed.
};

/// Operations of one lane for one server. There is one at least.
struct RowsJob : Job {
  RowsJob(Call& call, std::span<Ticket> all)
      : Job(call), more_may_follow(call.home().is_shared()), tickets(all), unanswered(all.size()) {}

  bool more_may_follow;
  std::span<Ticket> tickets;
  std::size_t sent = 0;
  std::size_t unanswered;
};

}  // namespace hbdao::rpc
