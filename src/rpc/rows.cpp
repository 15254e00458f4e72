#include "rpc/rows.hpp"

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <utility>

#include "rpc/cell_block.hpp"
#include "rpc/multi.hpp"
#include "wire/remote_store.hpp"
#include "wire/retry.hpp"

namespace hbdao::rpc {
namespace {

using Tickets = std::span<Ticket>;

/// Moves the server's answer into the operation. False if it does not fit the request.
bool deliver(Ticket& ticket) {
  RowOp& op = *ticket.op;
  if (std::holds_alternative<Mutation>(op.request) || guard_of(op) != nullptr) {
    op.applied = ticket.applied;
    op.total = ticket.total;
    return true;
  }
  Row row{.key = {}, .cells = {}, .storage = std::move(ticket.storage)};
  if (!take_row(ticket.cells, ticket.cell_count, row) ||
      (!row.cells.empty() && row.key != op.row)) {
    return false;
  }
  if (std::holds_alternative<Get>(op.request)) {
    op.found = std::move(row);
    return true;
  }
  if (row.cells.size() != 1 || row.cells.front().value.size() != sizeof op.total) {
    return false;
  }
  op.applied = true;
  op.total = read_big_endian<std::int64_t>(row.cells.front().value.data());
  return true;
}

/// Keeps, at the front, the tickets for which `keep` is true.
Tickets keep_if(Tickets tickets, auto keep) {
  std::size_t kept = 0;
  for (Ticket& ticket : tickets) {
    if (keep(ticket) && &tickets[kept++] != &ticket) {
      std::swap(tickets[kept - 1], ticket);
    }
  }
  return tickets.first(kept);
}

/// One `execute`. Tickets part ways by server and lane, and each part retries at its own pace.
class Errand {
 public:
  Errand(Cluster& cluster, Call& call) : cluster_(cluster), call_(call) {}

  /// Sends at once what the cache can route, and looks up the rest meanwhile.
  Task<> route(Tickets tickets, int failures) {
    RegionPtr last;
    for (Ticket& ticket : tickets) {
      const Position position{ticket.op->row};
      if (!last || last->table != ticket.op->table || !position.lies_in(last->range)) {
        last = cluster_.cache().find(ticket.op->table, position);
      }
      ticket.region = last;
    }
    return fork(tickets, failures, &Errand::locate);
  }

 private:
  using Step = Task<> (Errand::*)(Tickets, int);

  static std::pair<std::uintptr_t, Lane> way(const Ticket& ticket) {
    if (!ticket.region) {
      return {};
    }
    return {reinterpret_cast<std::uintptr_t>(ticket.region->server), ticket.lane};
  }

  /// Sends the tickets that have a region, and gives the others to `unrouted`, all concurrently.
  Task<> fork(Tickets tickets, int failures, Step unrouted) {
    if (!std::ranges::is_sorted(tickets, {}, way)) {
      std::ranges::stable_sort(tickets, {}, way);
    }
    boost::container::small_vector<Task<>, 1> parts;
    while (!tickets.empty()) {
      const Tickets part(tickets.begin(),
                         std::ranges::upper_bound(tickets, way(tickets.front()), {}, way));
      tickets = tickets.subspan(part.size());
      parts.push_back((this->*(part.front().region ? &Errand::send : unrouted))(part, failures));
      parts.back().start();
    }
    for (Task<>& part : parts) {
      co_await part;
    }
  }

  Task<> locate(Tickets tickets, int failures) {
    // Last rows first, because a lookup also brings the regions before its own.
    std::ranges::stable_sort(tickets, std::greater<>(), [](const Ticket& ticket) {
      return std::pair(ticket.op->table, ticket.op->row);
    });
    const Ticket* refused = nullptr;
    for (Ticket& ticket : tickets) {
      const RowOp& op = *ticket.op;
      ticket.region = cluster_.cache().find(op.table, {op.row});
      if (ticket.region) {
        continue;
      }
      // A failed lookup is not repeated for each row that it concerns.
      if (refused != nullptr && refused->op->table == op.table &&
          op.row >= refused->failure->error.context("region_start")) {
        ticket.failure = refused->failure;
        continue;
      }
      const Position position{op.row};
      HBDAO_CO_LET(found, cluster_.locate(call_, op.table, position, failures));
      if (found) {
        ticket.region = std::move(*found);
      } else {
        // Whatever became of the lookup, the operation itself was not sent.
        const Failure& failure = found.error();
        const bool passing = failure.remedy != Remedy::send_alone;
        ticket.failure = Failure{failure.error, passing ? failure.remedy : Remedy::none};
        refused = &ticket;
      }
    }
    HBDAO_CO_AWAIT(fork(tickets, failures, &Errand::retry));
  }

