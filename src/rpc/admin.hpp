#pragma once

#include <hbdao/store/store.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "rpc/cluster.hpp"
#include "wire/descriptor.hpp"

// The methods of `RemoteStore` that have these names.
namespace hbdao::rpc::admin {

Task<Result<std::vector<std::string>>> split_points(Cluster& cluster, Call& call,
                                                    std::string_view table);
Task<Result<std::vector<RegionLoad>>> region_loads(Cluster& cluster, Call& call,
                                                   std::string_view table);
Task<Result<std::vector<std::string>>> tables(Cluster& cluster, Call& call);
Task<Result<TableDescriptor>> read_descriptor(Cluster& cluster, Call& call, std::string_view table);
Task<Result<void>> create_table(Cluster& cluster, Call& call, const TableSpec& spec);
Task<Result<void>> request_family(Cluster& cluster, Call& call, std::string_view table,
                                  const FamilyDescriptor& family);
Task<Result<void>> replace_family(Cluster& cluster, Call& call, std::string_view table,
                                  const FamilyDescriptor& family);
Task<Result<void>> replace_table(Cluster& cluster, Call& call, const TableDescriptor& table);
Task<Result<void>> drop_table(Cluster& cluster, Call& call, std::string_view table);

}  // namespace hbdao::rpc::admin
