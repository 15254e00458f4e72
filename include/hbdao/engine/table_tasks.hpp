#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/catalog/ensure.hpp>
#include <hbdao/engine/catalog/permit.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/query/cursor.hpp>
#include <hbdao/engine/query/describe.hpp>
#include <hbdao/engine/query/pager.hpp>
#include <hbdao/engine/query/row_counter.hpp>
#include <hbdao/engine/upkeep/index_keeper.hpp>
#include <hbdao/engine/write/adder.hpp>
#include <hbdao/engine/write/batch.hpp>
#include <hbdao/engine/write/incrementer.hpp>
#include <hbdao/engine/write/loader.hpp>
#include <hbdao/model/engine.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Every call on one entity's tables, as a coroutine. Safe to call concurrently.
class TableTasks {
 public:
  TableTasks(Store& store, const Options& options, Tokens& tokens,
             std::unique_ptr<const Schema> schema)
      : schema_(std::move(schema)),
        context_{store, store.traits(), options, tokens, *schema_, catalog_} {
    if (schema_->serial != nullptr) {
      adder_.emplace(context_);
    }
  }

  [[nodiscard]] const Context& context() const { return context_; }

  Task<Result<void>> ensure(Call& call, model::Adoption adoption) {
    Ensurer ensurer(context_, call, catalog_.ours());
    HBDAO_CO_LET(ensured, ensurer.run(adoption));
    catalog_.forget();
    if (adder_) {
      adder_->counter().forget();
    }
    co_return ensured;
  }

  /// An error here is every slot's.
  Task<Result<void>> apply(Call& call, Verb verb, std::span<model::Slot> slots,
                           const model::Edit& edit) {
    const bool reads = verb == Verb::get || verb == Verb::exists;
    HBDAO_CO_TRY(permit, catalog_.permit(call, reads ? Access::read : Access::write));
    const std::vector<model::Slot*> pointers = pointers_to(std::span(slots));
    if (reads) {
      HBDAO_CO_AWAIT(read_rows(context_, call, verb, pointers));
    } else if (verb == Verb::add) {
      HBDAO_CO_AWAIT(adder_->add_rows(call, pointers));
    } else if (verb == Verb::increment) {
      const auto counter = bind_member(*schema_, *edit.counter);
      if (!counter) {
        co_return counter.error();
      }
      if (!permit->settling.empty() &&
          permit->settling.find(fact::column + (*counter)->column() + ";") != std::string::npos) {
        co_return Error(Errc::table_missing, "counter is still being added")
            .with("member", (*counter)->path);
      }
      const Incrementer incrementer(context_, **counter);
      HBDAO_CO_AWAIT(incrementer.run(call, pointers));
    } else {
      const auto only_if = bind_test(*schema_, edit.only_if.get());
      if (!only_if) {
        co_return only_if.error();
      }
      const WriteOrder order{.action = action_for(verb),
                             .checks_version = schema_->version != nullptr &&
                                               (verb == Verb::put || verb == Verb::erase_version),
                             .returns_entity = verb == Verb::update,
                             .change = edit.change,
                             .only_if = edit.only_if ? &*only_if : nullptr};
      HBDAO_CO_AWAIT(write_rows(context_, call, order, pointers));
    }
    co_return Result<void>();
  }

  Task<Result<std::vector<IndexStatus>>> indexes(Call& call) {
    HBDAO_CO_TRY(stored, read_catalog_row(context_, call));
    for (const Index& index : schema_->indexes) {
      stored.facts.emplace(fact::state + index.name, "");
    }
    co_return recorded_indexes(stored.facts);
  }

  Task<Result<IndexReport>> upkeep(Call& call, model::Upkeep job, std::string_view index,
                                   const UpkeepOptions& options) {
    if (auto allowed = check_size("parallel", options.parallel, 64); !allowed) {
      co_return allowed.error();
    }
    IndexKeeper keeper(context_, call, options);
    HBDAO_CO_LET(report, job == model::Upkeep::backfill ? keeper.backfill(std::string(index))
                                                        : keeper.inspect(job));
    co_return report;
  }

  Task<Result<void>> drop_index(Call& call, std::string_view index) {
    const UpkeepOptions options;
    IndexKeeper keeper(context_, call, options);
    HBDAO_CO_LET(dropped, keeper.drop(std::string(index)));
    co_return dropped;
  }

  Task<Result<std::size_t>> load(Call& call, model::Source source) {
    Loader loader(context_, call, adder_ ? &*adder_ : nullptr, source);
    HBDAO_CO_LET(loaded, loader.run());
    co_return loaded;
  }

  /// What a plan's rows are wanted for.
  enum class Purpose { results, keys };

