#pragma once

#include <hbdao/dao.hpp>
#include <hbdao/entity.hpp>

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

/// What a source file goes on to do with an entity. None of it may add to the one error.
template <class T>
void use_dao(const hbdao::Database& database, T& entity) {
  (void)database.ensure<T>();
  const hbdao::Dao<T> dao{database};
  const typename hbdao::Dao<T>::Key key{};
  (void)dao.put(entity);
  (void)dao.get(key);
  (void)dao.update(key, [](T& /*found*/) {});
  (void)dao.erase(key);
  (void)dao.query().page(20);
}

template <class T>
struct SomeCodec {
  static constexpr std::size_t width = 1;
  static constexpr bool ordered = true;
  static std::string encode(const T& /*value*/) { return "x"; }
  static std::optional<T> decode(std::string_view /*text*/) { return T{}; }
};
