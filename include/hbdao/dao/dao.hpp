#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/dao/database.hpp>
#include <hbdao/dao/future.hpp>
#include <hbdao/dao/query.hpp>
#include <hbdao/dao/row_jobs.hpp>
#include <hbdao/mapping/entity_type.hpp>
#include <hbdao/model/engine.hpp>

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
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

template <class Path>
using MapKey = typename Path::Value::key_type;

template <class Path>
using MapValue = typename Path::Value::mapped_type;

/// Rounded up or down, and no further than 64 bits reach.
template <class Tick>
std::int64_t milliseconds_at(std::chrono::sys_time<Tick> time, bool up) {
  constexpr model::Integer unit = 1'000'000;
  const model::Integer nanos = to_integer(time) + (up ? unit - 1 : 0);
  const model::Integer whole = nanos < 0 ? -1 : nanos / unit;
  return whole > TimeRange().end ? TimeRange().end : static_cast<std::int64_t>(whole);
}

}  // namespace detail

/// Stores and finds the entities of one type.
///
/// Each write is atomic within its row, and keeps the row's index entries. A write that fails
/// was not applied, unless its error is `Errc::outcome_unknown`.
/// A batch form takes any range or a braced list, and gives one outcome per input, in order.
/// Inputs with the same key take effect in that order.
/// Each `_async` form starts the call of that name at once, on copies of its arguments, and gives
/// a `Future` of its outcome. Such calls take effect in any order.
/// Threads: cheap to copy, and safe to share.
template <class T>
class Dao {
  using Traits = detail::KeyTraits<detail::KeyFieldsFor<T>>;
  using KeyAccess = typename Traits::Access;
  using Verb = model::Verb;
  template <class F>
  using Changing = detail::Changing<T, F>;
  template <auto Convert, class Entity = T, class Edit = detail::NoEdit>
  using One = detail::RowJob<Convert, Entity, Edit>;
  template <auto Convert, class Edit = detail::NoEdit>
  using Many = detail::BatchJob<Convert, std::vector<T>, Edit>;

 public:
  /// The key's member; or a tuple of its members, written `{user, post}`.
  using Key = typename KeyAccess::Key;

  explicit Dao(const Database& database) : table_(database.table(detail::entity_type<T>)) {}

  /// A DAO whose calls and queries each end within `timeout`, whatever their progress.
  /// It only narrows: `Options::deadline` still holds for each step.
  /// They also end, with `Errc::cancelled`, once `stop` is requested.
  [[nodiscard]] Dao with(std::chrono::nanoseconds timeout, const std::stop_token& stop = {}) const {
    return Dao(table_->with({.timeout = timeout, .stop = stop}));
  }
  [[nodiscard]] Dao with(std::chrono::steady_clock::time_point deadline,
                         const std::stop_token& stop = {}) const {
    return Dao(table_->with({.until = deadline, .stop = stop}));
  }
  [[nodiscard]] Dao with(const std::stop_token& stop) const {
    return Dao(table_->with({.stop = stop}));
  }

  /// A DAO that reads rows as they were at `time`, from the versions that their families keep.
  /// Where one is no longer kept, it fails with `Errc::history_lost`. It cannot write.
  template <class Tick>
  [[nodiscard]] Dao as_of(std::chrono::sys_time<Tick> time) const {
    const std::int64_t last = detail::milliseconds_at(time, false);
    return Dao(table_->with({.time = {.end = last == TimeRange().end ? last : last + 1}}));
  }

  /// The same just before `until`, of only the rows that have a cell written at or after `from`.
  /// A `Versioned` member holds just the versions between the two.
  template <class FromTick, class UntilTick = std::chrono::milliseconds>
  [[nodiscard]] Dao changed_between(
      std::chrono::sys_time<FromTick> from,
      std::chrono::sys_time<UntilTick> until = Timestamp::max()) const {
    return Dao(table_->with(
        {.time = {detail::milliseconds_at(from, true), detail::milliseconds_at(until, true)}}));
  }

