#pragma once

#include <hbdao/engine/schema/schema_builder.hpp>
#include <hbdao/engine/table_tasks.hpp>
#include <hbdao/store/faulty_store.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "items.dao.hpp"
#include "world.hpp"

namespace sim {

using hbdao::Errc;
using hbdao::Fault;
using hbdao::model::Upkeep;
using hbdao::model::Verb;

/// The members of any of the item types, so that one client serves them all.
struct Item {
  std::string id{};
  Members members{};
  std::int64_t hits = 0;
  std::int64_t version = 0;
};

struct Build {
  const hbdao::model::EntityType* type;
  void (*pack)(const Item& item, void* entity);
  Item (*unpack)(const void* entity);
  const hbdao::model::Member* counter = nullptr;
};

template <class T>
Build build_of() {
  Build build{&hbdao::detail::entity_type<T>,
              [](const Item& item, void* entity) {
                T& to = *static_cast<T*>(entity);
                to = {item.id, item.members.stamp, item.members.tag, item.members.name,
                      item.members.note};
                if constexpr (requires { to.hits; }) {
                  to.hits = item.hits;
                } else if constexpr (requires { to.version; }) {
                  to.version = item.version;
                }
              },
              [](const void* entity) {
                const T& from = *static_cast<const T*>(entity);
                Item item{from.id, {from.stamp, from.tag, from.name, from.note}};
                if constexpr (requires { from.hits; }) {
                  item.hits = from.hits;
                } else if constexpr (requires { from.version; }) {
                  item.version = from.version;
                }
                return item;
              }};
  if constexpr (requires { T::hits; }) {
    build.counter = &hbdao::columns<T>.hits.hbdao_member;
  }
  return build;
}

/// One process with the real engine. Each call notes in the world's history what it was told.
class Client {
 public:
  Client(World& world, Build build, Duration longest_flight)
      : world_(world),
        build_(build),
        store_(std::make_shared<Network>(world, longest_flight)),
        tokens_(world.number()),
        call_(world.home, world.chance(500) ? 30s : 24h),
        tasks_(store_, options_, tokens_,
               hbdao::engine::SchemaBuilder::build(*build.type, {}).value()) {
    store_.follow([&world](const hbdao::Request& /*request*/) {
      using enum Fault::Kind;
      const int dice = world.calm ? 999 : world.below(1000);
      return Fault{dice < 6    ? stop
                   : dice < 16 ? refuse
                   : dice < 26 ? drop_request
                   : dice < 56 ? drop_reply
                               : none};
    });
  }

  [[nodiscard]] const hbdao::engine::Schema& schema() const { return tasks_.context().schema; }
  [[nodiscard]] bool has_counter() const { return build_.counter != nullptr; }

  Task<hbdao::Result<void>> ensure() { return tasks_.ensure(call(), hbdao::model::Verb::ensure); }

  Task<hbdao::Result<hbdao::IndexReport>> upkeep(Upkeep job, std::string_view index = {}) {
    return tasks_.upkeep(call(), job, index, upkeep_options_);
  }

  Task<hbdao::Result<void>> drop_index(std::string_view index) {
    return tasks_.drop_index(call(), index);
  }

  /// None if the call failed.
  Task<std::optional<std::multiset<std::string>>> ids_in_tag_order() {
    hbdao::model::QuerySpec query;
    query.index = "tag";
    std::multiset<std::string> ids;
    const auto keep = [&](void* entity) { ids.insert(build_.unpack(entity).id); };
    HBDAO_CO_LET(done, tasks_.for_each(call(), query, keep));
    co_return done ? std::optional(ids) : std::nullopt;
  }

  Task<std::optional<Item>> get(std::string id) {
    HBDAO_CO_LET(done, perform(Verb::get, {id}));
    const State seen = done.hit ? State{done.item.members, done.item.hits} : State();
    if (done.code == Errc::none) {
      note(done, "get", [seen, counts = has_counter()](State& state) {
        return state.row == seen.row && (!counts || state.hits == seen.hits);
      });
    }
    co_return done.hit&& done.code == Errc::none ? std::optional(done.item) : std::nullopt;
  }

  /// `insert` or `add`.
  Task<> create(Verb verb, Item item) {
    HBDAO_CO_LET(done, perform(verb, item));
    const State created{item.members, has_counter() ? item.hits : 0};
    if (done.code == Errc::already_exists) {
      note(done, "insert refused", [](State& state) { return state.row.has_value(); });
    } else if (done.may_have_applied()) {
      note(done, "insert", [created](State& state) { return !std::exchange(state, created).row; });
    }
  }

