#pragma once

#include <hbdao/core/function_ref.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/model/entity.hpp>
#include <hbdao/model/query.hpp>
#include <hbdao/model/upkeep.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao {
class PageCache;
}

/// What the thin templates of the DAO call. Entities are `void*` of the table's `EntityType`.
namespace hbdao::model {

/// One entity of a call, and its outcome.
struct Slot {
  void* entity;      ///< Holds at least the key. `put` and `insert` only read it.
  bool hit = false;  ///< Found by `get`, erased by `erase`, or changed by `update`.
  std::optional<Error> error{};
};

enum class Verb {
  get,
  exists,
  add,
  insert,
  put,
  update,
  erase,
  erase_version,  ///< Only if the row has the entity's version.
  increment,      ///< The entity's counter holds the amount, and then the total.
};

/// What `update` does to a row, and what must hold for `update` or `erase` to act.
struct Edit {
  FunctionRef<void(void* entity)> change{};
  Predicate::Ptr only_if{};
  const Member* counter = nullptr;  ///< For `increment`.
};

/// Takes a result, and may move from it.
using Sink = FunctionRef<void(void* entity)>;
/// Assigns the next input to `entity`; false at the end.
using Source = FunctionRef<Result<bool>(void* entity)>;

struct PageLinks {
  std::string next;
  std::string previous;
};

/// A query's results, batch by batch.
class Stream {
 public:
  virtual ~Stream() = default;
  /// Gives `sink` some rows, perhaps none; false when no more will come.
  virtual Result<bool> next(Sink sink) = 0;
};

enum class Adoption { refuse, consent };

enum class Upkeep { check, repair, backfill };

/// One entity's tables in one database. Each call runs its coroutines on the calling thread.
class Table {
 public:
  virtual ~Table() = default;

  virtual Result<void> ensure(Adoption adoption) = 0;

  virtual void apply(Verb verb, std::span<Slot> slots, const Edit& edit) = 0;
  virtual Result<std::size_t> load(Source source) = 0;

  virtual Result<std::vector<IndexStatus>> indexes() = 0;
  /// `index` is for `backfill`.
  virtual Result<IndexReport> upkeep(Upkeep job, std::string_view index,
                                     const UpkeepOptions& options) = 0;
  virtual Result<void> drop_index(std::string_view index) = 0;

  /// A copy of `base`, or of the empty query, after `change`.
  [[nodiscard]] virtual std::shared_ptr<const QuerySpec> refine(
      const QuerySpec* base, FunctionRef<void(QuerySpec&)> change) const = 0;

  virtual std::unique_ptr<Stream> stream(const QuerySpec& query) = 0;
  virtual Result<void> for_each(const QuerySpec& query, Sink sink) = 0;
  virtual Result<PageLinks> page(const QuerySpec& query, std::size_t size, std::string_view token,
                                 Sink sink) = 0;
  virtual Result<PageLinks> page_number(const QuerySpec& query, std::size_t number,
                                        std::size_t size, PageCache* cache, Sink sink) = 0;
  virtual Result<std::size_t> count(const QuerySpec& query) = 0;
  virtual Result<std::size_t> erase(const QuerySpec& query) = 0;
  virtual Result<std::string> explain(const QuerySpec& query) = 0;
};

class Engine {
 public:
  virtual ~Engine() = default;
  /// Lives as long as the engine. If the annotations are wrong, its every call says so.
  virtual Table& table(const EntityType& type) = 0;
};

}  // namespace hbdao::model
