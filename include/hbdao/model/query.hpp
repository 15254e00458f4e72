#pragma once

#include <hbdao/core/error.hpp>
#include <hbdao/model/predicate.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace hbdao::model {

inline constexpr std::size_t max_page_size = 100'000;
inline constexpr std::size_t max_batch_size = 100'000;

struct OrderTerm {
  Member member;
  bool descending = false;
  /// For an opaque type only.
  bool (*less)(const void* left, const void* right) = nullptr;
};

struct Partition {
  std::size_t index;
  std::size_t count;
};

/// What a `Query` says, unchecked.
struct QuerySpec {
  Predicate::Ptr where;
  std::vector<OrderTerm> order;
  std::optional<std::size_t> limit;
  std::optional<std::string> index;
  /// The members that the caller will look at; none means all.
  std::vector<Member> select;
  std::optional<Partition> partition;
  std::optional<std::size_t> batch_size;
  bool require_range = false;
  std::function<void(const Error&)> on_bad_row;
};

}  // namespace hbdao::model