  /// Stores `entity` under the next serial key, whatever its id was, and returns it with that id.
  /// Never overwrites a row.
  Result<T> add(T entity) const { return run(One<as_entity, T&>{adding(), entity}); }
  auto add_async(T entity) const { return start(One<as_entity>{adding(), std::move(entity)}); }

  /// Fails with `Errc::already_exists` if the key is taken.
  Result<void> insert(const T& entity) const {
    return run(One<as_done, const T&>{Verb::insert, entity});
  }
  auto insert_async(T entity) const { return start(One<as_done>{Verb::insert, std::move(entity)}); }

  /// Creates or replaces. Null members lose their cells; columns that `T` does not map stay, and
  /// so do an existing row's counters. With a `version` member, it fails with `Errc::conflict`
  /// unless the entity has the row's version, or 0 if there is no row.
  Result<void> put(const T& entity) const { return run(One<as_done, const T&>{Verb::put, entity}); }
  auto put_async(T entity) const { return start(One<as_done>{Verb::put, std::move(entity)}); }

  /// A missing row is an empty optional.
  Result<std::optional<T>> get(const Key& key) const {
    return run(One<as_optional>{Verb::get, probe(key)});
  }
  auto get_async(const Key& key) const { return start(One<as_optional>{Verb::get, probe(key)}); }

  Result<bool> exists(const Key& key) const { return run(One<as_hit>{Verb::exists, probe(key)}); }
  auto exists_async(const Key& key) const { return start(One<as_hit>{Verb::exists, probe(key)}); }

  /// Reads the entity, lets `change` edit it, writes the changed members, and returns it.
  /// If another writer came between, it starts again, so `change` may run more than once.
  /// `change` may call the DAO, and must leave the key alone. If it throws, nothing is written.
  /// Fails with `Errc::not_found` if there is no row.
  template <std::invocable<T&> F>
  Result<T> update(const Key& key, F&& change) const {
    return run(One<as_entity, T, Changing<F&>>{Verb::update, probe(key), {change}});
  }
  template <std::invocable<T&> F>
  auto update_async(const Key& key, F change) const {
    return start(One<as_entity, T, Changing<F>>{Verb::update, probe(key), {std::move(change)}});
  }

  /// `update`, if the row matches `condition` at that moment; else an empty optional.
  template <std::invocable<T&> F>
  Result<std::optional<T>> update_if(const Key& key, const Condition<T>& condition,
                                     F&& change) const {
    return run(
        One<as_optional, T, Changing<F&>>{Verb::update, probe(key), {change, condition.tree()}});
  }
  template <std::invocable<T&> F>
  auto update_if_async(const Key& key, const Condition<T>& condition, F change) const {
    return start(One<as_optional, T, Changing<F>>{
        Verb::update, probe(key), {std::move(change), condition.tree()}});
  }

  /// Removes the whole row, and says whether there was one.
  Result<bool> erase(const Key& key) const { return run(One<as_hit>{Verb::erase, probe(key)}); }
  auto erase_async(const Key& key) const { return start(One<as_hit>{Verb::erase, probe(key)}); }

  /// The same, but fails with `Errc::conflict` if the row's version is not the entity's.
  template <std::same_as<T> Entity>
  Result<bool> erase(const Entity& entity) const {
    return run(One<as_hit, const T&>{erasing_version(), entity});
  }
  template <std::same_as<T> Entity>
  auto erase_async(const Entity& entity) const {
    return start(One<as_hit>{erasing_version(), entity});
  }

