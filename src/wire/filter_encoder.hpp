#pragma once

#include <hbdao/store/scan.hpp>

#include <optional>
#include <string_view>

#include "wire/hbdao_filter.pb.h"

namespace hbdao::wire {

void encode_comparator(Filter::Comparator comparator, std::string_view operand,
                       pb::Comparator& out);

/// A server-side filter that keeps the cells with these qualifiers, in any family.
pb::Filter encode_qualifier_filter(std::span<const ColumnName> columns);

/// A server-side filter that keeps the rows that pass `filter`, whole.
pb::Filter encode_filter(const Filter& filter);

/// A condition's filter, which gives a cell only if the row passes all of `guard`'s equal tests.
pb::Filter encode_guard(const Guard& guard);

/// Passes what `filter` does, and keeps the server from loading any family late.
pb::Filter needing_every_family(const pb::Filter& filter);

/// The server-side filter for a scan's `filter` and `columns`, if it needs one.
std::optional<pb::Filter> encode_scan_filter(const Scan& scan);

}  // namespace hbdao::wire
