#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/store/scan.hpp>

#include "wire/hbdao_client.pb.h"

// The Scan message, which both scanning and counting send.
namespace hbdao::rpc {

/// Refuses bounds that would not fit into a region lookup.
/// Sets which cells the server reads, and which rows it keeps.
void set_selection(pb::Scan& out, const Scan& scan);

void set_bounds(pb::Scan& out, const KeyRange& range, Direction direction);

}  // namespace hbdao::rpc
