#pragma once

#include <hbdao/core/call.hpp>
#include <hbdao/engine/table_tasks.hpp>
#include <hbdao/model/requests.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

/// From a request to the coroutine that answers it.
namespace hbdao::engine {

/// Null unless it is one.
inline model::RowsRequest* as_rows(model::Request& request) {
  return request.verb < Verb::load ? static_cast<model::RowsRequest*>(&request) : nullptr;
}

inline std::string_view operation_name(model::Request& request) {
  constexpr auto names = std::to_array<std::string_view>(
      {"get_all",       "exists_all",    "add_all",       "insert_all",
       "put_all",       "update_all",    "erase_all",     "erase_all",
       "increment_all", "get_entry_all", "put_entry_all", "erase_entry_all",
       "load",          "query",         "page",          "page_number",
       "count",         "erase_where",   "explain",       "ensure",
       "adopt",         "plan",          "apply",         "migrate",
       "indexes",       "check",         "repair",        "backfill",
       "drop_index"});
  static_assert(names.size() == static_cast<std::size_t>(Verb::drop_index) + 1);
  const std::string_view name = names.at(static_cast<std::size_t>(request.verb));
  const model::RowsRequest* rows = as_rows(request);
  return rows != nullptr && !rows->is_batch ? name.substr(0, name.rfind('_')) : name;
}

inline Task<Result<void>> read_results(TableTasks& tasks, Call& call, model::QueryRequest& query) {
  const auto sink = [&](void* entity) {
    ++call.tally.rows_returned;
    query.sink(entity);
  };
  if (query.verb == Verb::query) {
    HBDAO_CO_CHECK(tasks.for_each(call, *query.spec, sink));
  } else if (query.verb == Verb::page) {
    HBDAO_CO_CHECK(
        keeping(query.links, tasks.page(call, *query.spec, query.size, query.text, sink)));
  } else {
    HBDAO_CO_CHECK(keeping(query.links, tasks.page_number(call, *query.spec, query.number,
                                                          query.size, query.cache, sink)));
  }
  if (query.wants_total) {
    call.renew();
    HBDAO_CO_CHECK(keeping(query.count, tasks.count(call, *query.spec)));
  }
  co_return Result<void>();
}

inline Task<Result<void>> answer(TableTasks& tasks, Call& call, model::QueryRequest& query) {
  switch (query.verb) {
    case Verb::count:
      return keeping(query.count, tasks.count(call, *query.spec));
    case Verb::erase_where:
      return keeping(query.count, tasks.erase(call, *query.spec));
    case Verb::explain:
      return keeping(query.text, tasks.explain(call, *query.spec));
    default:
      return read_results(tasks, call, query);
  }
}

inline Task<Result<void>> answer(TableTasks& tasks, Call& call, model::UpkeepRequest& upkeep) {
  const auto report = [&](model::Upkeep job) {
    return keeping(upkeep.report, tasks.upkeep(call, job, upkeep.index, upkeep.options));
  };
  switch (upkeep.verb) {
    case Verb::ensure:
    case Verb::adopt:
    case Verb::apply:
      return tasks.ensure(call, upkeep.verb, upkeep.plan);
    case Verb::plan:
      return tasks.add_to_plan(call, upkeep.plan);
    case Verb::migrate:
      return keeping(upkeep.migrated,
                     upkeep.source != nullptr
                         ? tasks.copy_from(call, *upkeep.source, upkeep.convert, upkeep.migration)
                         : tasks.migrate(call, upkeep.migration));
    case Verb::indexes:
      return keeping(upkeep.indexes, tasks.indexes(call));
    case Verb::check:
      return report(model::Upkeep::check);
    case Verb::repair:
      return report(model::Upkeep::repair);
    case Verb::backfill:
      return report(model::Upkeep::backfill);
    default:
      return tasks.drop_index(call, upkeep.index);
  }
}

/// Puts the outcome into the request, all but the error of the whole call.
inline Task<Result<void>> answer(TableTasks& tasks, Call& call, model::Request& request) {
  if (const model::RowsRequest* rows = as_rows(request)) {
    return tasks.apply(call, rows->verb, rows->slots, rows->edit);
  }
  if (request.verb == Verb::load) {
    auto& load = static_cast<model::LoadRequest&>(request);
    return keeping(load.loaded, tasks.load(call, load.source));
  }
  return request.verb < Verb::ensure
             ? answer(tasks, call, static_cast<model::QueryRequest&>(request))
             : answer(tasks, call, static_cast<model::UpkeepRequest&>(request));
}

}  // namespace hbdao::engine
