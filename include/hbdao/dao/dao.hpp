#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/dao/database.hpp>
#include <hbdao/dao/query.hpp>
#include <hbdao/mapping/entity_type.hpp>
#include <hbdao/model/engine.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace hbdao {
namespace detail {

/// Stands in for an entity whose key has been reported as wrong, to spare further errors.
struct NoKeyAccess {
  struct Key {
    Key(const auto&... /*anything*/) {}
  };
  static void set(const auto& /*entity*/, const Key& /*key*/) {}
};

template <class Fields>
struct KeyTraits {
  using Access = NoKeyAccess;
  static constexpr bool can_add = true;
};

template <class... Parts>
struct KeyTraits<KeyFields<Parts...>> {
  using Access = typename KeyFields<Parts...>::Access;
  static constexpr bool can_add = KeyFields<Parts...>::has_serial;
};

}  // namespace detail

/// Stores and finds the entities of one type.
///
/// Each write is atomic within its row, and keeps the row's index entries. A write that fails
/// was not applied, unless its error is `Errc::outcome_unknown`.
/// A batch form takes any range or a braced list, and gives one outcome per input, in order.
/// Inputs with the same key take effect in that order.
/// Threads: cheap to copy, and safe to share.
template <class T>
class Dao {
  using Traits = detail::KeyTraits<detail::KeyFieldsFor<T>>;
  using KeyAccess = typename Traits::Access;
  using Verb = model::Verb;

 public:
  /// The key's member; or a tuple of its members, written `{user, post}`.
  using Key = typename KeyAccess::Key;

  explicit Dao(const Database& database) : table_(database.table(detail::entity_type<T>)) {}

  /// Stores `entity` under the next serial key, whatever its id was, and returns it with that id.
  /// Never overwrites a row.
  Result<T> add(T entity) const {
    require_serial();
    return one<as_entity>(Verb::add, entity);
  }

  /// Fails with `Errc::already_exists` if the key is taken.
  Result<void> insert(const T& entity) const { return one<as_done>(Verb::insert, entity); }

  /// Creates or replaces. Null members lose their cells; columns that `T` does not map stay, and
  /// so do an existing row's counters. With a `version` member, it fails with `Errc::conflict`
  /// unless the entity has the row's version, or 0 if there is no row.
  Result<void> put(const T& entity) const { return one<as_done>(Verb::put, entity); }

  /// A missing row is an empty optional.
  Result<std::optional<T>> get(const Key& key) const {
    return one<as_optional>(Verb::get, probe(key));
  }

  Result<bool> exists(const Key& key) const { return one<as_hit>(Verb::exists, probe(key)); }

  /// Reads the entity, lets `change` edit it, writes the changed members, and returns it.
  /// If another writer came between, it starts again, so `change` may run more than once.
  /// `change` may call the DAO, and must leave the key alone. If it throws, nothing is written.
  /// Fails with `Errc::not_found` if there is no row.
  Result<T> update(const Key& key, std::invocable<T&> auto&& change) const {
    const auto erased = erase_change(change);
    return one<as_entity>(Verb::update, probe(key), {erased});
  }

  /// `update`, if the row matches `condition` at that moment; else an empty optional.
  Result<std::optional<T>> update_if(const Key& key, const Condition<T>& condition,
                                     std::invocable<T&> auto&& change) const {
    const auto erased = erase_change(change);
    return one<as_optional>(Verb::update, probe(key), {erased, condition.tree()});
  }

  /// Removes the whole row, and says whether there was one.
  Result<bool> erase(const Key& key) const { return one<as_hit>(Verb::erase, probe(key)); }

  /// The same, but fails with `Errc::conflict` if the row's version is not the entity's.
  template <std::same_as<T> Entity>
  Result<bool> erase(const Entity& entity) const {
    static_assert(detail::AnnotationsOf<Entity>::has_version,
                  "erase(entity) needs a version(...) member: erase by key instead");
    return one<as_hit>(Verb::erase_version, entity);
  }

  /// Adds `amount` to a `Counter` and returns the total. Never conflicts with other writes.
  /// Fails with `Errc::not_found` if there is no row.
  /// After `Errc::outcome_unknown`, repeating it may count twice.
  template <class Path>
  Result<std::int64_t> increment(const Key& key, const Column<Path>& counter,
                                 std::int64_t amount = 1) const {
    T entity = probe(key);
    set_amount<Path>(entity, amount);
    return one<as_total<Path>>(Verb::increment, entity, {.counter = &counter.hbdao_member});
  }

