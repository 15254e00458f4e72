#pragma once

#include <hbdao/model/value.hpp>

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao::model {

/// How to reach one member, perhaps a nested one, from its entity.
struct MemberAccess {
  const ValueType* type;  ///< Null for a struct whose members have cells of their own.
  bool optional;
  /// Null if the member, or a struct around it, is null.
  const void* (*read)(const void* entity);
  /// Engages every optional on the way.
  void* (*write)(void* entity);
};

/// A node in an entity's tree of members. Generated code builds the tree at compile time.
struct Member {
  std::string_view name{};
  const MemberAccess* access = nullptr;  ///< Null at the root.
  const Member* parent = nullptr;
  const Member* previous = nullptr;  ///< The sibling declared before this one.
  const Member* last_child = nullptr;

  /// Such as `address.city`. Annotations and queries name members by it.
  [[nodiscard, gnu::noinline]] std::string path() const {
    const bool nested = parent != nullptr && parent->parent != nullptr;
    return (nested ? parent->path() + "." : std::string()).append(name);
  }
};

/// A user's own encoding of a key part.
struct PartCodec {
  std::string_view name;
  std::size_t width;
  bool ordered;
  bool (*encode)(const void* value, std::string& bytes);
  bool (*decode)(std::string_view bytes, void* value);
};

enum class PartForm {
  plain,
  serial,
  reversed,
  unpadded,
  big_endian,
  fixed,
  raw,
  custom,
  // These derive from their members and cannot restore them.
  md5_hex,
  md5_raw,
  salt,
  day_of_month,
};

struct PartSpec {
  PartForm form = PartForm::plain;
  std::vector<const Member*> members{};
  int size = 0;  ///< Digits, bytes or buckets, as the form has it.
  bool descending = false;
  std::string prefix{};
  std::chrono::minutes utc_offset{};
  const PartCodec* codec = nullptr;
};

struct KeySpec {
  std::vector<PartSpec> parts;
  std::optional<std::string> separator;
};

struct IndexSpec {
  std::string name;
  std::vector<PartSpec> parts;
  std::vector<std::string> splits;
};

struct FieldSpec {
  const Member* member = nullptr;
  std::optional<std::string> qualifier;
  std::optional<std::string> family;
};

/// What `HBDAO_ENTITY` says, unchecked.
struct Annotations {
  std::optional<std::string> table;
  std::optional<std::string> family;
  std::vector<std::string> splits;
  KeySpec key;
  std::vector<IndexSpec> indexes;
  std::vector<FieldSpec> fields;
};

/// An entity type, erased. There is one for each type, with static lifetime.
struct EntityType {
  std::string_view name;  ///< With its namespaces.
  const Member* root;
  void (*annotate)(Annotations& into);

  void* (*create)();
  void (*destroy)(void* entity);
  void (*reset)(void* entity);  ///< To its defaults.
};

}  // namespace hbdao::model
