#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/catalog/catalog_cache.hpp>
#include <hbdao/engine/catalog/ensure.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/query/cursor.hpp>
#include <hbdao/engine/query/describe.hpp>
#include <hbdao/engine/query/pager.hpp>
#include <hbdao/engine/query/row_counter.hpp>
#include <hbdao/engine/read_rows.hpp>
#include <hbdao/engine/schema/schema_builder.hpp>
#include <hbdao/engine/upkeep/copier.hpp>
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

  /// `verb` is `ensure`, `adopt` or `apply`.
  Task<Result<void>> ensure(Call& call, Verb verb, SchemaPlan consent = {}) {
    Ensurer ensurer(context_, call, verb, consent);
    HBDAO_CO_LET(ensured, ensurer.run());
    catalog_.forget();
    if (adder_) {
      adder_->counter().forget();
    }
    co_return ensured;
  }

  Task<Result<void>> add_to_plan(Call& call, SchemaPlan& plan) {
    Survey survey(context_);
    HBDAO_CO_CHECK(survey.take(call));
    for (Difference& difference : survey.differences) {
      if (!difference.step.subject.empty()) {
        plan.steps.push_back(std::move(difference.step));
      }
    }
    co_return Result<void>();
  }

  Task<Result<MigrationReport>> migrate(Call& call, const MigrationOptions& options) {
    if (auto allowed = check_size("parallel", options.parallel, most_parallel); !allowed) {
      co_return allowed.error();
    }
    if (!schema_->foreign) {
      HBDAO_CO_CHECK(ensure(call, Verb::ensure));
    }
    Migrator migrator(context_, call, options);
    HBDAO_CO_LET(report, migrator.run());
    co_return report;
  }

  Task<Result<MigrationReport>> copy_from(Call& call, const model::EntityType& type,
                                          Copier::Convert convert,
                                          const MigrationOptions& options) {
    const auto allowed = check_size("parallel", options.parallel, most_parallel);
    auto schema = allowed ? SchemaBuilder::build(type, *TableNames::create(context_.options))
                          : allowed.error();
    if (!schema) {
      co_return schema.error();
    }
    if ((*schema)->table == schema_->table || schema_->foreign) {
      co_return Error(Errc::invalid_argument, "rows cannot be copied into this table")
          .with("table", schema_->table)
          .with_hint("give the new entity a table(...) of its own, which is not foreign");
    }
    TableTasks source(context_.store, context_.options, context_.tokens, std::move(*schema));
    HBDAO_CO_CHECK(source.catalog_.permit(call, Access::read));
    HBDAO_CO_CHECK(context_.store.describe(call, source.schema_->table));
    HBDAO_CO_CHECK(ensure(call, Verb::ensure));
    Copier copier(source.context_, context_, call, convert, options);
    HBDAO_CO_LET(report, copier.run());
    co_return report;
  }

  /// An error here is every slot's.
  Task<Result<void>> apply(Call& call, Verb verb, std::span<model::Slot> slots,
                           const model::Edit& edit) {
    const bool reads = verb == Verb::get || verb == Verb::exists || verb == Verb::get_entry;
    HBDAO_CO_TRY(permit, catalog_.permit(call, reads ? Access::read : Access::write));
    const std::vector<model::Slot*> pointers = pointers_to(std::span(slots));
    const auto member = bind_edited_member(verb, edit);
    if (!member) {
      co_return member.error();
    }
    if (verb == Verb::get_entry) {
      HBDAO_CO_CHECK(read_entry(call, **member, pointers));
    } else if (reads) {
      const CellList none;
      ReadOrder order{verb == Verb::get ? schema_->whole_entity() : Get{schema_->families},
                      verb == Verb::get ? schema_->cells : none};
      if (!call.time.is_all()) {
        HBDAO_CO_CHECK(look_back(call, order));
      }
      HBDAO_CO_AWAIT(read_rows(context_, call, order, pointers));
    } else if (verb == Verb::add) {
      HBDAO_CO_AWAIT(adder_->add_rows(call, pointers));
    } else if (verb == Verb::increment) {
      if (!permit->settling.empty() &&
          permit->settling.find(fact::column + (*member)->column() + ";") != std::string::npos) {
        co_return Error(Errc::table_missing, "counter is still being added")
            .with("member", (*member)->path);
      }
      const Incrementer incrementer(context_, **member);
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
                             .only_if = edit.only_if ? &*only_if : nullptr,
                             .entry_of = *member,
                             .sets_entry = verb == Verb::put_entry};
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
    if (auto allowed = check_size("parallel", options.parallel, most_parallel); !allowed) {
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
    if (!call.time.is_all()) {
      HBDAO_CO_CHECK(keeping(query->past, catalog_.rewinder(call)));
    }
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
    planned.route.may_repeat = false;  // No row can be erased twice.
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
  static constexpr std::size_t most_parallel = 64;

  static Action action_for(Verb verb) {
    return verb == Verb::insert                                 ? Action::insert
           : verb == Verb::put                                  ? Action::put
           : verb == Verb::erase || verb == Verb::erase_version ? Action::erase
                                                                : Action::update;
  }

  /// Null for a call that is about the whole entity.
  [[nodiscard]] Result<const Field*> bind_edited_member(Verb verb, const model::Edit& edit) const {
    if (edit.member == nullptr) {
      return nullptr;
    }
    auto field = bind_member(*schema_, *edit.member);
    if (field && verb != Verb::increment && !(*field)->is_map()) {
      return Error(Errc::invalid_argument, "map is stored whole, in one cell")
          .with("member", (*field)->path)
          .with_hint("use get and update");
    }
    return field;
  }

  Task<Result<void>> look_back(Call& call, ReadOrder& order) {
    order.get.versions = all_versions;
    return keeping(order.past, catalog_.rewinder(call));
  }

  Task<Result<void>> read_entry(Call& call, const Field& map, Slots one) {
    void* const entity = one[0]->entity;
    const auto columns = columns_with_entry(*schema_, "", map, entity, schema_->key_cells);
    if (!columns) {
      co_return columns.error();
    }
    map.access->map->clear(map.access->write(entity));
    const CellList just_the_map{&map};
    ReadOrder order{Get{schema_->families, 1, *columns}, just_the_map};
    if (!call.time.is_all()) {
      HBDAO_CO_CHECK(look_back(call, order));
    }
    HBDAO_CO_AWAIT(read_rows(context_, call, order, one));
    co_return Result<void>();
  }

  Task<Result<Pager>> open_pager(Call& call, const model::QuerySpec& spec, std::size_t size) {
    const auto allowed = check_size("page size", size, model::max_page_size);
    auto query = allowed ? bind_query(*schema_, spec) : allowed.error();
    if (!query) {
      co_return query.error();
    }
    HBDAO_CO_TRY(permit, catalog_.permit(call, Access::read));
    if (!call.time.is_all()) {
      HBDAO_CO_CHECK(keeping(query->past, catalog_.rewinder(call)));
    }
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
      if (auto outcome = first_error(slots); !outcome) {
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
