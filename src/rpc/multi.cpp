#include "rpc/multi.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <tuple>
#include <utility>

#include "rpc/cell_block.hpp"
#include "wire/filter_encoder.hpp"
#include "wire/remote_store.hpp"

namespace hbdao::rpc {
namespace {

/// Visits the cells that `op` sends, in the order of its actions: puts, then deletes.
void for_each_cell(const RowOp& op, auto visit) {
  if (const auto* increment = std::get_if<Increment>(&op.request)) {
    std::array<char, sizeof(std::int64_t)> amount{};
    write_big_endian(amount.data(), increment->amount);
    visit(Change{increment->family, increment->qualifier, {{amount.data(), amount.size()}}});
  } else if (const auto* mutation = std::get_if<Mutation>(&op.request)) {
    const auto visit_those = [&](bool with_value) {
      for (std::size_t i = 0; i < mutation->size(); ++i) {
        if (const Change change = (*mutation)[i]; change.value.has_value() == with_value) {
          visit(change);
        }
      }
    };
    visit_those(true);
    if (mutation->deletes() != 0) {
      visit_those(false);
    }
  }
}

/// Sorts by region and row, and moves each repeat of a row behind all rows before it. Within one
/// RegionAction a delete would beat a put of the same row, whatever their order.
void arrange(std::vector<Ticket*>& tickets) {
  const auto place = [](const Ticket* ticket) {
    return std::tuple(reinterpret_cast<std::uintptr_t>(ticket->region.get()), ticket->op->row);
  };
  std::ranges::stable_sort(tickets, {}, place);
  if (tickets.front()->lane == Lane::reads ||
      std::ranges::adjacent_find(tickets, {}, place) == tickets.end()) {
    return;
  }
  std::vector<std::pair<std::size_t, Ticket*>> turns;
  for (Ticket* ticket : tickets) {
    const bool repeat = !turns.empty() && place(turns.back().second) == place(ticket);
    turns.emplace_back(repeat ? turns.back().first + 1 : 0, ticket);
  }
  std::ranges::stable_sort(turns, {}, [](const auto& turn) { return turn.first; });
  std::ranges::transform(turns, tickets.begin(), [](const auto& turn) { return turn.second; });
}

bool share_group(const Ticket& previous, const Ticket& next) {
  return previous.region == next.region && !is_atomic(*previous.op) && !is_atomic(*next.op) &&
         (next.lane == Lane::reads || previous.op->row < next.op->row);
}

std::size_t query_bytes(const RowOp& op) {
  std::size_t bytes = 0;
  if (const auto* get = std::get_if<Get>(&op.request)) {
    for (const ColumnName& column : get->columns) {
      bytes += column.family.size() + column.qualifier.size();
    }
  } else if (const Guard* guard = guard_of(op)) {
    constexpr std::size_t class_names_bytes = 128;
    bytes = guard->qualifier.size() + guard->value.size();
    for (const Guard& further : guard->also) {
      bytes += class_names_bytes + further.qualifier.size() + further.value.size();
    }
  }
  return bytes;
}

void set_get(pb::Get& out, std::string_view row, const Get& get) {
  out.mutable_row()->assign(row);
  if (get.versions != 1) {
    out.set_max_versions(static_cast<std::uint32_t>(get.versions));
  }
  if (get.columns.empty()) {
    for (const std::string& family : get.families) {
      out.add_column()->set_family(family);
    }
  }
  pb::Column* group = nullptr;
  for (const ColumnName& column : get.columns) {
    if (group == nullptr || group->family() != column.family) {
      group = out.add_column();
      group->set_family(column.family);
    }
    group->add_qualifier(column.qualifier);
  }
}

void set_condition(pb::Condition& out, std::string_view row, const Guard& guard) {
  out.mutable_row()->assign(row);
  if (!guard.also.empty()) {
    *out.mutable_filter() = wire::encode_guard(guard);
    return;
  }
  out.mutable_family()->assign(guard.family);
  out.mutable_qualifier()->assign(guard.qualifier);
  // The server tests `value OP cell`, the reverse of a filter.
  out.set_compare_type(guard.test == Guard::Test::equal ? pb::EQUAL : pb::LESS_OR_EQUAL);
  wire::encode_comparator(Filter::Comparator::bytes, guard.value, *out.mutable_comparator());
}

void add_actions(pb::RegionAction& group, const Ticket& ticket, std::size_t index) {
  const RowOp& op = *ticket.op;
  const auto add_action = [&]() -> pb::Action& {
    pb::Action& action = *group.add_action();
    action.set_index(static_cast<std::uint32_t>(index));
    return action;
  };
  const auto add_mutation = [&](pb::MutationProto::MutationType type, std::size_t cells) {
    // A Delete without cells would remove the whole row.
    if (cells != 0) {
      pb::MutationProto& mutation = *add_action().mutable_mutation();
      mutation.mutable_row()->assign(op.row);
      mutation.set_mutate_type(type);
      mutation.set_associated_cell_count(static_cast<std::int32_t>(cells));
      if (ticket.nonce != 0) {
        mutation.set_nonce(ticket.nonce);
      }
    }
  };

  if (const auto* read = std::get_if<Get>(&op.request)) {
    set_get(*add_action().mutable_get(), op.row, *read);
  } else if (const auto* mutation = std::get_if<Mutation>(&op.request)) {
    add_mutation(pb::MutationProto::PUT, mutation->size() - mutation->deletes());
    add_mutation(pb::MutationProto::DELETE, mutation->deletes());
  } else {
    add_mutation(pb::MutationProto::INCREMENT, 1);
  }
  if (const Guard* guard = guard_of(op)) {
    set_condition(*group.mutable_condition(), op.row, *guard);
  }
}

/// Gives the ticket of an atomic RegionAction its answer. False if that is malformed.
bool take_atomic(const pb::RegionActionResult& result, Ticket& ticket) {
  const auto& items = result.resultorexception();
  if (!result.has_processed() ||
      std::ranges::any_of(items, &pb::ResultOrException::has_exception)) {
    return false;
  }
  ticket.applied = result.processed();
  if (!ticket.applied || !std::holds_alternative<Increment>(ticket.op->request)) {
    return true;
  }
  if (items.size() != 1 || items[0].result().cell_size() != 1 ||
      items[0].result().cell(0).value().size() != sizeof ticket.total) {
    return false;
  }
  ticket.total = read_big_endian<std::int64_t>(items[0].result().cell(0).value().data());
  return true;
}

/// Hands out one reply's results.
struct Answers {
  const Reply& reply;
  std::string_view address;
  std::span<Ticket* const> tickets;
  std::vector<bool>& answered;
  std::string_view cells = reply.cells;

