#pragma once

#include <hbdao/cli.hpp>
#include <hbdao/engine/schema/field.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/attribute.hpp"

namespace hbdao::engine {
struct Schema;
class TableNames;
}  // namespace hbdao::engine

namespace hbdao::command_line {

using engine::OwnedEntity;

/// An entity type, with its members by name.
class Entity {
 public:
  Entity(const ErasedEntity& erased, const engine::TableNames& names);
  Entity(const Entity&) = delete;
  Entity& operator=(const Entity&) = delete;
  ~Entity();

  [[nodiscard]] std::string_view name() const { return erased_.type->name; }
  [[nodiscard]] const model::EntityType& type() const { return *erased_.type; }
  [[nodiscard]] const engine::Schema& schema() const { return *schema_; }

  [[nodiscard]] OwnedEntity create() const { return engine::make_entity(type()); }
  void copy(const void* from, void* to) const { erased_.copy(from, to); }

  [[nodiscard]] const std::vector<Attribute>& attributes() const { return attributes_; }
  /// Those that together say all about a row as it is now.
  [[nodiscard]] std::vector<const Attribute*> columns() const;
  /// The same, and then the histories.
  [[nodiscard]] std::vector<const Attribute*> exported_columns() const;
  /// In the order that `Dao::get` takes them.
  [[nodiscard]] const std::vector<const Attribute*>& key() const { return key_; }
  /// The member that holds a serial id, or null.
  [[nodiscard]] const Attribute* serial() const { return serial_; }

  /// The member of this name, or else the only one that differs in case and spacing; or null.
  [[nodiscard]] const Attribute* find(std::string_view name) const;
  /// Fails with the names that there are.
  [[nodiscard]] const Attribute& at(std::string_view name) const;
  /// What to say of a name that `find` does not know.
  [[nodiscard]] std::string why_unknown(std::string_view name) const;
  [[nodiscard]] std::string member_names() const;

  /// If the row lacks its serial id, gives it the one that row number `count`, from 1, would get
  /// in a table that begins today. False if it needs none.
  bool give_stand_in_id(void* entity, std::size_t count) const;
  /// Fails unless a row could be created with this entity's key.
  [[nodiscard]] std::string row_key(const void* entity) const;

 private:
  void add_members(const model::Member& parent);

  const ErasedEntity& erased_;
  std::unique_ptr<const engine::Schema> schema_;
  std::vector<Attribute> attributes_;
  std::vector<const Attribute*> key_;
  std::map<std::string_view, const Attribute*> by_name_;
  /// Null where several members share the name.
  std::map<std::string, const Attribute*> by_loose_name_;
  const Attribute* serial_ = nullptr;
};

std::vector<std::string> names_of(std::span<const Attribute* const> attributes);

}  // namespace hbdao::command_line
