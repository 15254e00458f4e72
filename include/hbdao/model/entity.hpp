#pragma once

#include <hbdao/model/value.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace hbdao::model {

/// A map, erased. Each function stops, and gives false, when its callback does.
struct MapAccess {
  // Null for a type without a codec.
  const ValueType* key;
  const ValueType* value;
  bool (*for_each)(const void* map, FunctionRef<bool(const void* key, const void* value)> visit);
  /// Adds the entry that `fill` makes of a default key and value. False too if the key is taken.
  bool (*insert)(void* map, FunctionRef<bool(void* key, void* value)> fill);
  void (*clear)(void* map);
};

/// The versions of a `Versioned` member, oldest first. A timestamp is in milliseconds.
struct HistoryAccess {
  bool (*for_each)(const void* entity, FunctionRef<bool(std::int64_t time, const void*)> visit);
  /// Adds a version that is newer than all so far, and gives its value.
  void* (*append)(void* entity, std::int64_t time);
};

/// How to reach one member, perhaps a nested one, from its entity.
struct MemberAccess {
  const ValueType* type;  ///< Null for a type without a `Codec`, such as a nested struct.
  bool optional;
  /// Null if the member, or a struct around it, is null.
  const void* (*read)(const void* entity);
  /// Engages every optional on the way.
  void* (*write)(void* entity);
  /// Makes a member that is `optional` null.
  void (*clear)(void* entity);
  const MapAccess* map;          ///< For a map without a `Codec`.
  const HistoryAccess* history;  ///< For `Versioned`. The rest is then about its newest value.
};

/// A node in an entity's tree of members. Generated code builds the tree at compile time.
struct Member {
  std::string_view name{};
  const MemberAccess* access = nullptr;  ///< Null at the root.
  const Member* parent = nullptr;
  const Member* previous = nullptr;  ///< The sibling declared before this one.
  const Member* last_child = nullptr;
};

/// A user's own encoding of a key part.
struct PartCodec {
  std::string_view name;
  std::size_t width;
  bool ordered;
  bool (*encode)(const void* value, TextSink sink);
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

struct PartOptions {
  PartForm form = PartForm::plain;
  int size = 0;  ///< Digits, bytes or buckets, as the form has it.
  bool descending = false;
  std::string_view prefix{};
  std::chrono::minutes utc_offset{};
  const PartCodec* codec = nullptr;
};

/// Hears what `HBDAO_ENTITY` says, unchecked. Views last only for the call.
/// Being told, rather than handed containers, keeps users' files quick to compile.
class Annotations {
 public:
  /// What the calls that follow are about.
  virtual void begin_entity() = 0;
  virtual void begin_key() = 0;
  virtual void begin_index(std::string_view name) = 0;
  virtual void begin_unique(std::string_view name) = 0;
  virtual void begin_field(const Member& member) = 0;

  /// A clause is about part of that, until it ends.
  virtual void begin_family(std::string_view name) = 0;
  virtual void begin_former(std::string_view qualifier) = 0;
  virtual void begin_map_keys() = 0;
  virtual void end_clause() = 0;

  virtual void table(std::string_view name) = 0;
  virtual void foreign(const Member* guard) = 0;
  virtual void qualifier(std::string_view name) = 0;
  virtual void qualifier_prefix(std::string_view prefix) = 0;
  virtual void transient() = 0;
  virtual void spelling(Spelling spelling) = 0;
  virtual void codec(const ValueType& type) = 0;
  virtual void map_value_codec(const ValueType& type) = 0;

  virtual void ttl(std::chrono::seconds lifetime) = 0;
  /// An attribute of the families that the subject stands for.
  virtual void family_option(std::string_view name, std::string_view value) = 0;
  /// An attribute of the subject itself: a family, or else a table.
  virtual void attribute(std::string_view name, std::string_view value) = 0;
  virtual void coprocessor(std::string_view java_class) = 0;
  virtual void regions(int count) = 0;

  virtual void version(const Member& member) = 0;
  virtual void split(std::string_view key) = 0;
  virtual void separator(std::string_view text) = 0;
  virtual void part(const PartOptions& options, std::span<const Member* const> members) = 0;

 protected:
  ~Annotations() = default;
};

/// An entity type, erased. There is one for each type, with static lifetime.
struct EntityType {
  std::string_view name;  ///< With its namespaces.
  const Member* root;
  void (*annotate)(Annotations& listener);

  void* (*create)();
  void (*destroy)(void* entity);
  void (*reset)(void* entity);  ///< To its defaults.
};

}  // namespace hbdao::model