  /// Takes pairs of key and amount.
  template <class Path, class Range = std::initializer_list<std::pair<Key, std::int64_t>>>
  [[nodiscard]] std::vector<Result<std::int64_t>> increment_all(Range&& amounts,
                                                                const Column<Path>& counter) const {
    std::vector<T> entities = room_for(amounts);
    for (const auto& [key, amount] : amounts) {
      KeyAccess::set(entities.emplace_back(), key);
      set_amount<Path>(entities.back(), amount);
    }
    return many<as_total<Path>>(Verb::increment, entities, {.counter = &counter.hbdao_member});
  }

  /// Numbers are drawn in the order of the input.
  template <class Range = std::initializer_list<T>>
  [[nodiscard]] std::vector<Result<T>> add_all(Range&& entities) const {
    require_serial();
    return many<as_entity>(Verb::add, copies(entities));
  }

  template <class Range = std::initializer_list<T>>
  [[nodiscard]] std::vector<Result<void>> insert_all(Range&& entities) const {
    return store_all(Verb::insert, entities);
  }

  template <class Range = std::initializer_list<T>>
  [[nodiscard]] std::vector<Result<void>> put_all(Range&& entities) const {
    return store_all(Verb::put, entities);
  }

  template <class Range = std::initializer_list<Key>>
  [[nodiscard]] std::vector<Result<std::optional<T>>> get_all(Range&& keys) const {
    return many<as_optional>(Verb::get, probes(keys));
  }

  template <class Range = std::initializer_list<Key>>
  [[nodiscard]] std::vector<Result<bool>> exists_all(Range&& keys) const {
    return many<as_hit>(Verb::exists, probes(keys));
  }

  /// If `change` throws, other rows of the batch may have been updated.
  template <class Range = std::initializer_list<Key>>
  [[nodiscard]] std::vector<Result<T>> update_all(Range&& keys,
                                                  std::invocable<T&> auto&& change) const {
    const auto erased = erase_change(change);
    return many<as_entity>(Verb::update, probes(keys), {erased});
  }

  template <class Range = std::initializer_list<Key>>
  [[nodiscard]] std::vector<Result<bool>> erase_all(Range&& keys) const {
    return many<as_hit>(Verb::erase, probes(keys));
  }

  /// The fastest `put`, for rows that nobody else is writing. Streams a range of `T` or of
  /// `Result<T>`, draws a serial for each empty id, and returns the number of rows.
  /// It stops at the first failure: the error's context `loaded` counts the leading inputs that
  /// are certainly stored.
  template <class Range = std::initializer_list<T>>
  Result<std::size_t> load(Range&& entities) const {
    static_assert(!detail::AnnotationsOf<T>::has_unique,
                  "load cannot check unique(...) values: use put_all or add_all");
    auto position = std::ranges::begin(entities);
    bool started = false;
    const auto source = [&](void* into) -> Result<bool> {
      if (std::exchange(started, true)) {
        ++position;
      }
      if (position == std::ranges::end(entities)) {
        return false;
      }
      return assign(*static_cast<T*>(into), *position);
    };
    return table_->load(source);
  }

  /// All rows, until builders narrow it.
  Query<T> query() const { return {table_, table_->refine(nullptr, {}), detail::take_entity<T>}; }

  Query<T> where(const Condition<T>& condition) const { return query().where(condition); }

  /// The indexes and unique constraints that this build or the catalog knows.
  Result<std::vector<IndexStatus>> indexes() const { return table_->indexes(); }

  /// Fills an index that was added to an existing table, while writers run, and makes it ready.
  /// From its start, builds that lack the index can no longer write. If it is stopped or killed,
  /// the next call resumes. Fails with `Errc::duplicate_value` if rows break a unique constraint.
  Result<IndexReport> backfill(std::string_view index, const UpkeepOptions& options = {}) const {
    return table_->upkeep(model::Upkeep::backfill, index, options);
  }

  /// Compares the table with its indexes and claims. Writes nothing.
  Result<IndexReport> check(const UpkeepOptions& options = {}) const {
    return table_->upkeep(model::Upkeep::check, {}, options);
  }

  /// Mends what `check` would find, while writers run, and reports it.
  Result<IndexReport> repair(const UpkeepOptions& options = {}) const {
    return table_->upkeep(model::Upkeep::repair, {}, options);
  }

