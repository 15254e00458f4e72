#pragma once

#include <hbdao/mapping/member_path.hpp>
#include <hbdao/model/entity.hpp>

#include <string_view>
#include <type_traits>

namespace hbdao {

/// Names one member in annotations and queries, as in `c.priority`.
/// Its own members start with `hbdao_`, so that a nested struct's cannot hide them.
template <class Path>
struct Column {
  using hbdao_path = Path;

  constexpr Column(model::Member& parent, std::string_view name)
      : hbdao_member{name, &detail::member_access<Path>, &parent, parent.last_child} {
    parent.last_child = &hbdao_member;
  }

  model::Member hbdao_member;
};

}  // namespace hbdao
