#include "rpc/multiplexer.hpp"

#include <algorithm>
#include <chrono>

#include "wire/retry.hpp"

namespace hbdao::rpc {
namespace {

/// When a lane sends. Together the lanes leave some of a server's 30 handlers to other requests.
struct Pace {
  std::size_t depth;  ///< Operations in a full Multi.
  std::size_t eager;  ///< With fewer Multis in flight, whatever waits is sent at once.
  std::size_t most;   ///< With fewer than this, a full Multi is sent, or the rest of a long job.
};

constexpr std::array<Pace, 4> paces{{
    {.depth = 128, .eager = 4, .most = 8},   // reads
    {.depth = 1024, .eager = 3, .most = 4},  // batched_writes
    {.depth = 8, .eager = 4, .most = 12},    // serial_writes
    {.depth = 1, .eager = 4, .most = 4},     // alone
}};

constexpr std::size_t least_to_part = 16;

/// A Multi's cells stay below this, unless one operation has more.
constexpr std::size_t max_batch_bytes = std::size_t{1} << 20U;

/// Scans and other requests that have a reply to themselves. The rest wait here, where they cost
/// the server's call queue nothing.
constexpr std::size_t max_requests_in_flight = 64;

constexpr Duration close_timeout = std::chrono::minutes(1);

/// Nothing was written, so the operation is sent for real unless the server has no conditions.
Failure probe_outcome(const Ticket& ticket, std::string_view address) {
  if (ticket.failure) {
    return {ticket.failure->error, ticket.failure->remedy};
  }
  if (!ticket.applied && guard_of(*ticket.op) != nullptr) {
    return Failure{Error(Errc::unsupported, "server is too old for conditional writes")
                       .with_hint("hbase:// needs HBase 2.4 or later")}
        .at(address);
  }
  return Failure{Error(Errc::unavailable, "server was only asked what it supports"), Remedy::resend}
      .at(address);
}

}  // namespace

void Multiplexer::add(RowsJob& job) {
  Queue& queue = queues_.at(static_cast<std::size_t>(job.tickets.front().lane));
  queue.jobs.push_back(&job);
  queue.tickets += job.tickets.size();
}

RequestHead Multiplexer::next_head(std::string_view method, Duration timeout) {
  // Java holds the id in a signed int, and gives negative ones a meaning.
  return {next_call_id_++ & 0x7FFFFFFFU, method, timeout};
}

bool Multiplexer::write_next(std::string& out, Instant now) {
  if (!closes_.empty()) {
    pb::ScanRequest close;
    close.set_scanner_id(closes_.back());
    close.set_close_scanner(true);
    closes_.pop_back();
    append_request(out, next_head("Scan", close_timeout), close);
    return true;
  }
  if (!requests_.empty() && requests_in_flight_ < max_requests_in_flight) {
    ++requests_in_flight_;
    RequestJob* job = requests_.front();
    requests_.pop_front();
    const RequestHead head = next_head(job->method, job->deadline - now);
    append_request(out, head, job->request);
    flights_[head.call_id].job = job;
    return true;
  }
  return write_multi(Lane::reads, out, now) || write_multi(Lane::serial_writes, out, now) ||
         write_multi(Lane::alone, out, now) || write_multi(Lane::batched_writes, out, now);
}

bool Multiplexer::write_multi(Lane lane, std::string& out, Instant now) {
  Queue& queue = queues_.at(static_cast<std::size_t>(lane));
  const Pace& pace = paces.at(static_cast<std::size_t>(lane));
  if (queue.jobs.empty()) {
    return false;
  }
  const bool full = queue.tickets >= pace.depth || queue.jobs.back()->sent != 0;
  if (queue.in_flight >= (full ? pace.most : pace.eager)) {
    return false;
  }

  // Callers that came together are parted, so that the server and we can work at the same time.
  const std::size_t shares = queue.tickets < least_to_part || queue.in_flight >= pace.eager
                                 ? 1
                                 : pace.eager - queue.in_flight;
  const std::size_t depth = std::min((queue.tickets + shares - 1) / shares, pace.depth);
  Batch batch;
  batch.tickets.reserve(depth);
  std::size_t bytes = 0;
  Instant deadline = now;
  while (!queue.jobs.empty() && batch.tickets.size() < depth) {
    RowsJob& job = *queue.jobs.front();
    Ticket& ticket = job.tickets[job.sent];
    bytes += ticket.cell_bytes + ticket.query_bytes;
    if (bytes > max_batch_bytes && !batch.tickets.empty()) {
      break;
    }
    ticket.job = &job;
    batch.tickets.push_back(&ticket);
    deadline = std::max(deadline, job.deadline);
    if (++job.sent == job.tickets.size()) {
      queue.jobs.pop_front();
    }
  }
  // A long job goes to the back after each turn, so that short ones do not wait for all of it.
  if (!queue.jobs.empty() && queue.jobs.front() == batch.tickets.back()->job) {
    queue.jobs.push_back(queue.jobs.front());
    queue.jobs.pop_front();
  }
  queue.tickets -= batch.tickets.size();
  ++queue.in_flight;

  const RequestHead head = next_head("Multi", deadline - now);
  // A server before 2.4 ignores a RegionAction's condition, and would write regardless.
  batch.is_probe = !server_has_conditions_ && std::ranges::any_of(batch.tickets, [](Ticket* each) {
    return guard_of(*each->op) != nullptr;
  });
  codec_.encode(batch, head, out);
  flights_[head.call_id] = {.queue = &queue, .batch = std::move(batch), .sent = now};
  return true;
}

void Multiplexer::finish(RequestJob& job, Outcome<Reply> outcome) {
  job.outcome = std::move(outcome);
  finished_.push_back(&job);
}

void Multiplexer::finish(Ticket& ticket) {
  if (--ticket.job->unanswered == 0) {
    finished_.push_back(ticket.job);
  }
}

void Multiplexer::finish(const Flight& flight, const std::optional<Failure>& failure) {
  --flight.queue->in_flight;
  for (Ticket* ticket : flight.batch.tickets) {
    if (ticket != nullptr) {
      ticket->failure = failure ? failure : ticket->failure;
      finish(*ticket);
    }
  }
}

void Multiplexer::receive(Reply reply, Instant now) {
  const auto node = flights_.extract(reply.call_id);
  if (!node) {
    return;  // Its callers have timed out.
  }
  const Flight& flight = node.mapped();
  std::optional<Failure> failure;
  if (reply.exception) {
    failure = reply.exception->at(address_);
  }
  if (flight.job != nullptr) {
    --requests_in_flight_;
    finish(*flight.job, failure ? Outcome<Reply>(*failure) : std::move(reply));
    return;
  }
  if (!failure && !codec_.decode(reply, flight.batch, address_)) {
    failure = malformed_reply("its results do not match the request").at(address_);
  }
  if (!failure) {
    judge_answers(flight, now);
  } else if (flight.batch.is_probe) {
    failure->maybe_applied = false;
  }
  finish(flight, failure);
  fail_lost_reads();
}

void Multiplexer::judge_answers(const Flight& flight, Instant now) {
  const Batch& batch = flight.batch;
  const bool may_be_partial = batch.tickets.size() > 1 && now - flight.sent > longest_clean_refusal;
  if (!batch.is_probe && !may_be_partial) {
    return;
  }
  for (Ticket* ticket : batch.tickets) {
    if (ticket == nullptr) {
      continue;
    }
    if (batch.is_probe) {
      server_has_conditions_ = server_has_conditions_ || ticket->applied;
      ticket->failure = probe_outcome(*ticket, address_);
    } else if (ticket->failure && ticket->lane == Lane::batched_writes &&
               takes_time(ticket->failure->remedy)) {
      ticket->failure->maybe_applied = true;
    }
  }
}

void Multiplexer::lose_reply() {
  ++lost_replies_;
  for (auto& [id, flight] : flights_) {
    flight.suspect = flight.queue == &queues_[static_cast<std::size_t>(Lane::reads)] ||
                     flight.queue == &queues_[static_cast<std::size_t>(Lane::alone)];
  }
  fail_lost_reads();
}

/// Nothing says whose reply it was, until the other suspects have had theirs.
void Multiplexer::fail_lost_reads() {
  const auto is_suspect = [](const auto& entry) { return entry.second.suspect; };
  if (lost_replies_ == 0 ||
      std::cmp_greater(std::ranges::count_if(flights_, is_suspect), lost_replies_)) {
    return;
  }
  lost_replies_ = 0;
  for (const auto& [id, flight] : flights_) {
    if (flight.suspect) {
      finish(flight, reply_too_large().at(address_));
    }
  }
  std::erase_if(flights_, is_suspect);
}

void Multiplexer::fail_all(const Failure& failure) {
  const Failure sent = failure.at(address_);
  closes_.clear();
  server_has_conditions_ = false;
  fail_due(Instant::max(), {sent.error, sent.remedy}, sent);
}

Instant Multiplexer::expire(Instant now) {
  const auto late = [this](std::string_view why, bool sent) {
    return Failure{Error(Errc::deadline_exceeded, why), Remedy::relocate, sent}.at(address_);
  };
  return fail_due(now, late("server could not take the request before the deadline", false),
                  late("server did not answer before the deadline", true));
}

Instant Multiplexer::fail_due(Instant due, const Failure& unsent, const Failure& sent) {
  Instant earliest = Instant::max();
  const auto is_due = [&](const Job& job) {
    earliest = job.deadline > due ? std::min(earliest, job.deadline) : earliest;
    return job.deadline <= due;
  };
  const auto fail_request = [&](RequestJob* job, const Failure& failure) {
    if (!is_due(*job)) {
      return false;
    }
    finish(*job, failure);
    return true;
  };
  const auto fail_ticket = [this](Ticket& ticket, const Failure& failure) {
    ticket.failure = failure;
    finish(ticket);
  };

  std::erase_if(requests_, [&](RequestJob* job) { return fail_request(job, unsent); });
  for (Queue& queue : queues_) {
    std::erase_if(queue.jobs, [&](RowsJob* job) {
      if (!is_due(*job)) {
        return false;
      }
      for (Ticket& ticket : job->tickets.subspan(job->sent)) {
        ticket.job = job;
        fail_ticket(ticket, unsent);
        --queue.tickets;
      }
      return true;
    });
  }
  // A server drops a request that timed out without a word, so its place must be freed here.
  const auto fail_flight = [&](Flight& flight) {
    if (flight.job != nullptr) {
      const bool failed = fail_request(flight.job, sent);
      requests_in_flight_ -= failed ? 1 : 0;
      return failed;
    }
    bool awaited = false;
    for (Ticket*& ticket : flight.batch.tickets) {
      if (ticket != nullptr && is_due(*ticket->job)) {
        fail_ticket(*std::exchange(ticket, nullptr), flight.batch.is_probe ? unsent : sent);
      }
      awaited = awaited || ticket != nullptr;
    }
    flight.queue->in_flight -= awaited ? 0 : 1;
    return !awaited;
  };
  for (auto entry = flights_.begin(); entry != flights_.end();) {
    entry = fail_flight(entry->second) ? flights_.erase(entry) : std::next(entry);
  }
  fail_lost_reads();
  return earliest;
}

}  // namespace hbdao::rpc
