#pragma once

#include <string_view>

#include "thrift/hbdao_gateway_types.h"
#include "thrift/settings.hpp"
#include "wire/descriptor.hpp"

// Between descriptors and the gateway's messages. A framed gateway stores a request's raw bytes in
// place of each attribute, so it gets only typed fields, or else `Errc::unsupported` is given.
namespace hbdao::thrift {

idl::TTableName name_of(std::string_view table);

Result<idl::TColumnFamilyDescriptor> message_for(const FamilyDescriptor& family, Mode mode);
Result<idl::TTableDescriptor> message_for(const TableDescriptor& table, Mode mode);

TableDescriptor descriptor_of(std::string_view table, const idl::TTableDescriptor& message);

}  // namespace hbdao::thrift