  /// Adds `amount` to a `Counter` and returns the total. Never conflicts with other writes.
  /// Fails with `Errc::not_found` if there is no row.
  /// After `Errc::outcome_unknown`, repeating it may count twice.
  template <class Path>
  Result<std::int64_t> increment(const Key& key, const Column<Path>& counter,
                                 std::int64_t amount = 1) const {
    return run(increment_job(key, counter, amount));
  }
  template <class Path>
  auto increment_async(const Key& key, const Column<Path>& counter, std::int64_t amount = 1) const {
    return start(increment_job(key, counter, amount));
  }

  /// Takes pairs of key and amount.
  template <class Path, class Range = std::initializer_list<std::pair<Key, std::int64_t>>>
  [[nodiscard]] std::vector<Result<std::int64_t>> increment_all(Range&& amounts,
                                                                const Column<Path>& counter) const {
    return run(increments_job(amounts, counter));
  }
  template <class Path, class Range = std::initializer_list<std::pair<Key, std::int64_t>>>
  auto increment_all_async(Range&& amounts, const Column<Path>& counter) const {
    return start(increments_job(amounts, counter));
  }

  /// One entry of a map, without reading the others. Empty if it, or the row, is missing.
  template <class Path>
  Result<std::optional<detail::MapValue<Path>>> get_entry(const Key& key, const Column<Path>& map,
                                                          detail::MapKey<Path> entry) const {
    return run(entry_job<Verb::get_entry>(key, map, std::move(entry)));
  }

  template <class Path>
  auto get_entry_async(const Key& key, const Column<Path>& map, detail::MapKey<Path> entry) const {
    return start(entry_job<Verb::get_entry>(key, map, std::move(entry)));
  }

  /// Adds or replaces one entry. Fails with `Errc::not_found` if there is no row, except in a
  /// foreign table, where it is one plain put.
  template <class Path>
  Result<void> put_entry(const Key& key, const Column<Path>& map, detail::MapKey<Path> entry,
                         detail::MapValue<Path> value) const {
    return run(entry_job<Verb::put_entry>(key, map, std::move(entry), std::move(value)));
  }

  template <class Path>
  auto put_entry_async(const Key& key, const Column<Path>& map, detail::MapKey<Path> entry,
                       detail::MapValue<Path> value) const {
    return start(entry_job<Verb::put_entry>(key, map, std::move(entry), std::move(value)));
  }

  /// Says whether there was such an entry.
  template <class Path>
  Result<bool> erase_entry(const Key& key, const Column<Path>& map,
                           detail::MapKey<Path> entry) const {
    return run(entry_job<Verb::erase_entry>(key, map, std::move(entry)));
  }

  template <class Path>
  auto erase_entry_async(const Key& key, const Column<Path>& map,
                         detail::MapKey<Path> entry) const {
    return start(entry_job<Verb::erase_entry>(key, map, std::move(entry)));
  }

  /// Numbers are drawn in the order of the input.
  template <class Range = std::initializer_list<T>>
  [[nodiscard]] std::vector<Result<T>> add_all(Range&& entities) const {
    return run(Many<as_entity>{adding(), copies(entities)});
  }
  template <class Range = std::initializer_list<T>>
  auto add_all_async(Range&& entities) const {
    return start(Many<as_entity>{adding(), copies(entities)});
  }

  template <class Range = std::initializer_list<T>>
  [[nodiscard]] std::vector<Result<void>> insert_all(Range&& entities) const {
    return store_all(Verb::insert, entities);
  }
  template <class Range = std::initializer_list<T>>
  auto insert_all_async(Range&& entities) const {
    return start(Many<as_done>{Verb::insert, copies(entities)});
  }

  template <class Range = std::initializer_list<T>>
  [[nodiscard]] std::vector<Result<void>> put_all(Range&& entities) const {
    return store_all(Verb::put, entities);
  }
  template <class Range = std::initializer_list<T>>
  auto put_all_async(Range&& entities) const {
    return start(Many<as_done>{Verb::put, copies(entities)});
  }

