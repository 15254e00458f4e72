#pragma once

#include <hbdao/core/function_ref.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/model/entity.hpp>
#include <hbdao/model/query.hpp>
#include <hbdao/model/schema_plan.hpp>
#include <hbdao/model/upkeep.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao {
class PageCache;
}

/// Each call of the DAO as a value: what to do, and the place for its outcome.
/// Entities are `void*` of the table's `EntityType`.
namespace hbdao::model {

enum class Verb {
  // In a `RowsRequest`.
  get,
  exists,
  add,
  insert,
  put,
  update,
  erase,
  erase_version,  ///< Only if the row has the entity's version.
  increment,      ///< The entity's counter holds the amount, and then the total.
  // The entity's map holds the one entry that these are about.
  get_entry,
  put_entry,
  erase_entry,
  // In a `LoadRequest`.
  load,
  // In a `QueryRequest`.
  query,
  page,
  page_number,
  count,
  erase_where,
  explain,
  // In an `UpkeepRequest`.
  ensure,
  adopt,
  plan,
  apply,
  migrate,
  indexes,
  check,
  repair,
  backfill,
  drop_index,
};

struct Request {
  /// Were it an aggregate, g++ 12 would warn falsely of `error` in users' code.
  Request(Verb action) noexcept : verb(action) {}

  Verb verb;
  std::optional<Error> error{};  ///< Of the whole call.
};

/// One entity of a call, and its outcome.
struct Slot {
  void* entity;      ///< Holds at least the key. `put` and `insert` only read it.
  bool hit = false;  ///< Found by `get`, erased by `erase`, or changed by `update`.
  std::optional<Error> error{};
};

/// What `update` does to a row, and what must hold for `update` or `erase` to act.
struct Edit {
  FunctionRef<void(void* entity)> change{};
  Predicate::Ptr only_if{};
  const Member* member = nullptr;  ///< The counter, or the map.
};

/// An error of the whole call is put in every slot too.
struct RowsRequest : Request {
  Edit edit{};
  std::span<Slot> slots{};
  bool is_batch = false;
};

/// Assigns the next input to `entity`; false at the end.
using Source = FunctionRef<Result<bool>(void* entity)>;

struct LoadRequest : Request {
  Source source{};
  std::size_t loaded = 0;
};

/// Takes a result, and may move from it.
using Sink = FunctionRef<void(void* entity)>;

struct PageLinks {
  std::string next;
  std::string previous;
};

struct QueryRequest : Request {
  std::size_t size = 0;  ///< Of a page.
  std::size_t number = 0;
  PageCache* cache = nullptr;
  bool wants_total = false;
  /// The token for `page`, and the outcome of `explain`.
  std::string text{};
  const QuerySpec* spec = nullptr;
  Sink sink{};

  PageLinks links{};
  std::size_t count = 0;  ///< Rows counted or erased, or the total of all pages.
};

struct UpkeepRequest : Request {
  std::string index{};
  UpkeepOptions options{};

  IndexReport report{};
  std::vector<IndexStatus> indexes{};

  SchemaPlan plan{};  ///< `plan` adds its steps. For `apply`, those that have the user's consent.

  MigrationOptions migration{};
  MigrationReport migrated{};
  const EntityType* source = nullptr;  ///< The entity to copy from; null to migrate in place.
  /// Makes an entity of this table from one of the source, or gives false to leave it out.
  FunctionRef<bool(void* from, void* to)> convert{};
};

}  // namespace hbdao::model
