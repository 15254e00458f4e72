#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/write/claims.hpp>
#include <hbdao/engine/write/row_change.hpp>
#include <hbdao/engine/write/row_steps.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Well within `entry_grace`, after which repair may delete an entry whose commit has not come.
inline constexpr std::chrono::minutes longest_write{10};

/// Sends a `RowChange`: entries and claims first, the commit second, the old ones last. So at
/// every moment a stored row has its entries and claims, whoever crashes.
class Committer {
 public:
  Committer(const Context& context, Lockstep& steps) : context_(context), steps_(steps) {}

  [[nodiscard]] Instant retry_time(int attempt) const {
    const std::chrono::microseconds first(context_.traits.remote ? 200 : 10);
    return steps_.call().retry_time(std::min(attempt, 8), first);
  }

  /// False if it was not applied because of another writer. `read_at` is when the row was read.
  Task<Result<bool>> send(RowChange& change, Instant read_at) {
    const Instant not_after = steps_.call().now() + longest_write;
    std::vector<Reading> dropped_claims;
    Result<bool> committed = true;
    if (!change.new_entries.empty() || !change.gained.empty() || !change.dropped.empty()) {
      HBDAO_CO_LET(prepared, prepare(change, dropped_claims));
      committed = prepared;
    }
    if (committed && *committed) {
      HBDAO_CO_LET(accepted, commit(change, read_at, not_after));
      committed = accepted;
    }
    // Readers pass over dead entries and claims, so failing to delete them fails no write.
    if (committed && *committed) {
      HBDAO_CO_AWAIT(steps_.send(change.old_entries));
      for (std::size_t i = 0; i < dropped_claims.size(); ++i) {
        if (Claim(dropped_claims[i].row).owner() == change.commit.row) {
          HBDAO_CO_LET(released, claim_steps(change.dropped[i]).remove(dropped_claims[i]));
        }
      }
    } else if (committed || committed.error().code() != Errc::outcome_unknown) {
      // New claims stay: another attempt on this row may be relying on them.
      auto undo = change.undo();
      HBDAO_CO_AWAIT(steps_.send(undo));
    }
    co_return committed;
  }

 private:
  [[nodiscard]] ClaimSteps claim_steps(const UniqueValue& value) const {
    return {context_, steps_, *value.index, value.key};
  }

  Task<Result<bool>> prepare(RowChange& change, std::vector<Reading>& dropped_claims) {
    for (const UniqueValue& value : change.gained) {
      const ClaimSteps claim = claim_steps(value);
      HBDAO_CO_TRY(gained, claim.gain(change.commit.row, patient_));
      if (!gained) {
        change.new_entries.clear();
        co_return false;
      }
    }
    // Read before the commit, which then is the fence that deleting a claim needs.
    for (const UniqueValue& value : change.dropped) {
      HBDAO_CO_TRY(reading, claim_steps(value).read());
      dropped_claims.push_back(std::move(reading));
    }
    HBDAO_CO_AWAIT(steps_.send(change.new_entries));
    const auto prepared = check_prepared(change.new_entries);
    co_return prepared ? Result<bool>(true) : prepared.error();
  }

  /// After a lost reply, the marker says what happened, if anything can.
  Task<Result<bool>> commit(RowChange& change, Instant read_at, Instant not_after) {
    const Schema& schema = context_.schema;
    RowOp& op = change.commit;
    const Mutation& mutation = change.mutation();
    const Marker tested(mutation.guard ? std::string_view(mutation.guard->value) : "");
    // A version would replace one of the same millisecond.
    const bool must_follow = mutation.deletes() > 0 || !schema.histories.empty();
    Instant not_before = must_follow ? context_.next_tick(read_at) : Instant{};
    std::optional<Error> lost_reply;
    for (int attempt = 0;; ++attempt) {
      op.error.reset();
      HBDAO_CO_AWAIT(steps_.send(op, not_before, not_after));
      if (op.error && op.error->code() == Errc::outcome_unknown) {
        lost_reply = op.error;
      }
      if (!op.error && op.applied) {
        co_return true;
      }
      if (schema.foreign && (lost_reply || op.maybe_repeated)) {
        co_return lost_reply ? *lost_reply : doubtful_refusal(change);
      }
      if (!lost_reply) {
        co_return op.error  ? Result<bool>(*op.error)
        : op.maybe_repeated ? judge_doubtful_refusal(change, tested)
                            : false;
      }
      HBDAO_CO_LET(read, read_after_lost_reply(op.row));
      const Marker now = read ? Marker(schema, read->row) : Marker("");
      if (now.mentions(change.token())) {
        co_return true;
      }
      if (!tested.absent() && now.previous() == tested.token()) {
        co_return false;
      }
      // A late copy of a write that is plain, or tests "absent", could undo later writes.
      // One that a counter has turned away could yet land, if the counter came back.
      if (tested.absent() || now.text() != tested.text() ||
          (!op.error && !mutation.guard->also.empty()) || steps_.call().now() >= not_after ||
          steps_.call().expired()) {
        co_return *lost_reply;
      }
      ++steps_.call().tally.retries;
      not_before = retry_time(attempt);
    }
  }

  /// The marker's versions say who came after the one that was tested.
  [[nodiscard]] Result<bool> judge_doubtful_refusal(const RowChange& change,
                                                    const Marker& tested) const {
    std::vector<Marker> versions;
    versions.reserve(change.commit.found.cells.size());
    for (const Cell& cell : change.commit.found.cells) {
      versions.emplace_back(cell.value);
    }
    if (std::ranges::any_of(versions,
                            [&](const Marker& m) { return m.mentions(change.token()); })) {
      return true;
    }
    // What lies beyond a tombstone says nothing of the row that is there now.
    const auto tombstone = std::ranges::find_if(versions, &Marker::absent);
    for (auto version = versions.begin(); version != versions.end(); ++version) {
      const bool fences_tested = tested.blank() && version->blank() &&
                                 version + 1 != versions.end() &&
                                 version[1].text() == tested.text();
      const bool created = version < tombstone && !version->erased() && version->previous().empty();
      if (tested.absent() ? created : version->previous() == tested.token() || fences_tested) {
        return false;
      }
    }
    return doubtful_refusal(change);
  }

  [[nodiscard]] Error doubtful_refusal(const RowChange& change) const {
    return row_error(context_.schema, change.commit.row, Errc::outcome_unknown,
                     "gateway refused the write, but may have applied an earlier copy");
  }

  /// What lost the reply may fail the first reads too.
  Task<Result<Reading>> read_after_lost_reply(std::string_view key) {
    const Schema& schema = context_.schema;
    for (int attempt = 0;; ++attempt) {
      HBDAO_CO_LET(read, read_row(steps_, schema.table, key, Get{schema.families}));
      if (read || attempt == 2) {
        co_return read;
      }
      HBDAO_CO_AWAIT(steps_.wait_until(retry_time(attempt)));
    }
  }

  const Context& context_;
  Lockstep& steps_;
  bool patient_ = true;
};

}  // namespace hbdao::engine
