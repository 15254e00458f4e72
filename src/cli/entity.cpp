#include "cli/entity.hpp"

#include <hbdao/engine/schema/schema_builder.hpp>

#include <algorithm>
#include <chrono>

#include "cli/failure.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {

Entity::Entity(const ErasedEntity& erased, const engine::TableNames& names)
    : erased_(erased), schema_(engine::SchemaBuilder::build(*erased.type, names).value()) {
  add_members(*type().root);
  for (const Attribute& attribute : attributes_) {
    by_name_[attribute.name] = &attribute;
    if (const auto [place, added] = by_loose_name_.emplace(loose_name(attribute.name), &attribute);
        !added) {
      place->second = nullptr;
    }
  }
  const std::vector<engine::Part>& parts = schema_->key.parts();
  for (const engine::Part& part : parts) {
    for (const engine::Field* field : part.fields) {
      const auto holds = [field](const engine::Part& other) {
        return !other.derived() && &other.field() == field;
      };
      const Attribute* attribute = by_name_.at(field->path);
      if ((!part.derived() || std::ranges::none_of(parts, holds)) &&
          std::ranges::find(key_, attribute) == key_.end()) {
        key_.push_back(attribute);
      }
    }
  }
  serial_ = schema_->serial != nullptr ? by_name_.at(schema_->serial->field().path) : nullptr;
}

Entity::~Entity() = default;

void Entity::add_members(const model::Member& parent) {
  std::vector<const model::Member*> members;
  for (const auto* member = parent.last_child; member != nullptr; member = member->previous) {
    members.insert(members.begin(), member);
  }
  for (const model::Member* member : members) {
    if (const engine::Field* field = schema_->field(engine::path_of(*member))) {
      const model::ValueType* text = field->is_map() ? nullptr : field->type;
      const auto own = std::ranges::find(erased_.comparisons, text, &Comparison::type);
      attributes_.push_back({field->path, field, member, text,
                             text != nullptr ? shape_of(*text) : Shape::json,
                             own != erased_.comparisons.end() ? *own : Comparison{}});
      if (field->storage == engine::Storage::history) {
        attributes_.push_back(
            {field->path + "@history", field, member, nullptr, Shape::json, {}, true});
      }
    }
    add_members(*member);
  }
}

std::vector<const Attribute*> Entity::columns() const {
  std::vector<const Attribute*> columns;
  for (const Attribute& attribute : attributes_) {
    // An optional struct needs a column only if it can be there with all its members null.
    const auto shows_it = [&attribute](const Attribute& inner) {
      return inner.field->container == attribute.field && !inner.field->access->optional &&
             inner.shape != Shape::other;
    };
    if (!attribute.is_history &&
        (!attribute.field->marks_presence() || std::ranges::none_of(attributes_, shows_it))) {
      columns.push_back(&attribute);
    }
  }
  return columns;
}

std::vector<const Attribute*> Entity::exported_columns() const {
  std::vector<const Attribute*> all = columns();
  for (const Attribute& attribute : attributes_) {
    if (attribute.is_history) {
      all.push_back(&attribute);
    }
  }
  return all;
}

const Attribute* Entity::find(std::string_view name) const {
  if (const auto exact = by_name_.find(name); exact != by_name_.end()) {
    return exact->second;
  }
  const auto loose = by_loose_name_.find(loose_name(name));
  return loose == by_loose_name_.end() ? nullptr : loose->second;
}

const Attribute& Entity::at(std::string_view name) const {
  const Attribute* found = find(name);
  if (found == nullptr) {
    fail(Exit::usage, "{} has no member {}; it has {}", this->name(), quote(name), member_names());
  }
  return *found;
}

std::string Entity::why_unknown(std::string_view name) const {
  for (const engine::Field* field : schema_->renamed) {
    if (loose_name(field->former->name.qualifier) == loose_name(name)) {
      return fmt::format("is now called {}; rename it", field->path);
    }
  }
  return "is unknown; rename it, or leave it out with --ignore";
}

std::string Entity::member_names() const { return joined(names_of(columns())); }

bool Entity::give_stand_in_id(void* entity, std::size_t count) const {
  if (serial_ == nullptr || !std::get<std::string_view>(serial_->field->scalar(entity)).empty()) {
    return false;
  }
  const engine::SerialFormat format(*schema_->serial);
  const std::size_t usable = format.per_day() - 1;
  static const auto today = std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now());
  const std::chrono::year_month_day date = today + std::chrono::days((count - 1) / usable);
  const auto day = static_cast<std::uint64_t>(detail::to_integer(date));
  return serial_->read(format.id(day * format.per_day() + (count - 1) % usable + 1), entity);
}

std::string Entity::row_key(const void* entity) const {
  if (serial_ != nullptr) {
    const engine::SerialFormat format(*schema_->serial);
    const auto id = std::get<std::string_view>(serial_->field->scalar(entity));
    if (!format.number(id)) {
      fail(Exit::bad_data, "{} must be empty, or a serial such as {}, but is {}", serial_->name,
           format.example(), quote(id));
    }
  }
  auto key = schema_->key.encode(entity);
  const Result<void> allowed = key ? check_row_key(schema_->table, *key) : key.error();
  if (!allowed) {
    fail(Exit::bad_data, "{}", allowed.error().message());
  }
  return std::move(*key);
}

std::vector<std::string> names_of(std::span<const Attribute* const> attributes) {
  std::vector<std::string> names;
  for (const Attribute* attribute : attributes) {
    names.push_back(attribute->name);
  }
  return names;
}

}  // namespace hbdao::command_line
