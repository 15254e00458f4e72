#include "thrift/admin.hpp"

#include <hbdao/store/table_rules.hpp>

#include <algorithm>
#include <functional>
#include <utility>

#include "thrift/THBaseService.h"
#include "thrift/descriptors.hpp"
#include "wire/remote_store.hpp"

// A gateway's errors seldom name their class, so after a refusal these look at the table instead.
namespace hbdao::thrift::admin {
namespace {

template <class T>
using Request = std::function<void(Service&, T&)>;
struct Nothing {};

Task<Result<bool>> holds(Pool& pool, Call& call, std::string_view table,
                         bool (Service::*question)(const idl::TTableName&)) {
  return pool.read<bool>(call, table,
                         [name = name_of(table), question](Service& service, bool& yes) {
                           yes = (service.*question)(name);
                         });
}

/// Sends it again only while no gateway has taken it.
Task<Result<void>> change(Pool& pool, Call& call, std::string_view table,
                          Request<Nothing> request) {
  for (Retry retry(call);;) {
    HBDAO_CO_LET(done, pool.ask(call, table, request, 0));
    if (done) {
      co_return {};
    }
    const Failure& failure = done.error();
    // The exceptions that caused a refusal cast no doubt on it.
    if (failure.error.code() == Errc::invalid_argument || lost_to_rival(failure.error)) {
      co_return failure.error;
    }
    if (failure.maybe_applied) {
      const bool answered = failure.error.code() == Errc::store_failure;
      co_return answered ? failure.error : outcome_unknown(failure.error);
    }
    HBDAO_CO_CHECK(retry.after(failure));
  }
}

Task<Result<void>> send_family(Pool& pool, Call& call, std::string_view table,
                               const FamilyDescriptor& family,
                               void (Service::*method)(const idl::TTableName&,
                                                       const idl::TColumnFamilyDescriptor&)) {
  const auto message = message_for(family, pool.settings().mode);
  if (!message) {
    co_return message.error();
  }
  const Request<Nothing> request = [name = name_of(table), message, method](Service& service,
                                                                            auto&) {
    (service.*method)(name, *message);
  };
  HBDAO_CO_LET(done, change(pool, call, table, request));
  co_return done;
}

enum class State { missing, enabled, disabled };

/// Waits while the table is between two states.
Task<Result<State>> settled_state(Pool& pool, Call& call, std::string_view table) {
  if (auto checked = check_table_name(table); !checked) {
    co_return checked.error();
  }
  for (Poll poll(call, "the table's regions to open or close");;) {
    HBDAO_CO_TRY(exists, holds(pool, call, table, &Service::tableExists));
    if (!exists) {
      co_return State::missing;
    }
    for (const State state : {State::enabled, State::disabled}) {
      const auto question =
          state == State::enabled ? &Service::isTableEnabled : &Service::isTableDisabled;
      HBDAO_CO_LET(is, holds(pool, call, table, question));
      if (!is && is.error().code() != Errc::table_missing) {
        co_return is.error();
      }
      if (is && *is) {
        co_return state;
      }
    }
    HBDAO_CO_CHECK(poll.pause());
  }
}

Task<Result<void>> require_enabled(Pool& pool, Call& call, std::string_view table) {
  HBDAO_CO_TRY(state, settled_state(pool, call, table));
  if (state == State::enabled) {
    co_return {};
  }
  co_return state == State::missing ? missing_table(table) : disabled_table(table);
}

Task<Result<void>> ensure_namespace(Pool& pool, Call& call, std::string_view table) {
  idl::TNamespaceDescriptor space;
  space.name = split_table_name(table).first;
  const Request<Nothing> look = [space](Service& service, Nothing& /*answer*/) {
    idl::TNamespaceDescriptor found;
    service.getNamespaceDescriptor(found, space.name);
  };
  const Request<Nothing> create = [space](Service& service, Nothing& /*answer*/) {
    service.createNamespace(space);
  };
  HBDAO_CO_LET(found, pool.ask(call, table, look));
  if (found) {
    co_return {};
  }
  HBDAO_CO_LET(created, change(pool, call, table, create));
  co_return created.error().code() == Errc::already_exists ? Result<void>() : created;
}

}  // namespace

Task<Result<std::vector<std::string>>> tables(Pool& pool, Call& call) {
  using Names = std::vector<idl::TTableName>;
  const Request<Names> request = [](Service& service, Names& found) {
    service.getTableNamesByPattern(found, ".*", false);
  };
  HBDAO_CO_TRY(found, pool.read(call, "", request));
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const idl::TTableName& name : found) {
    names.push_back(join_table_name(name.ns, name.qualifier));
  }
  std::ranges::sort(names);
  co_return names;
}

