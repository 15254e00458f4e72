#pragma once

#include <hbdao/core/function_ref.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/engine/catalog/facts.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/schema/names.hpp>

#include <chrono>
#include <string>
#include <utility>

namespace hbdao::engine {

/// One entity's row of the catalog, as read at one moment.
struct CatalogRow {
  Row row;
  Facts facts;
  Instant read_at;
};

inline Task<Result<CatalogRow>> read_catalog_row(const Context& context, Call& call) {
  RowOp op{context.schema.catalog_table, context.schema.name, Get{}};
  HBDAO_CO_LET(done, execute_one(context.store, call, op));
  // A guest in others' tables need not be allowed to see any catalog.
  const bool is_hidden = context.schema.foreign && done.error().code() == Errc::denied;
  if (!done && done.error().code() != Errc::table_missing && !is_hidden) {
    co_return done.error();
  }
  CatalogRow read{std::move(op.found), {}, call.now()};
  for (const Cell& cell : read.row.cells) {
    if (cell.qualifier != marker_qualifier) {
      read.facts.emplace(cell.qualifier, cell.value);
    }
  }
  co_return read;
}

inline Task<Result<void>> pause_before_retry(const Schema& schema, Call& call, int attempt) {
  HBDAO_CO_AWAIT(call.back_off(attempt, std::chrono::microseconds(100)));
  if (call.expired()) {
    co_return Error(call.cancelled() ? Errc::deadline_exceeded : Errc::conflict,
                    "catalog row kept changing")
        .with("table", schema.table);
  }
  co_return Result<void>();
}

/// Replaces the row's facts; false if it has changed since it was read, or the reply is lost.
inline Task<Result<bool>> write_catalog_row(const Context& context, Call& call,
                                            const CatalogRow& read, const Facts& facts) {
  Mutation mutation;
  const Cell* marker = read.row.find(default_family, marker_qualifier);
  mutation.guard =
      Guard{default_family, marker_qualifier, std::string(marker != nullptr ? marker->value : "")};
  mutation.put(default_family, marker_qualifier, context.tokens.next());
  for (const auto& [name, value] : facts) {
    mutation.put(default_family, name, value);
  }
  for (const Cell& cell : read.row.cells) {
    if (&cell != marker && !facts.contains(cell.qualifier)) {
      mutation.remove(cell.family, cell.qualifier, cell.timestamp);
    }
  }
  HBDAO_CO_AWAIT(call.home().sleep_until(context.next_tick(read.read_at)));
  RowOp op{context.schema.catalog_table, context.schema.name, std::move(mutation)};
  HBDAO_CO_LET(done, execute_one(context.store, call, op));
  if (!done && (done.error().code() != Errc::outcome_unknown || call.expired())) {
    co_return done.error();
  }
  co_return done&& op.applied;
}

/// Applies `edit` to the row's facts atomically, and gives the facts that result.
/// `edit` runs again after a rival's write or a lost reply, so it must be idempotent.
inline Task<Result<Facts>> edit_catalog_row(const Context& context, Call& call,
                                            FunctionRef<Result<void>(Facts&)> edit) {
  for (int attempt = 0;; ++attempt) {
    HBDAO_CO_TRY(stored, read_catalog_row(context, call));
    Facts facts = stored.facts;
    if (auto edited = edit(facts); !edited) {
      co_return edited.error();
    }
    if (facts == stored.facts) {
      co_return facts;
    }
    HBDAO_CO_TRY(written, write_catalog_row(context, call, stored, facts));
    if (written) {
      co_return facts;
    }
    HBDAO_CO_CHECK(pause_before_retry(context.schema, call, attempt));
  }
}

}  // namespace hbdao::engine
