#pragma once

#include <hbdao/core/call.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/core/task.hpp>
#include <hbdao/store/row_op.hpp>
#include <hbdao/store/scan.hpp>

#include <chrono>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao {

/// Settings by HBase's names and in its spelling, such as `COMPRESSION` = `GZ`.
using Attributes = std::map<std::string, std::string, std::less<>>;

/// A column family. Converts from its name.
struct FamilySpec {
  FamilySpec(std::string family, std::chrono::seconds time_to_live = {})
      : name(std::move(family)), ttl(time_to_live) {}
  FamilySpec(const char* family, std::chrono::seconds time_to_live = {})
      : FamilySpec(std::string(family), time_to_live) {}

  std::string name;
  /// Once the store's clock is more than this past a cell's timestamp, no operation sees the cell.
  /// So a timestamp that is ahead of the clock lengthens its life by as much. Zero means for ever.
  std::chrono::seconds ttl{};
  std::int32_t versions = 1;  ///< How many of a column's newest versions are kept.
  /// All but `TTL` and `VERSIONS`. An embedded store keeps them, but does not act on them.
  Attributes attributes{};

  bool operator==(const FamilySpec&) const = default;
};

/// A table's shape. On HBase, new families have a row Bloom filter and the block encoding
/// `ROW_INDEX_V1`, unless they say otherwise.
struct TableSpec {
  std::string name;                   ///< `name`, or `namespace:name`.
  std::vector<FamilySpec> families;   ///< At least one.
  std::vector<std::string> splits{};  ///< First keys of all regions but the first.
  Attributes attributes{};
};

/// What a server says of one of its regions. Counts are of rows, since it opened the region.
struct RegionLoad {
  std::string name;
  std::string start;  ///< Its first key.
  std::string server;
  std::uint64_t megabytes = 0;  ///< In files and in memory, each rounded to whole ones.
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
};

struct StoreTraits {
  /// Requests cross a network and filters are applied, so sharing and pushing down work pays.
  bool remote = false;
  /// Stamps in milliseconds, as HBase does: a delete hides later puts of the same millisecond.
  bool coarse_timestamps = false;
  /// An increment's guard is tested just before it, not in the same atomic step.
  bool loose_increment_guards = false;
  /// A guard's further columns are not tested.
  bool single_column_guards = false;
};

/// HBase's data model: tables of rows of timestamped cells.
///
/// Threads: safe to call concurrently. A task resumes only on its call's home thread, and
/// completes by the call's deadline, or soon after it is cancelled.
/// Its arguments, and the store, must outlive it.
/// Retries: a store repeats only what certainly was not applied, and reads. A write that may
/// have been applied fails with `Errc::outcome_unknown`; any other error means that it was not.
class Store {
 public:
  virtual ~Store() = default;

  [[nodiscard]] virtual StoreTraits traits() const = 0;

  /// Gives each operation its own outcome. They may name different tables and run in any order,
  /// so a batch should hold one operation per row.
  virtual Task<> execute(Call& call, std::span<RowOp* const> ops) = 0;

  virtual Task<Result<ScanBatch>> scan(Call& call, const Scan& scan) = 0;

  /// Counts the rows that `scan` would give over its whole range, without moving them.
  /// `Errc::unsupported` if this table cannot, and from a store that is not `remote`.
  virtual Task<Result<std::uint64_t>> count(Call& call, const Scan& scan) = 0;

  /// Sorted keys at which parallel work on the table is best divided. Perhaps out of date.
  virtual Task<Result<std::vector<std::string>>> split_points(Call& call,
                                                              std::string_view table) = 0;

  /// In the order of their keys. `Errc::unsupported` from a store that is not told them.
  virtual Task<Result<std::vector<RegionLoad>>> region_loads(Call& /*call*/,
                                                             std::string_view table) {
    co_return Error(Errc::unsupported, "this store does not report its regions' size and traffic")
        .with("table", table)
        .with_hint("a cluster does, through an hbase:// URL");
  }

  /// The names of all tables but HBase's own, sorted.
  virtual Task<Result<std::vector<std::string>>> tables(Call& call) = 0;

  /// The table without its splits, once it is usable; or `Errc::table_missing`. Its families are
  /// sorted by name. An attribute that has HBase's default may be left out. Never cached.
  virtual Task<Result<TableSpec>> describe(Call& call, std::string_view table) = 0;

  /// Creates the namespace too, if it is missing. Returns, with success or `Errc::table_exists`,
  /// once the table is usable. Splits must be sorted, distinct and not empty.
  virtual Task<Result<void>> create_table(Call& call, const TableSpec& table) = 0;

  /// Succeeds if a family of that name is there already, and leaves it as it is.
  virtual Task<Result<void>> add_family(Call& call, std::string_view table,
                                        const FamilySpec& family) = 0;

  /// Gives an existing family this TTL, these versions and these attributes. Its others stay.
  /// Returns once every region acts on them, so HBase reopens them all even if nothing changes.
  /// What an earlier setting hid may show again.
  virtual Task<Result<void>> alter_family(Call& call, std::string_view table,
                                          const FamilySpec& family) = 0;

  /// Sets these attributes of the table. Its others stay, and so do its families, unless one is
  /// being added at this moment: HBase takes only a whole description. So add families first.
  /// Does nothing if the table has them all, although its regions may still be reopening.
  virtual Task<Result<void>> alter_table(Call& call, std::string_view table,
                                         const Attributes& attributes) = 0;

  /// Destroys the table and its rows.
  virtual Task<Result<void>> drop_table(Call& call, std::string_view table) = 0;
};

}  // namespace hbdao