Task<Result<std::vector<std::string>>> split_points(Pool& pool, Call& call,
                                                    std::string_view table) {
  if (auto checked = check_table_name(table); !checked) {
    co_return checked.error();
  }
  using Regions = std::vector<idl::THRegionLocation>;
  const Request<Regions> request = [name = std::string(table)](Service& service, Regions& found) {
    service.getAllRegionLocations(found, name);
  };
  HBDAO_CO_LET(regions, pool.read(call, table, request));
  // The gateway fails on a region that has no server just now. Fewer points only slow the work.
  if (!regions && regions.error().code() != Errc::store_failure) {
    co_return regions.error();
  }
  std::vector<std::string> keys;
  if (!regions || regions->empty()) {
    HBDAO_CO_CHECK(require_enabled(pool, call, table));
    co_return keys;
  }
  for (idl::THRegionLocation& region : *regions) {
    keys.push_back(std::move(region.regionInfo.startKey));
  }
  std::erase(keys, "");
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  co_return keys;
}

Task<Result<TableDescriptor>> read_descriptor(Pool& pool, Call& call, std::string_view table) {
  HBDAO_CO_CHECK(require_enabled(pool, call, table));
  const Request<idl::TTableDescriptor> request = [name = name_of(table)](Service& service,
                                                                         auto& found) {
    service.getTableDescriptor(found, name);
  };
  HBDAO_CO_TRY(descriptor, pool.read(call, table, request));
  co_return descriptor_of(table, descriptor);
}

Task<Result<void>> create_table(Pool& pool, Call& call, const TableSpec& spec) {
  const auto checked = checked_spec(spec);
  if (!checked) {
    co_return checked.error();
  }
  const auto descriptor = message_for(new_table(*checked), pool.settings().mode);
  const Request<Nothing> request = [descriptor, splits = checked->splits](Service& service, auto&) {
    service.createTable(*descriptor, splits);
  };
  for (Poll poll(call, "another client to create or drop the table");;) {
    HBDAO_CO_LET(usable, require_enabled(pool, call, spec.name));
    if (usable.error().code() != Errc::table_missing) {
      co_return usable ? Error(Errc::table_exists, "table already exists") : usable;
    }
    if (pool.settings().mode.framed && !checked->splits.empty()) {
      co_return Error(Errc::unsupported, "a framed gateway would corrupt the table's split keys")
          .with_hint("create the table once through hbase://, or a gateway that is not framed");
    }
    if (!descriptor) {
      co_return descriptor.error();
    }
    if (descriptor->tableName.ns != "default") {
      HBDAO_CO_CHECK(ensure_namespace(pool, call, spec.name));
    }
    HBDAO_CO_LET(created, change(pool, call, spec.name, request));
    // Its message for a table that exists is the same as for one that does not: the name.
    if (created.error().code() != Errc::table_exists &&
        created.error().code() != Errc::table_missing) {
      co_return created;
    }
    HBDAO_CO_CHECK(poll.pause());
  }
}

Task<Result<void>> request_family(Pool& pool, Call& call, std::string_view table,
                                  const FamilyDescriptor& family) {
  HBDAO_CO_LET(added, send_family(pool, call, table, family, &Service::addColumnFamily));
  if (added) {
    co_return added;
  }
  HBDAO_CO_LET(present, read_descriptor(pool, call, table));
  const bool is_there =
      present && std::ranges::count(present->families, family.name, &FamilyDescriptor::name) > 0;
  co_return is_there ? Result<void>() : added;
}

Task<Result<void>> replace_family(Pool& pool, Call& call, std::string_view table,
                                  const FamilyDescriptor& family) {
  return send_family(pool, call, table, family, &Service::modifyColumnFamily);
}

Task<Result<void>> replace_table(Pool& pool, Call& call, const TableDescriptor& table) {
  const auto message = message_for(table, pool.settings().mode);
  if (!message) {
    co_return message.error();
  }
  const Request<Nothing> request = [message](Service& service, auto&) {
    service.modifyTable(*message);
  };
  HBDAO_CO_LET(done, change(pool, call, table.name, request));
  co_return done;
}

Task<Result<void>> drop_table(Pool& pool, Call& call, std::string_view table) {
  HBDAO_CO_TRY(state, settled_state(pool, call, table));
  while (state != State::missing) {
    const bool enabled = state == State::enabled;
    const Request<Nothing> request = [name = name_of(table), enabled](Service& service, auto&) {
      enabled ? service.disableTable(name) : service.deleteTable(name);
    };
    HBDAO_CO_LET(stepped, change(pool, call, table, request));
    if (stepped && !enabled) {
      co_return {};
    }
    // A rival may have taken the step.
    HBDAO_CO_TRY(after, settled_state(pool, call, table));
    if (!stepped && after == state) {
      co_return stepped;
    }
    state = after;
  }
  co_return missing_table(table);
}

}  // namespace hbdao::thrift::admin