  template <class Range = std::initializer_list<Key>>
  [[nodiscard]] std::vector<Result<std::optional<T>>> get_all(Range&& keys) const {
    return run(Many<as_optional>{Verb::get, probes(keys)});
  }
  template <class Range = std::initializer_list<Key>>
  auto get_all_async(Range&& keys) const {
    return start(Many<as_optional>{Verb::get, probes(keys)});
  }

  template <class Range = std::initializer_list<Key>>
  [[nodiscard]] std::vector<Result<bool>> exists_all(Range&& keys) const {
    return run(Many<as_hit>{Verb::exists, probes(keys)});
  }
  template <class Range = std::initializer_list<Key>>
  auto exists_all_async(Range&& keys) const {
    return start(Many<as_hit>{Verb::exists, probes(keys)});
  }

  /// If `change` throws, other rows of the batch may have been updated.
  template <class Range = std::initializer_list<Key>, std::invocable<T&> F>
  [[nodiscard]] std::vector<Result<T>> update_all(Range&& keys, F&& change) const {
    return run(Many<as_entity, Changing<F&>>{Verb::update, probes(keys), {change}});
  }
  template <class Range = std::initializer_list<Key>, std::invocable<T&> F>
  auto update_all_async(Range&& keys, F change) const {
    return start(Many<as_entity, Changing<F>>{Verb::update, probes(keys), {std::move(change)}});
  }

  template <class Range = std::initializer_list<Key>>
  [[nodiscard]] std::vector<Result<bool>> erase_all(Range&& keys) const {
    return run(Many<as_hit>{Verb::erase, probes(keys)});
  }
  template <class Range = std::initializer_list<Key>>
  auto erase_all_async(Range&& keys) const {
    return start(Many<as_hit>{Verb::erase, probes(keys)});
  }

  /// The fastest `put`, for rows that nobody else is writing. Streams a range of `T` or of
  /// `Result<T>`, draws a serial for each empty id, and returns the number of rows.
  /// It stops at the first failure: the error's context `loaded` counts the leading inputs that
  /// are certainly stored.
  template <class Range = std::initializer_list<T>>
  Result<std::size_t> load(Range&& entities) const {
    return run(load_job<Range&>(entities));
  }
  /// Keeps the range, and reads it on a thread of the database. What a view shows must stay put.
  template <class Range = std::vector<T>>
  auto load_async(Range entities) const {
    return start(load_job(std::move(entities)));
  }

  /// All rows, until builders narrow it.
  Query<T> query() const { return {table_, table_->refine(nullptr, {}), detail::take_entity<T>}; }

  Query<T> where(const Condition<T>& condition) const { return query().where(condition); }

  /// The indexes and unique constraints that this build or the catalog knows.
  Result<std::vector<IndexStatus>> indexes() const {
    return run(upkeep<std::vector<IndexStatus>>(Verb::indexes));
  }
  auto indexes_async() const { return start(upkeep<std::vector<IndexStatus>>(Verb::indexes)); }

  /// Fills an index that was added to an existing table, while writers run, and makes it ready.
  /// From its start, builds that lack the index can no longer write. If it is stopped or killed,
  /// the next call resumes. Fails with `Errc::duplicate_value` if rows break a unique constraint.
  Result<IndexReport> backfill(std::string_view index, const UpkeepOptions& options = {}) const {
    return run(upkeep(Verb::backfill, index, options));
  }
  auto backfill_async(std::string_view index, const UpkeepOptions& options = {}) const {
    return start(upkeep(Verb::backfill, index, options));
  }

  /// Compares the table with its indexes and claims. Writes nothing.
  Result<IndexReport> check(const UpkeepOptions& options = {}) const {
    return run(upkeep(Verb::check, {}, options));
  }
  auto check_async(const UpkeepOptions& options = {}) const {
    return start(upkeep(Verb::check, {}, options));
  }

  /// Mends what `check` would find, while writers run, and reports it.
  Result<IndexReport> repair(const UpkeepOptions& options = {}) const {
    return run(upkeep(Verb::repair, {}, options));
  }
  auto repair_async(const UpkeepOptions& options = {}) const {
    return start(upkeep(Verb::repair, {}, options));
  }

