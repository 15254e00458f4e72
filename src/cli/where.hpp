#pragma once

#include <hbdao/model/predicate.hpp>
#include <hbdao/model/query.hpp>

#include <cstddef>
#include <string_view>
#include <vector>

#include "cli/entity.hpp"

namespace hbdao::command_line {

/// Of parentheses and `!` together.
inline constexpr std::size_t max_where_nesting = 60;

/// The tree that the same condition would have in C++. Fails with `Exit::usage` and the column.
model::Predicate::Ptr parse_where(const Entity& entity, std::string_view text);

/// Reads `a, desc(b)`, also written `a, b desc` or `a, -b`.
std::vector<model::OrderTerm> parse_order(const Entity& entity, std::string_view text);

/// Matches the row whose key members have the values that they have in `key`.
model::Predicate::Ptr same_key(const Entity& entity, const void* key);

}  // namespace hbdao::command_line
