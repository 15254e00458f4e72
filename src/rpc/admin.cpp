#include "rpc/admin.hpp"

#include <hbdao/store/table_rules.hpp>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "rpc/multi.hpp"
#include "wire/hbdao_master.pb.h"
#include "wire/remote_store.hpp"
#include "wire/retry.hpp"

namespace hbdao::rpc::admin {
namespace {

void set_table_name(pb::TableName& out, std::string_view table) {
  const auto [space, qualifier] = split_table_name(table);
  out.mutable_namespace_()->assign(space);
  out.mutable_qualifier()->assign(qualifier);
}

using Pairs = google::protobuf::RepeatedPtrField<pb::BytesBytesPair>;

void set_values(Pairs& out, const Attributes& values) {
  for (const auto& [name, value] : values) {
    pb::BytesBytesPair& pair = *out.Add();
    pair.set_first(name);
    pair.set_second(value);
  }
}

Attributes read_values(const Pairs& pairs) {
  Attributes values;
  for (const pb::BytesBytesPair& pair : pairs) {
    values[pair.first()] = pair.second();
  }
  return values;
}

void set_family(pb::ColumnFamilySchema& out, const FamilyDescriptor& family) {
  out.set_name(family.name);
  set_values(*out.mutable_attributes(), family.values);
  for (const auto& [name, value] : family.configuration) {
    pb::NameStringPair& pair = *out.add_configuration();
    pair.set_name(name);
    pair.set_value(value);
  }
}

FamilyDescriptor read_family(const pb::ColumnFamilySchema& schema) {
  FamilyDescriptor family{schema.name(), read_values(schema.attributes())};
  for (const pb::NameStringPair& pair : schema.configuration()) {
    family.configuration[pair.name()] = pair.value();
  }
  return family;
}

void set_table(pb::TableSchema& out, const TableDescriptor& table) {
  set_table_name(*out.mutable_table_name(), table.name);
  set_values(*out.mutable_attributes(), table.values);
  for (const FamilyDescriptor& family : table.families) {
    set_family(*out.add_column_families(), family);
  }
}

Task<Result<void>> read_master(Cluster& cluster, Call& call, std::string_view method,
                               const Message& request, Message& response) {
  for (Retry retry(call);;) {
    HBDAO_CO_LET(reply, cluster.ask_master(call, method, request, response));
    if (reply) {
      co_return {};
    }
    HBDAO_CO_CHECK(retry.after(reply.error()));
  }
}

/// Waits for a procedure that the master has accepted. A failed one has been rolled back.
Task<Outcome<void>> await_procedure(Cluster& cluster, Call& call, std::uint64_t id) {
  pb::GetProcedureResultRequest request;
  request.set_proc_id(id);
  pb::GetProcedureResultResponse response;
  for (Poll poll(call, "the master");;) {
    HBDAO_CO_LET(asked, read_master(cluster, call, "getProcedureResult", request, response));
    if (!asked) {
      co_return Failure{outcome_unknown(asked.error())};
    }
    if (response.state() == pb::GetProcedureResultResponse::NOT_FOUND) {
      co_return Failure{outcome_unknown(Error(Errc::store_failure, "master lost the procedure"))};
    }
    if (response.has_exception()) {
      const pb::GenericExceptionMessage& cause = response.exception().generic_exception();
      co_return classify_exception(cause.class_name(), cause.message(), Scope::request);
    }
    if (response.state() == pb::GetProcedureResultResponse::FINISHED) {
      co_return {};
    }
    HBDAO_CO_LET(paused, poll.pause());
    if (!paused) {
      co_return Failure{outcome_unknown(paused.error())};
    }
  }
}

/// Has the master run a procedure to its end. By its nonce, which outlasts a change of master, a
/// request that comes again starts nothing new.
template <class Request>
Task<Result<void>> run_procedure(Cluster& cluster, Call& call, std::string_view method,
                                 Request& request) {
  request.set_nonce_group(random_nonce());
  request.set_nonce(1);
  bool maybe_started = false;
  for (Retry retry(call);;) {
    pb::CreateTableResponse started;
    HBDAO_CO_LET(reply, cluster.ask_master(call, method, request, started));
    if (reply) {
      HBDAO_CO_LET(ended, await_procedure(cluster, call, started.proc_id()));
      if (ended) {
        co_return {};
      }
      reply = ended.error();
      maybe_started = false;
      request.set_nonce(request.nonce() + 1);
    } else if (reply.error().error.context("exception") != "DoNotRetryIOException") {
      // That class is how the master refuses a schema; anything else may follow acceptance.
      maybe_started = maybe_started || reply.error().maybe_applied;
    }
    if (lost_to_rival(reply.error().error)) {
      co_return reply.error().error;
    }
    HBDAO_CO_LET(paused, retry.after(reply.error()));
    if (!paused) {
      co_return maybe_started ? outcome_unknown(paused.error()) : paused.error();
    }
  }
}

Task<Result<void>> send_family(Cluster& cluster, Call& call, std::string_view method,
                               std::string_view table, const FamilyDescriptor& family) {
  pb::AddColumnRequest request;
  set_table_name(*request.mutable_table_name(), table);
  set_family(*request.mutable_column_families(), family);
  HBDAO_CO_LET(done, run_procedure(cluster, call, method, request));
  co_return done;
}

/// Waits while the table is being created or enabled, and gives any other state.
Task<Result<TableState>> settled_state(Cluster& cluster, Call& call, std::string_view table) {
  Retry retry(call);
  for (Poll poll(call, "the table's regions to open");;) {
    HBDAO_CO_LET(state, cluster.table_state(call, table));
    if (!state) {
      HBDAO_CO_CHECK(retry.after(state.error()));
    } else if (*state == TableState::enabling) {
      HBDAO_CO_CHECK(poll.pause());
    } else {
      co_return *state;
    }
  }
}

Task<Result<void>> require_enabled(Cluster& cluster, Call& call, std::string_view table) {
  HBDAO_CO_TRY(state, settled_state(cluster, call, table));
  if (state == TableState::enabled) {
    co_return {};
  }
  co_return state == TableState::missing ? missing_table(table) : disabled_table(table);
}

/// Asks each server once. `parts` are a table's regions, last first.
Task<Outcome<std::vector<RegionLoad>>> ask_for_loads(
    Cluster& cluster, Call& call, const std::vector<std::pair<RegionPtr, KeyRange>>& parts) {
  std::set<const Channel*> asked;
  std::map<std::string, pb::RegionLoad> reported;
  std::vector<RegionLoad> loads;
  for (const auto& [served, range] : parts) {
    const Region& region = *served;
    if (asked.insert(region.server).second) {
      pb::GetRegionLoadRequest request;
      set_table_name(*request.mutable_table_name(), region.table);
      pb::GetRegionLoadResponse response;
      HBDAO_CO_CHECK(cluster.ask_admin(call, region, "GetRegionLoad", request, response));
      for (const pb::RegionLoad& load : response.region_loads()) {
        reported[load.region_specifier().value()] = load;
      }
    }
    const auto found = reported.find(region.name);
    if (found == reported.end()) {
      co_return Failure{Error(Errc::unavailable, "region is not on its server")
                            .with("region", region.name)
                            .with("server", region.server->address()),
                        Remedy::relocate};
    }
    const pb::RegionLoad& load = found->second;
    loads.push_back({region.name, range.begin, region.server->address(),
                     std::uint64_t{load.storefile_size_mb()} + load.mem_store_size_mb(),
                     load.read_requests_count(), load.write_requests_count()});
  }
  std::ranges::reverse(loads);
  co_return loads;
}

}  // namespace

Task<Result<std::vector<std::string>>> split_points(Cluster& cluster, Call& call,
                                                    std::string_view table) {
  cluster.cache().forget_table(table);
  const KeyRange everything;
  HBDAO_CO_TRY(parts, cluster.cover(call, table, everything));
  std::vector<std::string> keys;
  for (auto part = parts.rbegin() + 1; part != parts.rend(); ++part) {
    keys.push_back(std::move(part->second.begin));
  }
  co_return keys;
}

Task<Result<std::vector<RegionLoad>>> region_loads(Cluster& cluster, Call& call,
                                                   std::string_view table) {
  for (Retry retry(call);;) {
    cluster.cache().forget_table(table);
    const KeyRange everything;
    HBDAO_CO_TRY(parts, cluster.cover(call, table, everything, retry.failures()));
    HBDAO_CO_LET(loads, ask_for_loads(cluster, call, parts));
    if (loads) {
      co_return std::move(*loads);
    }
    HBDAO_CO_CHECK(retry.after(loads.error()));
  }
}

Task<Result<std::vector<std::string>>> tables(Cluster& cluster, Call& call) {
  const pb::GetTableNamesRequest request;
  pb::GetTableNamesResponse response;
  HBDAO_CO_CHECK(read_master(cluster, call, "GetTableNames", request, response));
  std::vector<std::string> names;
  for (const pb::TableName& name : response.table_names()) {
    names.push_back(join_table_name(name.namespace_(), name.qualifier()));
  }
  std::ranges::sort(names);
  co_return names;
}

Task<Result<TableDescriptor>> read_descriptor(Cluster& cluster, Call& call,
                                              std::string_view table) {
  pb::GetTableDescriptorsRequest request;
  set_table_name(*request.add_table_names(), table);
  HBDAO_CO_CHECK(require_enabled(cluster, call, table));
  pb::GetTableDescriptorsResponse response;
  HBDAO_CO_CHECK(read_master(cluster, call, "GetTableDescriptors", request, response));
  if (response.table_schema().empty()) {
    co_return missing_table(table);
  }
  const pb::TableSchema& schema = response.table_schema(0);
  TableDescriptor found{std::string(table), {}, read_values(schema.attributes())};
  std::ranges::transform(schema.column_families(), std::back_inserter(found.families), read_family);
  co_return found;
}

Task<Result<void>> create_table(Cluster& cluster, Call& call, const TableSpec& spec) {
  const auto checked = checked_spec(spec);
  if (!checked) {
    co_return checked.error();
  }
  pb::CreateTableRequest request;
  pb::TableSchema& schema = *request.mutable_table_schema();
  set_table(schema, new_table(*checked));
  for (const std::string& key : checked->splits) {
    request.add_split_keys(key);
  }
  pb::CreateNamespaceRequest namespace_request;
  namespace_request.mutable_namespacedescriptor()->set_name(schema.table_name().namespace_());

  for (Poll poll(call, "another client to create or drop the table");;) {
    HBDAO_CO_LET(created, run_procedure(cluster, call, "CreateTable", request));
    if (created.error().code() == Errc::table_missing) {
      HBDAO_CO_LET(made, run_procedure(cluster, call, "CreateNamespace", namespace_request));
      if (!made && made.error().code() != Errc::already_exists) {
        co_return made;
      }
    } else if (created.error().code() == Errc::table_exists) {
      // A rival's table has no state until its creation is well under way.
      HBDAO_CO_LET(usable, require_enabled(cluster, call, spec.name));
      if (usable.error().code() != Errc::table_missing) {
        co_return usable ? created : usable;
      }
    } else {
      cluster.cache().forget_table(spec.name);
      co_return created;
    }
    HBDAO_CO_CHECK(poll.pause());
  }
}

Task<Result<void>> request_family(Cluster& cluster, Call& call, std::string_view table,
                                  const FamilyDescriptor& family) {
  return send_family(cluster, call, "AddColumn", table, family);
}

Task<Result<void>> replace_family(Cluster& cluster, Call& call, std::string_view table,
                                  const FamilyDescriptor& family) {
  return send_family(cluster, call, "ModifyColumn", table, family);
}

Task<Result<void>> replace_table(Cluster& cluster, Call& call, const TableDescriptor& table) {
  pb::ModifyTableRequest request;
  set_table_name(*request.mutable_table_name(), table.name);
  set_table(*request.mutable_table_schema(), table);
  HBDAO_CO_LET(done, run_procedure(cluster, call, "ModifyTable", request));
  co_return done;
}

Task<Result<void>> drop_table(Cluster& cluster, Call& call, std::string_view table) {
  pb::DisableTableRequest disable;
  set_table_name(*disable.mutable_table_name(), table);
  pb::DeleteTableRequest remove;
  set_table_name(*remove.mutable_table_name(), table);
  for (Poll poll(call, "the table to be disabled");;) {
    HBDAO_CO_TRY(state, settled_state(cluster, call, table));
    if (state == TableState::missing) {
      co_return missing_table(table);
    }
    const bool enabled = state == TableState::enabled;
    HBDAO_CO_LET(stepped, enabled ? run_procedure(cluster, call, "DisableTable", disable)
                                  : run_procedure(cluster, call, "DeleteTable", remove));
    cluster.cache().forget_table(table);
    // The master refuses a step as `unavailable` when a rival has just changed the table's state.
    if (stepped ? !enabled : stepped.error().code() != Errc::unavailable || call.expired()) {
      co_return stepped;
    }
    HBDAO_CO_CHECK(poll.pause());
  }
}

}  // namespace hbdao::rpc::admin