  void fail(std::span<Ticket* const> failed, const pb::NameBytesPair& exception) const {
    const Failure failure =
        classify_exception(exception.name(), exception.value(), Scope::action).at(address);
    for (Ticket* ticket : failed) {
      if (ticket != nullptr) {
        ticket->failure = failure;
      }
    }
  }

  bool take_action(const pb::ResultOrException& item) {
    Ticket* ticket = tickets[item.index()];
    if (item.has_exception()) {
      fail({&ticket, 1}, item.exception());
      return true;
    }
    const auto count = static_cast<std::size_t>(item.result().associated_cell_count());
    const auto taken = take_cells(cells, count);
    if (!taken || !item.has_result() || item.result().cell_size() != 0) {
      return false;
    }
    if (ticket != nullptr) {
      ticket->applied = true;
      ticket->cell_count = count;
      ticket->cells = *taken;
      ticket->storage = count != 0 ? reply.storage : nullptr;
    }
    return true;
  }

  bool take_group(const pb::RegionActionResult& result, std::size_t begin, Batch::Group group,
                  bool is_probe) {
    if (result.has_exception()) {
      fail(tickets.subspan(begin, group.end - begin), result.exception());
      return true;
    }
    if (is_probe) {
      if (tickets[begin] != nullptr) {
        tickets[begin]->applied = result.has_processed();
      }
      return true;
    }
    if (group.atomic) {
      return tickets[begin] == nullptr || take_atomic(result, *tickets[begin]);
    }
    const auto& items = result.resultorexception();
    for (const pb::ResultOrException& item : items) {
      if (item.index() < begin || item.index() >= group.end || answered[item.index()] ||
          !take_action(item)) {
        return false;
      }
      answered[item.index()] = true;
    }
    return static_cast<std::size_t>(items.size()) == group.end - begin;
  }
};

}  // namespace

Result<Ticket> make_ticket(RowOp& op) {
  if (auto checked = check_remote_limits(op); !checked) {
    return checked.error();
  }
  Ticket ticket{.op = &op, .lane = Lane::serial_writes, .query_bytes = query_bytes(op)};
  for_each_cell(op, [&](const Change& change) { ticket.cell_bytes += cell_size(op.row, change); });
  if (std::holds_alternative<Get>(op.request)) {
    ticket.lane = Lane::reads;
  } else if (std::holds_alternative<Mutation>(op.request) && !is_atomic(op)) {
    ticket.lane = Lane::batched_writes;
  }
  return ticket;
}

void set_region(pb::RegionSpecifier& specifier, std::string_view name) {
  specifier.set_type(pb::RegionSpecifier::REGION_NAME);
  specifier.mutable_value()->assign(name);
}

std::uint64_t random_nonce() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>(1)(entropy);
}

