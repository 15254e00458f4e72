#pragma once

#include <hbdao/store/store.hpp>

#include <string_view>
#include <utility>
#include <vector>

#include "wire/descriptor.hpp"

namespace hbdao::wire {

Error disabled_table(std::string_view table);

/// The namespace, and the name within it.
std::pair<std::string_view, std::string_view> split_table_name(std::string_view table);
std::string join_table_name(std::string_view space, std::string_view name);

/// Refuses what would make a server throw away a whole batch.
Result<void> check_remote_limits(const RowOp& op);

/// Whether it is guarded, or has both puts and deletes. Such a write cannot join a plain batch.
bool is_atomic(const RowOp& op);

/// Ends an operation with `error`, which then names its table and row.
void give_up(RowOp& op, const Error& error);

/// What a store on HBase does the same way through any transport.
class RemoteStore : public Store {
 public:
  Task<Result<TableSpec>> describe(Call& call, std::string_view table) final;
  Task<Result<void>> add_family(Call& call, std::string_view table, const FamilySpec& family) final;
  Task<Result<void>> alter_family(Call& call, std::string_view table,
                                  const FamilySpec& family) final;
  Task<Result<void>> alter_table(Call& call, std::string_view table,
                                 const Attributes& attributes) final;

 private:
  /// As the master has it, once the table is enabled.
  virtual Task<Result<TableDescriptor>> read_descriptor(Call& call, std::string_view table) = 0;

  // These three return once the regions have reopened, and do not retry if `lost_to_rival`.
  /// `Errc::already_exists` if the table has it.
  virtual Task<Result<void>> request_family(Call& call, std::string_view table,
                                            const FamilyDescriptor& family) = 0;
  virtual Task<Result<void>> replace_family(Call& call, std::string_view table,
                                            const FamilyDescriptor& family) = 0;
  virtual Task<Result<void>> replace_table(Call& call, const TableDescriptor& table) = 0;

  Task<Result<TableSpec>> served_spec(Call& call, std::string_view table);
  Task<Result<void>> ensure_family(Call& call, std::string_view table, const FamilySpec& family);
  /// Sets values of a family, or of the table if none is named, unless `allowed` is an error.
  Task<Result<void>> set_values(Call& call, std::string_view table, std::string_view family,
                                Attributes values, Result<void> allowed);
  Task<Result<bool>> regions_have(Call& call, std::string_view table,
                                  const std::vector<FamilySpec>& families);
};

}  // namespace hbdao::wire
