#pragma once

#include <hbdao/embedded/table_rules.hpp>

// HBase's rules for names and splits, which the embedded stores follow too.
namespace hbdao::rpc {

using embedded::canonical_name;
using embedded::check_family_name;
using embedded::check_table_name;
using embedded::checked_spec;
using embedded::missing_table;

}  // namespace hbdao::rpc