void MultiCodec::encode_probe(Batch& batch, const RequestHead& head, std::string& out) {
  request_.Clear();
  for (const Ticket* ticket : batch.tickets) {
    pb::RegionAction& group = *request_.add_regionaction();
    set_region(*group.mutable_region(), ticket->region->name);
    group.mutable_condition()->mutable_row()->assign(ticket->op->row);
    batch.groups.push_back({.end = batch.groups.size() + 1});
  }
  append_request(out, head, request_);
}

void MultiCodec::encode(Batch& batch, const RequestHead& head, std::string& out) {
  if (batch.is_probe) {
    encode_probe(batch, head, out);
    return;
  }
  std::vector<Ticket*>& tickets = batch.tickets;
  if (tickets.size() > 1) {
    arrange(tickets);
  }
  request_.Clear();
  pb::RegionAction* group = nullptr;
  std::size_t cell_bytes = 0;
  for (std::size_t i = 0; i < tickets.size(); ++i) {
    Ticket& ticket = *tickets[i];
    // Under a condition, 2.4 ignores the nonce.
    if (std::holds_alternative<Increment>(ticket.op->request) && !is_atomic(*ticket.op)) {
      ticket.nonce = ticket.nonce != 0 ? ticket.nonce : ++last_nonce_;
      request_.set_noncegroup(nonce_group_);
    }
    if (group == nullptr || !share_group(*tickets[i - 1], ticket)) {
      group = request_.add_regionaction();
      set_region(*group->mutable_region(), ticket.region->name);
      group->set_atomic(is_atomic(*ticket.op));
      batch.groups.push_back({.atomic = group->atomic()});
    }
    add_actions(*group, ticket, i);
    batch.groups.back().end = i + 1;
    cell_bytes += ticket.cell_bytes;
  }

  char* next = append_request(out, head, request_, cell_bytes);
  for (const Ticket* ticket : tickets) {
    for_each_cell(*ticket->op,
                  [&](const Change& change) { next = write_cell(next, ticket->op->row, change); });
  }
}

bool MultiCodec::decode(const Reply& reply, const Batch& batch, std::string_view address) {
  if (!parse_message(reply.message, response_) ||
      static_cast<std::size_t>(response_.regionactionresult_size()) != batch.groups.size()) {
    return false;
  }
  answered_.assign(batch.tickets.size(), false);
  Answers answers{reply, address, batch.tickets, answered_};
  auto result = response_.regionactionresult().begin();
  std::size_t begin = 0;
  for (const Batch::Group& group : batch.groups) {
    if (!answers.take_group(*result++, std::exchange(begin, group.end), group, batch.is_probe)) {
      return false;
    }
  }
  return answers.cells.empty();
}

}  // namespace hbdao::rpc