  Task<Result<Plan>> plan(Call& call, const model::QuerySpec& spec,
                          Purpose purpose = Purpose::results) {
    auto query = bind_query(*schema_, spec);
    if (!query) {
      co_return query.error();
    }
    if (purpose == Purpose::keys) {
      query->select.emplace();
      if (!spec.limit) {
        query->order.clear();
      }
    }
    HBDAO_CO_TRY(permit, catalog_.permit(call, Access::read));
    co_return Planner::plan(context_, *permit, std::move(*query));
  }

  Task<Result<void>> for_each(Call& call, const model::QuerySpec& spec, model::Sink sink) {
    HBDAO_CO_TRY(planned, plan(call, spec));
    const auto visit = [sink](Match& match) { sink(match.entity.get()); };
    Cursor cursor(context_, call, planned, spec.limit.value_or(unlimited));
    HBDAO_CO_LET(done, cursor.drain(visit));
    co_return done;
  }

  Task<Result<model::PageLinks>> page(Call& call, const model::QuerySpec& spec, std::size_t size,
                                      std::string_view token, model::Sink sink) {
    HBDAO_CO_TRY(pager, open_pager(call, spec, size));
    HBDAO_CO_LET(links, pager.at_token(call, token, sink));
    co_return links;
  }

  Task<Result<model::PageLinks>> page_number(Call& call, const model::QuerySpec& spec,
                                             std::size_t number, std::size_t size, PageCache* cache,
                                             model::Sink sink) {
    if (number == 0) {
      co_return Error(Errc::invalid_argument, "page numbers start at 1");
    }
    HBDAO_CO_TRY(pager, open_pager(call, spec, size));
    HBDAO_CO_LET(links, pager.at_number(call, number, cache, sink));
    co_return links;
  }

  Task<Result<std::size_t>> count(Call& call, const model::QuerySpec& spec) {
    // How many rows there are does not depend on which of them a limit keeps.
    model::QuerySpec unordered = spec;
    unordered.order.clear();
    HBDAO_CO_TRY(planned, plan(call, unordered, Purpose::keys));
    RowCounter counter(context_, call, planned);
    HBDAO_CO_LET(total, counter.run());
    co_return total;
  }

  Task<Result<std::size_t>> erase(Call& call, const model::QuerySpec& spec) {
    HBDAO_CO_TRY(planned, plan(call, spec, Purpose::keys));
    Cursor cursor(context_, call, planned, spec.limit.value_or(unlimited));
    std::size_t erased = 0;
    HBDAO_CO_LET(done,
                 cursor.close_after(erase_matches(call, cursor, planned.query.where, erased)));
    if (!done) {
      co_return done.error().with("erased", erased);
    }
    co_return erased;
  }

  Task<Result<std::string>> explain(Call& call, const model::QuerySpec& spec) {
    HBDAO_CO_TRY(planned, plan(call, spec));
    co_return describe(*schema_, planned);
  }

 private:
  static Action action_for(Verb verb) {
    return verb == Verb::insert   ? Action::insert
           : verb == Verb::put    ? Action::put
           : verb == Verb::update ? Action::update
                                  : Action::erase;
  }

  Task<Result<Pager>> open_pager(Call& call, const model::QuerySpec& spec, std::size_t size) {
    const auto allowed = check_size("page size", size, model::max_page_size);
    auto query = allowed ? bind_query(*schema_, spec) : allowed.error();
    if (!query) {
      co_return query.error();
    }
    HBDAO_CO_TRY(permit, catalog_.permit(call, Access::read));
    co_return Pager(context_, std::move(permit), std::move(*query), size);
  }

  Task<Result<void>> erase_matches(Call& call, Cursor& cursor, const Test& where,
                                   std::size_t& erased) {
    const WriteOrder order{.action = Action::erase, .only_if = &where};
    for (bool more = true; more;) {
      std::vector<OwnedEntity> entities;
      std::vector<model::Slot> slots;
      const auto keep = [&](Match& match) {
        slots.push_back({entities.emplace_back(std::move(match.entity)).get()});
      };
      HBDAO_CO_CHECK(catalog_.permit(call, Access::write));
      HBDAO_CO_TRY(continues, cursor.next(keep));
      more = continues;
      const std::vector<model::Slot*> pointers = pointers_to(std::span(slots));
      HBDAO_CO_AWAIT(write_rows(context_, call, order, pointers));
      erased += static_cast<std::size_t>(std::ranges::count(slots, true, &model::Slot::hit));
      if (auto outcome = first_failure(slots); !outcome) {
        co_return outcome;
      }
    }
    co_return Result<void>();
  }

  std::unique_ptr<const Schema> schema_;
  Context context_;
  CatalogCache catalog_{context_};
  std::optional<Adder> adder_;
};

}  // namespace hbdao::engine
