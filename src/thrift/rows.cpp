#include "thrift/rows.hpp"

#include <hbdao/store/table_rules.hpp>

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "thrift/THBaseService.h"
#include "thrift/failure.hpp"
#include "thrift/messages.hpp"
#include "thrift/scanner.hpp"
#include "wire/remote_store.hpp"

namespace hbdao::thrift {
namespace {

using Ops = std::span<RowOp* const>;

/// Empty if it needs a request to itself. A gateway gives one outcome for a whole batch, so only
/// operations on the same families share one: a missing family is then the fault of each.
std::string lane_of(const RowOp& op) {
  if (std::holds_alternative<Increment>(op.request) || is_atomic(op)) {
    return "";
  }
  const auto* mutation = std::get_if<Mutation>(&op.request);
  std::string lane = mutation == nullptr ? "get " : mutation->deletes() == 0 ? "put " : "delete ";
  lane += op.table;
  std::ignore = check_each_family(op, [&lane](std::string_view family) {
    append_big_endian(lane, static_cast<std::uint16_t>(family.size()));
    lane += family;
    return Result<void>();
  });
  return lane;
}

void give_up(Ops ops, const Error& error) {
  for (RowOp* op : ops) {
    wire::give_up(*op, error);
  }
}

/// Whether the row, read with all versions, has each of the mutation's puts.
bool shows(const Row& row, const Mutation& mutation) {
  const auto place = [](const auto& cell) {
    return std::tuple(cell.family, cell.qualifier, ~cell.timestamp);  // Newest first.
  };
  for (std::size_t i = 0; i < mutation.size(); ++i) {
    const Change change = mutation[i];
    const auto cell = std::ranges::lower_bound(row.cells, place(change), {}, place);
    if (cell == row.cells.end() || cell->family != change.family ||
        cell->qualifier != change.qualifier || change.value != cell->value ||
        (change.timestamp != store_time && change.timestamp != cell->timestamp)) {
      return false;
    }
  }
  return true;
}

/// One `execute`. Its operations part ways by request, and each part retries at its own pace.
class Errand {
 public:
  Errand(Pool& pool, Call& call) : pool_(pool), call_(call) {}

  Task<> run(Ops ops) {
    std::map<std::string, std::vector<RowOp*>> lanes;
    for (RowOp* op : ops) {
      op->clear_outcome();
      // The gateway gives no reason when it refuses a name.
      const auto named = check_table_name(op->table);
      if (const auto checked = named ? check_remote_limits(*op) : named; checked) {
        lanes[lane_of(*op)].push_back(op);
      } else {
        op->error = checked.error();
      }
    }
    std::vector<Task<>> parts;
    for (const auto& [lane, all] : lanes) {
      for (Ops rest = all; !rest.empty();) {
        const Ops part = lane.empty() ? first_share(rest, all.size()) : first_batch(rest);
        rest = rest.subspan(part.size());
        parts.push_back(lane.empty() ? each_alone(part) : send(part, lane));
        parts.back().start();
      }
    }
    for (Task<>& part : parts) {
      co_await part;
    }
  }

 private:
  /// Lone requests take half the connections at most, which leaves room for other callers.
  [[nodiscard]] Ops first_share(Ops ops, std::size_t total) const {
    const std::size_t width = (pool_.settings().connections + 1) / 2;
    return ops.first(std::min((total + width - 1) / width, ops.size()));
  }

  static Ops first_batch(Ops ops) {
    std::size_t bytes = encoded_size(*ops.front());
    std::size_t count = 1;
    while (count < std::min(ops.size(), Pool::max_batch_rows) &&
           (bytes += encoded_size(*ops[count])) <= Pool::max_batch_bytes) {
      ++count;
    }
    return ops.first(count);
  }

  Task<> each_alone(Ops ops) {
    for (std::size_t i = 0; i < ops.size(); ++i) {
      HBDAO_CO_AWAIT(send(ops.subspan(i, 1), ""));
    }
  }

  /// With an empty lane, it is one operation that shares its request with nothing.
  Task<> send(Ops ops, std::string_view lane) {
    const bool writes = !std::holds_alternative<Get>(ops.front()->request);
    std::vector<RowOp*> unseen;
    for (Retry retry(call_);;) {
      HBDAO_CO_LET(sent, attempt(ops, lane));
      if (sent) {
        co_return;
      }
      Failure failure = sent.error();
      if (lane.starts_with("put ") && !failure.error.context(refused_rows).empty()) {
        // If as many are missing as were refused, those are they.
        const bool only_ours = failure.error.context(sent_rows) == std::to_string(ops.size());
        HBDAO_CO_LET(missing, read_back(ops));
        ops = unseen = std::move(missing);
        failure.maybe_applied =
            !only_ours || failure.error.context(refused_rows) != std::to_string(ops.size());
      }
      if (writes && failure.maybe_applied) {
        give_up(ops, outcome_unknown(failure.error));
        co_return;
      }
      if (failure.remedy == Remedy::send_alone && !lane.empty()) {
        HBDAO_CO_AWAIT(each_alone(ops));
        co_return;
      }
      HBDAO_CO_LET(paused, retry.after(failure));
      if (!paused) {
        give_up(ops, paused.error());
        co_return;
      }
    }
  }

