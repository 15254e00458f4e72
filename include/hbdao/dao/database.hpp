#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/mapping/entity_type.hpp>
#include <hbdao/model/engine.hpp>

#include <concepts>
#include <initializer_list>
#include <memory>
#include <optional>
#include <utility>

namespace hbdao {

template <class T>
class Dao;

/// An open database. Copies, DAOs, queries and futures share it, and the last of them closes it.
/// Threads: safe to share. After `fork`, the child must open its own.
class Database {
 public:
  explicit Database(std::shared_ptr<model::Engine> engine) : engine_(std::move(engine)) {}

  /// Applies the safe steps of `plan`: creates whatever tables and families these entities lack,
  /// sets their options, and records them in the catalog. Destroys nothing. Any number of processes
  /// may call it at once. Fails with `Errc::not_adopted` on a table that hbdao did not create, and
  /// with `Errc::schema_mismatch` if the entity cannot be used without one of the other steps.
  template <class... Entities>
  Result<void> ensure() const {
    model::UpkeepRequest request{{model::Verb::ensure}};
    return run_for_each({&detail::entity_type<Entities>...}, request);
  }

  /// `ensure`, with consent to take over existing tables. Writes then add a cell named `_` to
  /// their rows, which the tables' other readers must be able to ignore.
  template <class... Entities>
  Result<void> adopt() const {
    model::UpkeepRequest request{{model::Verb::adopt}};
    return run_for_each({&detail::entity_type<Entities>...}, request);
  }

  /// How these entities differ from the catalog and from their tables. Changes nothing.
  template <class... Entities>
  Result<SchemaPlan> plan() const {
    model::UpkeepRequest request{{model::Verb::plan}};
    const auto planned = run_for_each({&detail::entity_type<Entities>...}, request);
    return planned ? Result<SchemaPlan>(std::move(request.plan)) : planned.error();
  }

  /// Takes every step of `plan`. If an entity has a destructive one that `consent` lacks, it fails
  /// with `Errc::needs_consent`, and leaves that entity and the later ones as they were.
  template <class... Entities>
  Result<void> apply(Consent consent = {}) const {
    model::UpkeepRequest request{{model::Verb::apply}};
    request.plan = std::move(consent.plan);
    return run_for_each({&detail::entity_type<Entities>...}, request);
  }

  /// Copies each row of `Old` into the table of `New`, as `convert` makes it: a `New`, or an
  /// optional that is empty to leave the row out. It must give the same for the same row.
  /// From the start the old table refuses writes, and until the end the new one refuses every call.
  /// If it is stopped or killed, the next call resumes. The old table keeps its rows.
  template <class Old, class New, std::invocable<Old> Convert>
  Result<MigrationReport> migrate(Convert convert, const MigrationOptions& options = {}) const {
    const auto erased = [&convert](void* from, void* to) {
      std::optional<New> made = convert(std::move(*static_cast<Old*>(from)));
      return made && (*static_cast<New*>(to) = std::move(*made), true);
    };
    model::UpkeepRequest request{{model::Verb::migrate}};
    request.migration = options;
    request.source = &detail::entity_type<Old>;
    request.convert = erased;
    const auto copied = run_for_each({&detail::entity_type<New>}, request);
    return copied ? Result<MigrationReport>(std::move(request.migrated)) : copied.error();
  }

  /// Cancels every call that is under way, waits for them to end, and lets go of the connections
  /// or the folder. Later calls fail with `Errc::cancelled`. From inside a callback it cannot
  /// wait, and an unfinished `rows()` holds on to the store until it is destroyed.
  void close() const { engine_->close(); }

 private:
  template <class T>
  friend class Dao;

  Result<void> run_for_each(std::initializer_list<const model::EntityType*> types,
                            model::UpkeepRequest& request) const {
    for (const model::EntityType* type : types) {
      table(*type)->run(request);
      if (request.error) {
        return *request.error;
      }
    }
    return {};
  }

  [[nodiscard]] std::shared_ptr<model::Table> table(const model::EntityType& type) const {
    return engine_->table(type);
  }

  std::shared_ptr<model::Engine> engine_;
};

}  // namespace hbdao
