#pragma once

#include <hbdao/store/store.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "thrift/pool.hpp"
#include "wire/descriptor.hpp"

// The methods of `RemoteStore` that have these names.
namespace hbdao::thrift::admin {

Task<Result<std::vector<std::string>>> split_points(Pool& pool, Call& call, std::string_view table);
Task<Result<std::vector<std::string>>> tables(Pool& pool, Call& call);
Task<Result<TableDescriptor>> read_descriptor(Pool& pool, Call& call, std::string_view table);
Task<Result<void>> create_table(Pool& pool, Call& call, const TableSpec& spec);
Task<Result<void>> request_family(Pool& pool, Call& call, std::string_view table,
                                  const FamilyDescriptor& family);
Task<Result<void>> replace_family(Pool& pool, Call& call, std::string_view table,
                                  const FamilyDescriptor& family);
Task<Result<void>> replace_table(Pool& pool, Call& call, const TableDescriptor& table);
Task<Result<void>> drop_table(Pool& pool, Call& call, std::string_view table);

}  // namespace hbdao::thrift::admin
