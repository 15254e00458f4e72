#include "wire/remote_store.hpp"

#include <hbdao/store/table_rules.hpp>

#include <algorithm>
#include <string>

#include "wire/retry.hpp"

namespace hbdao::wire {
namespace {

/// Whether one of `wanted` is back at what it was `before`, as it is after a rival has sent a
/// description that it had read earlier. A third value is the rival's own wish, and stands.
bool was_undone(const Attributes& wanted, const Attributes& before, const Attributes& now) {
  const auto value_in = [](const Attributes& values, const std::string& name) {
    const auto found = values.find(name);
    return found == values.end() ? std::string_view() : found->second;
  };
  return std::ranges::any_of(wanted, [&](const auto& entry) {
    const std::string_view value = value_in(now, entry.first);
    return value != entry.second && value == value_in(before, entry.first);
  });
}

}  // namespace

Error disabled_table(std::string_view table) {
  return Error(Errc::unavailable, "table is disabled").with("table", table);
}

std::string join_table_name(std::string_view space, std::string_view name) {
  return (space.empty() || space == "default" ? "" : std::string(space) + ":").append(name);
}

std::pair<std::string_view, std::string_view> split_table_name(std::string_view table) {
  const auto colon = table.find(':');
  return {colon == std::string_view::npos ? "default" : table.substr(0, colon),
          table.substr(colon + 1)};
}

Result<void> check_remote_limits(const RowOp& op) {
  if (auto checked = check_limits(op); !checked) {
    return checked;
  }
  return check_each_family(op, [&op](std::string_view family) -> Result<void> {
    if (family.empty() || family.size() > max_family_bytes) {
      return missing_family(op.table, family).with("row", op.row);
    }
    return {};
  });
}

bool is_atomic(const RowOp& op) {
  const auto* mutation = std::get_if<Mutation>(&op.request);
  return guard_of(op) != nullptr || (mutation != nullptr && mutation->deletes() != 0 &&
                                     mutation->deletes() != mutation->size());
}

void give_up(RowOp& op, const Error& error) {
  op.error = with_table(error, op.table).with("row", op.row);
}

Task<Result<TableSpec>> RemoteStore::describe(Call& call, std::string_view table) {
  return naming_table(table, served_spec(call, table));
}

Task<Result<void>> RemoteStore::add_family(Call& call, std::string_view table,
                                           const FamilySpec& family) {
  return naming_table(table, ensure_family(call, table, family));
}

Task<Result<void>> RemoteStore::alter_family(Call& call, std::string_view table,
                                             const FamilySpec& family) {
  return naming_table(table, set_values(call, table, family.name, values_of(family),
                                        check_family_spec(table, family)));
}

Task<Result<void>> RemoteStore::alter_table(Call& call, std::string_view table,
                                            const Attributes& attributes) {
  return naming_table(
      table, set_values(call, table, "", attributes, check_table_attributes(table, attributes)));
}

Task<Result<TableSpec>> RemoteStore::served_spec(Call& call, std::string_view table) {
  for (Poll poll(call, "the regions to reopen with a new family");;) {
    HBDAO_CO_TRY(descriptor, read_descriptor(call, table));
    const auto found = spec_of(std::move(descriptor));
    if (!found || found->families.size() == 1) {
      co_return found;
    }
    HBDAO_CO_TRY(ready, regions_have(call, table, found->families));
    if (ready) {
      co_return found;
    }
    HBDAO_CO_CHECK(poll.pause());
  }
}

Task<Result<void>> RemoteStore::ensure_family(Call& call, std::string_view table,
                                              const FamilySpec& family) {
  if (auto checked = check_family_spec(table, family); !checked) {
    co_return checked;
  }
  const FamilyDescriptor descriptor = new_family(family);
  for (Poll poll(call, "the family to be added");;) {
    HBDAO_CO_TRY(present, served_spec(call, table));
    if (std::ranges::binary_search(present.families, family.name, {}, &FamilySpec::name)) {
      co_return {};
    }
    HBDAO_CO_LET(added, request_family(call, table, descriptor));
    if (!added && added.error().code() != Errc::already_exists && !lost_to_rival(added.error())) {
      co_return added;
    }
    HBDAO_CO_CHECK(poll.pause());
  }
}

/// A family is sent even if the master shows it so already: only the end of its own procedure tells
/// a client that the regions have it too. A table is not, lest it drop a family added meanwhile.
Task<Result<void>> RemoteStore::set_values(Call& call, std::string_view table,
                                           std::string_view family, Attributes values,
                                           Result<void> allowed) {
  if (!allowed) {
    co_return allowed;
  }
  constexpr int most_changes = 10;
  int changes = 0;
  Attributes before;
  bool accepted = false;
  for (Poll poll(call, "other changes to the table to end");;) {
    HBDAO_CO_TRY(live, read_descriptor(call, table));
    const auto part = std::ranges::find(live.families, family, &FamilyDescriptor::name);
    if (!family.empty() && part == live.families.end()) {
      co_return missing_family(table, family);
    }
    Attributes& target = family.empty() ? live.values : part->values;
    if (accepted && !was_undone(values, before, target)) {
      co_return {};
    }
    if (changes == most_changes) {
      co_return Error(Errc::conflict, "something keeps undoing the change to the table");
    }
    before = target;
    set_attributes(target, values);
    if (family.empty() && target == before) {
      co_return {};
    }
    auto replacing =
        family.empty() ? replace_table(call, live) : replace_family(call, table, *part);
    const Result<void> replaced = co_await replacing;
    accepted = replaced.has_value();
    if (accepted) {
      ++changes;
      call.renew();
    } else if (lost_to_rival(replaced.error())) {
      HBDAO_CO_CHECK(poll.pause());
    } else {
      co_return replaced;
    }
  }
}

/// The master lists a new family before the regions have reopened with it.
Task<Result<bool>> RemoteStore::regions_have(Call& call, std::string_view table,
                                             const std::vector<FamilySpec>& families) {
  std::vector<std::string> names(families.size());
  std::ranges::transform(families, names.begin(), &FamilySpec::name);
  HBDAO_CO_TRY(keys, split_points(call, table));
  keys.emplace_back(1, '\0');
  std::vector<RowOp> probes(keys.size());
  std::vector<RowOp*> pointers;
  for (RowOp& probe : probes) {
    probe.table = table;
    probe.row = keys[pointers.size()];
    std::get<Get>(probe.request).families = names;
    pointers.push_back(&probe);
  }
  HBDAO_CO_AWAIT(execute(call, pointers));
  for (const RowOp& probe : probes) {
    if (probe.error && probe.error->code() == Errc::family_missing) {
      co_return false;
    }
    if (probe.error && call.expired()) {
      co_return *probe.error;
    }
  }
  co_return true;
}

}  // namespace hbdao::wire
