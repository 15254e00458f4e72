#pragma once

#include <hbdao/engine/schema/cell_codec.hpp>
#include <hbdao/model/entity.hpp>
#include <hbdao/model/value.hpp>
#include <hbdao/store/row.hpp>

#include <atomic>
#include <cmath>
#include <compare>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace hbdao::engine {

/// A member's value. `std::monostate` is null.
using Scalar = std::variant<std::monostate, Integer, double, std::string_view>;
/// A `Scalar` that owns its text. An opaque value appears as its cell's text.
using Value = std::variant<std::monostate, Integer, double, std::string>;

inline Scalar view(const Value& value) {
  return std::visit([](const auto& held) { return Scalar(held); }, value);
}

inline bool is_null(const auto& value) { return value.index() == 0; }

inline bool is_nan(const Scalar& value) {
  const auto* real = std::get_if<double>(&value);
  return real != nullptr && std::isnan(*real);
}

/// The sort order: null first and NaN last.
inline std::weak_ordering compare(const Scalar& left, const Scalar& right) {
  if (left.index() != right.index() || is_null(left)) {
    return left.index() <=> right.index();
  }
  if (const auto* text = std::get_if<std::string_view>(&left)) {
    return *text <=> std::get<std::string_view>(right);
  }
  if (const auto* number = std::get_if<Integer>(&left)) {
    return *number <=> std::get<Integer>(right);
  }
  if (is_nan(left) || is_nan(right)) {
    return is_nan(left) <=> is_nan(right);
  }
  const double a = std::get<double>(left);
  const double b = std::get<double>(right);
  return static_cast<int>(a > b) <=> static_cast<int>(a < b);
}

inline bool sorts_before(const Value& left, const Value& right) {
  return std::is_lt(compare(view(left), view(right)));
}

/// An entity on the heap.
using OwnedEntity = std::unique_ptr<void, void (*)(void*)>;

inline OwnedEntity make_entity(const model::EntityType& type) {
  return {type.create(), type.destroy};
}

/// A column, and how its cells are spelled.
struct Place {
  ColumnName name;
  CellCodec codec;

  [[nodiscard]] std::string column() const { return name.family + ":" + name.qualifier; }
};

/// What a missing cell reads as, while the catalog records another default than this build's.
/// Safe to share between threads.
class RecordedDefault {
 public:
  struct Cell {
    std::string text;
    const CellCodec* codec;

    bool operator==(const Cell&) const = default;
  };

  /// Null if the two agree.
  [[nodiscard]] const Cell* get() const { return current_.load(std::memory_order_acquire); }

  void set(std::optional<Cell> cell) {
    const std::lock_guard lock(mutex_);
    if (cell && (all_.empty() || all_.back() != *cell)) {
      all_.push_back(std::move(*cell));
    }
    current_.store(cell ? &all_.back() : nullptr, std::memory_order_release);
  }

 private:
  std::atomic<const Cell*> current_ = nullptr;
  std::mutex mutex_;
  std::list<Cell> all_;  // A reader may still hold an earlier one.
};

enum class Storage {
  cell,
  presence,  ///< The cell that says an optional struct is there.
  history,   ///< The versions of one cell.
  entries,   ///< A map: a cell for each qualifier that starts with the field's.
};

/// One stored member. For a map, `codec` is that of its values.
struct Field : Place {
  std::string path;  ///< Such as `address.city`.
  Storage storage = Storage::cell;
  /// Gives its text in keys, tokens and messages, however its cell is spelled. A map has none.
  const model::ValueType* type = nullptr;
  const model::MemberAccess* access = nullptr;
  /// The nearest optional struct around it.
  const Field* container = nullptr;
  bool in_key = false;
  bool has_cell = true;   ///< False when the row key restores it.
  CellCodec key_codec{};  ///< Of a map.
  std::optional<Place> former{};
  mutable RecordedDefault recorded_default{};
  /// Whether the catalog has a more precise float type for its column than this build.
  mutable std::atomic<bool> widened = false;

  [[nodiscard]] Kind kind() const { return type->kind; }
  [[nodiscard]] bool nullable() const { return access->optional || container != nullptr; }
  [[nodiscard]] bool marks_presence() const { return storage == Storage::presence; }
  [[nodiscard]] bool is_map() const { return storage == Storage::entries; }
  [[nodiscard]] bool has_one_cell() const { return storage <= Storage::presence; }

  /// Whether that column is this member's, now or formerly.
  [[nodiscard]] bool owns(std::string_view family, std::string_view qualifier) const {
    const auto is_at = [&](const ColumnName& column) {
      return family == column.family &&
             (is_map() ? qualifier.starts_with(column.qualifier) : qualifier == column.qualifier);
    };
    return is_at(name) || (former && is_at(former->name));
  }

  [[nodiscard]] const Field& outermost() const {
    return container != nullptr ? container->outermost() : *this;
  }

  /// Not for an opaque member, unless it is null.
  [[nodiscard]] Scalar scalar(const void* entity) const {
    const void* value = access->read(entity);
    if (value == nullptr) {
      return {};
    }
    if (kind() == Kind::text) {
      return std::string_view(*static_cast<const std::string*>(value));
    }
    if (kind() == Kind::real) {
      return type->bytes == sizeof(float) ? double{*static_cast<const float*>(value)}
                                          : *static_cast<const double*>(value);
    }
    return type->to_integer(value);
  }

  /// Appends its text; false if the member is null or its codec refuses it.
  bool append_text(const void* entity, std::string& out) const {
    const void* value = access->read(entity);
    const auto append = [&out](std::string_view text) { out.append(text); };
    return value != nullptr && type->canonical(value, append);
  }

  /// Its cell at `place`; none if the member is null or that codec refuses it.
  [[nodiscard]] std::optional<std::string> cell_text(const Place& place, const void* entity) const {
    const void* value = access->read(entity);
    std::optional<std::string> text;
    const auto keep = [&text](std::string_view bytes) { text = bytes; };
    return value != nullptr && place.codec.encode(value, keep) ? text : std::nullopt;
  }

  /// Only a range's bound may be a day that no month has.
  [[nodiscard]] bool is_no_date(const void* entity) const {
    std::string text;
    return kind() == Kind::date && access->read(entity) != nullptr && !append_text(entity, text);
  }

  bool parse(std::string_view text, void* entity) const {
    return decode_safely(type->decode, text, access->write(entity));
  }

  /// Leaves the member alone for null, which is every nullable member's default.
  bool assign(const Value& value, void* entity) const {
    if (const auto* number = std::get_if<Integer>(&value)) {
      type->from_integer(*number, access->write(entity));
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      return parse(*text, entity);
    } else if (const auto* real = std::get_if<double>(&value)) {
      if (type->bytes == sizeof(float)) {
        *static_cast<float*>(access->write(entity)) = static_cast<float>(*real);
      } else {
        *static_cast<double*>(access->write(entity)) = *real;
      }
    }
    return true;
  }
};

inline std::string path_of(const model::Member& member) {
  const bool nested = member.parent != nullptr && member.parent->parent != nullptr;
  return (nested ? path_of(*member.parent) + "." : std::string()).append(member.name);
}

/// Any `Integer` that fits 64 bits, signed or not.
inline std::string to_decimal(Integer number) {
  return number < 0 ? std::to_string(static_cast<std::int64_t>(number))
                    : std::to_string(static_cast<std::uint64_t>(number));
}

inline Integer power_of_ten(std::size_t exponent) {
  Integer power = 1;
  while (exponent-- > 0) {
    power *= 10;
  }
  return power;
}

}  // namespace hbdao::engine