  /// Marks the puts that their rows show as applied, and gives the others.
  Task<std::vector<RowOp*>> read_back(Ops puts) {
    std::vector<RowOp> gets(puts.size());
    std::vector<RowOp*> pointers;
    for (RowOp& get : gets) {
      get.table = puts[pointers.size()]->table;
      get.row = puts[pointers.size()]->row;
      std::get<Get>(get.request).versions = all_versions;
      pointers.push_back(&get);
    }
    const std::string lane = lane_of(gets.front());
    HBDAO_CO_AWAIT(send(pointers, lane));
    std::vector<RowOp*> missing;
    for (std::size_t i = 0; i < puts.size(); ++i) {
      puts[i]->applied = shows(gets[i].found, std::get<Mutation>(puts[i]->request));
      if (!puts[i]->applied) {
        missing.push_back(puts[i]);
      }
    }
    co_return missing;
  }

  Task<Outcome<void>> attempt(Ops ops, std::string_view lane) {
    RowOp& op = *ops.front();
    if (!lane.empty() || !lane_of(op).empty()) {
      return attempt_batch(ops, lane);
    }
    return std::holds_alternative<Increment>(op.request) ? attempt_increment(op)
                                                         : attempt_atomic(op);
  }

  Task<Outcome<void>> attempt_batch(Ops ops, std::string_view lane) {
    const auto exchange = std::make_shared<Exchange>();
    exchange->table = ops.front()->table;
    exchange->lane = lane;
    exchange->rows = ops.size();
    for (const RowOp* op : ops) {
      exchange->bytes += encoded_size(*op);
      if (const auto* get = std::get_if<Get>(&op->request)) {
        exchange->gets.push_back(get_for(op->row, *get));
      } else if (const auto& mutation = std::get<Mutation>(op->request); mutation.deletes() == 0) {
        exchange->puts.push_back(put_for(op->row, mutation));
      } else {
        exchange->deletes.push_back(delete_for(op->row, mutation));
      }
    }
    HBDAO_CO_CHECK(pool_.perform(call_, exchange));
    for (std::size_t i = 0; i < exchange->results.size(); ++i) {
      if (!exchange->results[i].columnValues.empty() && exchange->results[i].row != ops[i]->row) {
        co_return malformed_reply("its cells do not match the row");
      }
    }
    for (std::size_t i = 0; i < ops.size(); ++i) {
      if (exchange->reply) {
        ops[i]->found = row_of(exchange->results[i], exchange->reply);
      } else {
        ops[i]->applied = true;
      }
    }
    co_return {};
  }

  static std::shared_ptr<Exchange> atomic_exchange(const RowOp& op,
                                                   const std::shared_ptr<bool>& passed) {
    auto exchange = std::make_shared<Exchange>();
    exchange->table = op.table;
    auto changes = mutations_for(op.row, std::get<Mutation>(op.request));
    const Guard* guard = guard_of(op);
    if (guard == nullptr) {
      exchange->request = [table = exchange->table, changes = std::move(changes)](
                              Service& service) { service.mutateRow(table, changes); };
      return exchange;
    }
    // The server tests `value OP cell`, the reverse of a filter.
    const auto test =
        guard->test == Guard::Test::equal ? idl::TCompareOp::EQUAL : idl::TCompareOp::LESS_OR_EQUAL;
    exchange->request = [=, table = exchange->table, changes = std::move(changes),
                         family = std::string(guard->family),
                         qualifier = std::string(guard->qualifier),
                         value = guard->value](Service& service) {
      *passed = service.checkAndMutate(table, changes.row, family, qualifier, test, value, changes);
    };
    return exchange;
  }

  Task<Outcome<void>> attempt_atomic(RowOp& op) {
    const auto passed = std::make_shared<bool>(true);
    const auto exchange = atomic_exchange(op, passed);
    HBDAO_CO_CHECK(pool_.perform(call_, exchange));
    op.applied = *passed;
    if (!op.applied && pool_.settings().may_have_repeated(exchange->took)) {
      const Guard& guard = *guard_of(op);
      const ColumnName column{std::string(guard.family), std::string(guard.qualifier)};
      HBDAO_CO_LET(versions, read_versions(pool_, call_, op.table, op.row, column));
      if (!versions) {
        co_return Failure{versions.error(), Remedy::none, true};
      }
      op.found = std::move(*versions);
      op.maybe_repeated = true;
    }
    co_return {};
  }

  static std::function<void(Service&, idl::TResult&)> incrementing(const RowOp& op) {
    return [table = std::string(op.table),
            increment = increment_for(op.row, std::get<Increment>(op.request))](
               Service& service, idl::TResult& result) {
      service.increment(result, table, increment);
    };
  }

  /// A gateway has no conditional increment, so the guard is read first.
  Task<Outcome<void>> attempt_increment(RowOp& op) {
    if (const Guard* guard = guard_of(op)) {
      const ColumnName column{std::string(guard->family), std::string(guard->qualifier)};
      RowOp read{op.table, op.row, Get{.columns = std::span(&column, 1)}};
      RowOp* const pointer = &read;
      const std::string lane = lane_of(read);
      HBDAO_CO_AWAIT(send(Ops(&pointer, 1), lane));
      const auto& cells = read.found.cells;
      if (read.error || !guard->accepts(cells.empty() ? "" : cells.front().value)) {
        op.error = read.error;
        co_return {};
      }
    }
    HBDAO_CO_TRY(result, pool_.ask(call_, op.table, incrementing(op)));
    if (result.columnValues.size() != 1 || result.columnValues[0].value.size() != sizeof op.total) {
      co_return malformed_reply("bad total of an increment");
    }
    op.total = read_big_endian<std::int64_t>(result.columnValues[0].value.data());
    op.applied = true;
    co_return {};
  }

  Pool& pool_;
  Call& call_;
};

}  // namespace

Task<> execute_rows(Pool& pool, Call& call, std::span<RowOp* const> ops) {
  Errand errand(pool, call);
  HBDAO_CO_AWAIT(errand.run(ops));
}

}  // namespace hbdao::thrift