  Task<> send(Tickets tickets, int failures) {
    Channel& server = *tickets.front().region->server;
    if (call_.expired()) {
      const Failure failure = too_late(server);
      for (Ticket& ticket : tickets) {
        ticket.failure = failure;
      }
    } else {
      const Instant sent = call_.now();
      RowsJob job(call_, tickets);
      HBDAO_CO_AWAIT(server.perform(call_, job));
      if (std::ranges::any_of(tickets, lost_with_nonce)) {
        HBDAO_CO_AWAIT(resend_by_nonce(server, tickets, sent));
      }
    }
    const Tickets failed = keep_if(tickets, [&](Ticket& ticket) {
      if (!ticket.failure && !deliver(ticket)) {
        ticket.failure = malformed_reply("its cells do not match the row").at(server.address());
      }
      if (ticket.failure) {
        cluster_.note_failure(*ticket.region, *ticket.failure);
      }
      return ticket.failure.has_value();
    });
    if (!failed.empty()) {
      HBDAO_CO_AWAIT(retry(failed, failures));
    }
  }

  static bool lost_with_nonce(const Ticket& ticket) {
    return ticket.nonce != 0 && ticket.failure && ticket.failure->maybe_applied &&
           is_server_lost(*ticket.failure);
  }

  /// A nonce holds only in the process that saw it. In the time allowed here, no server can have
  /// died, started again and reopened the region.
  Task<> resend_by_nonce(Channel& server, Tickets tickets, Instant first_sent) {
    Call brief = call_.shortened(first_sent + std::chrono::seconds(2) - call_.now());
    if (brief.expired()) {
      co_return;
    }
    const Tickets lost = keep_if(tickets, lost_with_nonce);
    const Failure first = *lost.front().failure;
    for (Ticket& ticket : lost) {
      ticket.failure.reset();
    }
    ++call_.tally.retries;
    RowsJob job(brief, lost);
    HBDAO_CO_AWAIT(server.perform(brief, job));
    for (Ticket& ticket : lost) {
      ticket.failure = ticket.failure ? std::optional(first) : std::nullopt;
    }
  }

  /// Ends the operation unless its failure allows another attempt.
  static bool may_retry(Ticket& ticket) {
    const Failure& failure = *ticket.failure;
    if (failure.maybe_applied && !std::holds_alternative<Get>(ticket.op->request)) {
      give_up(*ticket.op, outcome_unknown(failure.error));
      return false;
    }
    if (failure.remedy == Remedy::none ||
        (failure.remedy == Remedy::send_alone &&
         std::exchange(ticket.lane, Lane::alone) == Lane::alone)) {
      give_up(*ticket.op, last_error(failure.error, ticket.earlier));
      return false;
    }
    return true;
  }

  /// Takes tickets that have failed.
  Task<> retry(Tickets tickets, int failures) {
    tickets = keep_if(tickets, may_retry);
    const bool must_wait = std::ranges::any_of(
        tickets, [](const Ticket& ticket) { return takes_time(ticket.failure->remedy); });
    if (must_wait) {
      ++call_.tally.retries;
      HBDAO_CO_AWAIT(call_.back_off(failures++, first_pause));
    }
    const bool expired = call_.expired();
    for (Ticket& ticket : tickets) {
      if (expired) {
        give_up(*ticket.op, last_error(ticket.failure->error, ticket.earlier));
      }
      ticket.earlier = std::exchange(ticket.failure, std::nullopt)->error;
      ticket.nonce = 0;
      ticket.applied = false;
    }
    if (!expired) {
      HBDAO_CO_AWAIT(route(tickets, failures));
    }
  }

  Cluster& cluster_;
  Call& call_;
};

}  // namespace

Task<> execute_rows(Cluster& cluster, Call& call, std::span<RowOp* const> ops) {
  boost::container::small_vector<Ticket, 1> tickets;
  tickets.reserve(ops.size());
  for (RowOp* op : ops) {
    op->clear_outcome();
    if (auto ticket = make_ticket(*op)) {
      tickets.push_back(std::move(*ticket));
    } else {
      op->error = ticket.error();
    }
  }
  Errand errand(cluster, call);
  const Tickets all(tickets.data(), tickets.size());
  HBDAO_CO_AWAIT(errand.route(all, 0));
}

}  // namespace hbdao::rpc