  /// With a version, only over the row that was `read`.
  Task<> put(Item item, std::optional<Item> read = std::nullopt) {
    item.version = read ? read->version : 0;
    HBDAO_CO_LET(done, perform(Verb::put, item));
    const bool versioned = schema().version != nullptr;
    const std::int64_t first_hits = has_counter() ? item.hits : 0;
    if (done.may_have_applied()) {
      note(done, "put", [=](State& state) {
        // Another program's rows have no version to tell them apart.
        const bool fresh = !versioned || (item.version == 0 ? !state.row || state.row->stamp < 0
                                                            : state.row == read->members);
        state = {item.members, state.row ? state.hits : first_hits};
        return fresh;
      });
    }
  }

  /// Takes the stamp of `item`, and those of its members that `which` has a bit for.
  Task<> update(Item item, int which) {
    Members before;
    Members after;
    const auto change = [&](void* entity) {
      Item edited = build_.unpack(entity);
      before = edited.members;
      const Members& given = item.members;
      edited.members = after = {given.stamp, (which & 1) != 0 ? given.tag : before.tag,
                                (which & 2) != 0 ? given.name : before.name,
                                (which & 4) != 0 ? given.note : before.note};
      build_.pack(edited, entity);
    };
    HBDAO_CO_LET(done, perform(Verb::update, item, {change}));
    if (done.code == Errc::not_found) {
      note(done, "update missed", [](State& state) { return !state.row; });
    } else if (done.may_have_applied()) {
      note(done, "update", [=](State& state) { return std::exchange(state.row, after) == before; });
    }
  }

  Task<> erase(std::string id) {
    HBDAO_CO_LET(done, perform(Verb::erase, {id}));
    const bool hit = done.hit || done.code == Errc::outcome_unknown;
    if (done.may_have_applied()) {
      note(done, "erase",
           [hit](State& state) { return std::exchange(state, {}).row.has_value() == hit; });
    }
  }

  Task<> increment(std::string id) {
    HBDAO_CO_LET(done, perform(Verb::increment, {.id = id, .hits = 1}, {.member = build_.counter}));
    if (done.code == Errc::not_found) {
      note(done, "increment missed", [](State& state) { return !state.row; });
    } else if (done.may_have_applied()) {
      note(done, "increment", [done](State& state) {
        ++state.hits;
        return state.row && (done.code != Errc::none || state.hits == done.item.hits);
      });
    }
  }

  /// False unless it certainly succeeded.
  Task<bool> load(Item item) {
    Done done{item, world_.moment()};
    bool given = false;
    const auto source = [&](void* entity) -> hbdao::Result<bool> {
      build_.pack(item, entity);
      return !std::exchange(given, true);
    };
    HBDAO_CO_LET(loaded, tasks_.load(call(), source));
    done.code = loaded ? Errc::none : Errc::outcome_unknown;
    note(done, "load", [item](State& state) { return state.row = item.members, true; });
    co_return loaded.has_value();
  }

 private:
  struct Done {
    Item item;
    Moment start;
    Errc code = Errc::none;
    bool hit = false;

    [[nodiscard]] bool may_have_applied() const {
      return code == Errc::none || code == Errc::outcome_unknown;
    }
  };

  hbdao::Call& call() {
    call_.renew();
    return call_;
  }

  Task<Done> perform(Verb verb, Item item, hbdao::model::Edit edit = {}) {
    const auto entity = hbdao::engine::make_entity(*build_.type);
    build_.pack(item, entity.get());
    hbdao::model::Slot slot{entity.get()};
    const Moment start = world_.moment();
    HBDAO_CO_LET(all, tasks_.apply(call(), verb, std::span(&slot, 1), edit));
    const Errc code = !all ? all.error().code() : slot.error ? slot.error->code() : Errc::none;
    static const std::set expected{Errc::none,
                                   Errc::not_found,
                                   Errc::already_exists,
                                   Errc::conflict,
                                   Errc::duplicate_value,
                                   Errc::unavailable,
                                   Errc::outcome_unknown,
                                   Errc::deadline_exceeded,
                                   Errc::schema_outdated,
                                   Errc::table_missing};
    world_.require(expected.contains(code), "a call failed in a way that no fault explains");
    co_return Done{build_.unpack(entity.get()), start, code, slot.hit};
  }

  void note(const Done& done, const std::string& what, std::function<bool(State&)> apply) {
    world_.events[done.item.id].push_back(
        {what + " " + std::to_string(done.item.members.stamp), std::move(apply), done.start,
         done.code == Errc::outcome_unknown ? Moment() : world_.moment()});
  }

  World& world_;
  Build build_;
  hbdao::FaultyStore store_;
  hbdao::Options options_{.clock = [] { return std::chrono::system_clock::time_point(); }};
  hbdao::UpkeepOptions upkeep_options_;
  hbdao::engine::Tokens tokens_;
  hbdao::Call call_;
  hbdao::engine::TableTasks tasks_;
};

}  // namespace sim