  /// Retires an index or unique constraint, which this build need not declare, and destroys its
  /// table. Running programs follow. `ensure` in a build that declares it adds it again.
  Result<void> drop_index(std::string_view index) const {
    return run(upkeep<void>(Verb::drop_index, index));
  }
  auto drop_index_async(std::string_view index) const {
    return start(upkeep<void>(Verb::drop_index, index));
  }

  /// Finishes the entity's renames and changes of default, by rewriting rows while writers run.
  /// From its start, builds that use a former column can no longer read or write. If it is
  /// stopped or killed, the next call resumes.
  Result<MigrationReport> migrate(const MigrationOptions& options = {}) const {
    return run(migration(options));
  }

  auto migrate_async(const MigrationOptions& options = {}) const {
    return start(migration(options));
  }

  /// The key under which `entity` is, or would be, stored.
  static Key key_of(const T& entity) { return KeyAccess::get(entity); }

 private:
  explicit Dao(std::shared_ptr<model::Table> table) : table_(std::move(table)) {}

  auto run(auto&& job) const { return detail::run(*table_, job); }
  auto start(auto job) const { return detail::start(table_, std::move(job)); }

  static Verb adding() {
    static_assert(Traits::can_add, "add needs a serial(...) in the key: use insert or put");
    return Verb::add;
  }

  static Verb erasing_version() {
    static_assert(detail::AnnotationsOf<T>::has_version,
                  "erase(entity) needs a version(...) member: erase by key instead");
    return Verb::erase_version;
  }

  template <class Range>
  static detail::LoadJob<T, Range> load_job(Range&& entities) {
    static_assert(!detail::AnnotationsOf<T>::has_unique,
                  "load cannot check unique(...) values: use put_all or add_all");
    return {std::forward<Range>(entities)};
  }

  template <class Outcome = IndexReport>
  static detail::UpkeepJob<Outcome> upkeep(Verb verb, std::string_view index = {},
                                           const UpkeepOptions& options = {}) {
    return {{{verb}, std::string(index), options}};
  }

  static auto migration(const MigrationOptions& options) {
    detail::UpkeepJob<MigrationReport> job{{{Verb::migrate}}};
    job.request.migration = options;
    return job;
  }

  template <Verb Action, class Path>
  static detail::EntryJob<Path, Action> entry_job(const Key& key, const Column<Path>& map,
                                                  auto&&... entry) {
    static_assert(std::is_same_v<typename Path::Entity, T>, "the map is another entity's");
    return {probe(key), map.hbdao_member, std::forward<decltype(entry)>(entry)...};
  }

  template <class Path>
  static auto increment_job(const Key& key, const Column<Path>& counter, std::int64_t amount) {
    One<as_total<Path>, T, detail::Counting> job{
        Verb::increment, probe(key), {counter.hbdao_member}};
    set_amount<Path>(job.entity, amount);
    return job;
  }

  template <class Path>
  static auto increments_job(auto& amounts, const Column<Path>& counter) {
    Many<as_total<Path>, detail::Counting> job{
        Verb::increment, room_for(amounts), {counter.hbdao_member}};
    for (const auto& [key, amount] : amounts) {
      KeyAccess::set(job.entities.emplace_back(), key);
      set_amount<Path>(job.entities.back(), amount);
    }
    return job;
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

  template <class Range>
  std::vector<Result<void>> store_all(Verb verb, Range& entities) const {
    if constexpr (std::convertible_to<Range&, std::span<const T>>) {
      return run(detail::BatchJob<as_done, std::span<const T>>{verb, entities});
    } else {
      return run(Many<as_done>{verb, copies(entities)});
    }
  }

  std::shared_ptr<model::Table> table_;
};

}  // namespace hbdao