  /// Retires an index or unique constraint, which this build need not declare, and destroys its
  /// table. Running programs follow. `ensure` in a build that declares it adds it again.
  Result<void> drop_index(std::string_view index) const { return table_->drop_index(index); }

  /// The key under which `entity` is, or would be, stored.
  static Key key_of(const T& entity) { return KeyAccess::get(entity); }

 private:
  static void require_serial() {
    static_assert(Traits::can_add, "add needs a serial(...) in the key: use insert or put");
  }

  template <class Input>
  static Result<bool> assign(T& entity, Input&& input) {
    if constexpr (std::same_as<std::remove_cvref_t<Input>, Result<T>>) {
      if (!input) {
        return input.error();
      }
      entity = *std::forward<Input>(input);
    } else {
      entity = std::forward<Input>(input);
    }
    return true;
  }

  static auto erase_change(auto& change) {
    return [&change](void* entity) { static_cast<void>(change(*static_cast<T*>(entity))); };
  }

  static T probe(const Key& key) {
    T entity{};
    KeyAccess::set(entity, key);
    return entity;
  }

  static std::vector<T> room_for(auto& range) {
    std::vector<T> entities;
    if constexpr (requires { std::ranges::size(range); }) {
      entities.reserve(std::ranges::size(range));
    }
    return entities;
  }

  static std::vector<T> probes(auto& keys) {
    std::vector<T> entities = room_for(keys);
    for (auto&& key : keys) {
      KeyAccess::set(entities.emplace_back(), key);
    }
    return entities;
  }

  static std::vector<T> copies(auto& range) {
    std::vector<T> entities = room_for(range);
    for (auto&& entity : range) {
      entities.push_back(std::forward<decltype(entity)>(entity));
    }
    return entities;
  }

  static T& entity_in(const model::Slot& slot) { return *static_cast<T*>(slot.entity); }

  template <class Path>
  static constexpr bool is_counter =
      std::is_same_v<typename Path::Entity, T> && std::is_same_v<typename Path::Value, Counter>;

  template <class Path>
  static void set_amount(T& entity, std::int64_t amount) {
    static_assert(is_counter<Path>,
                  "increment needs a member of this entity whose type is hbdao::Counter");
    if constexpr (is_counter<Path>) {
      Path::write(entity) = amount;
    }
  }

  template <class Path>
  static Result<std::int64_t> as_total(const model::Slot& slot) {
    if constexpr (is_counter<Path>) {
      return Path::read(entity_in(slot))->value;
    } else {
      return 0;
    }
  }

  static Result<void> as_done(const model::Slot& /*slot*/) { return {}; }
  static Result<bool> as_hit(const model::Slot& slot) { return slot.hit; }
  static Result<T> as_entity(const model::Slot& slot) { return std::move(entity_in(slot)); }
  static Result<std::optional<T>> as_optional(const model::Slot& slot) {
    return slot.hit ? std::optional<T>(std::move(entity_in(slot))) : std::nullopt;
  }

  template <auto Convert>
  static auto outcome(const model::Slot& slot) -> decltype(Convert(slot)) {
    if (slot.error) {
      return *slot.error;
    }
    return Convert(slot);
  }

  // The engine writes only to entities that the DAO made or copied, which are not const.
  static model::Slot slot_for(const T& entity) { return {const_cast<T*>(std::addressof(entity))}; }

  template <auto Convert>
  auto one(Verb verb, const T& entity, const model::Edit& edit = {}) const {
    model::Slot slot = slot_for(entity);
    table_->apply(verb, std::span(&slot, 1), edit);
    return outcome<Convert>(slot);
  }

  template <auto Convert>
  auto many(Verb verb, std::span<const T> entities, const model::Edit& edit = {}) const {
    std::vector<model::Slot> slots;
    slots.reserve(entities.size());
    for (const T& entity : entities) {
      slots.push_back(slot_for(entity));
    }
    table_->apply(verb, std::span(slots), edit);
    std::vector<decltype(Convert(slots[0]))> outcomes;
    outcomes.reserve(slots.size());
    for (const model::Slot& slot : slots) {
      outcomes.push_back(outcome<Convert>(slot));
    }
    return outcomes;
  }

  template <class Range>
  std::vector<Result<void>> store_all(Verb verb, Range& entities) const {
    if constexpr (std::convertible_to<Range&, std::span<const T>>) {
      return many<as_done>(verb, entities);
    } else {
      return many<as_done>(verb, copies(entities));
    }
  }

  std::shared_ptr<model::Table> table_;
};

}  // namespace hbdao
