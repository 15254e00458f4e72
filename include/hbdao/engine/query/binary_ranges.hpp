#pragma once

#include <hbdao/engine/query/value_set.hpp>
#include <hbdao/engine/schema/cell_codec.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>

/// The cells, in one of Java's binary forms, that hold a set of values. As bytes, negative numbers
/// sort after all others, and negative floats in reverse.
namespace hbdao::engine::binary {

/// The cells whose bits, as an unsigned number, are from `first` to `last`.
inline ValueSet between(Integer first, Integer last, std::size_t width) {
  const auto bytes = [width](Integer bits) {
    return big_endian_bytes(static_cast<std::uint64_t>(bits), width);
  };
  return first > last ? ValueSet() : ValueSet(bytes(first), bytes(last) + '\0');
}

/// The stored numbers of a codec whose members are integers, as a set of `unit()`s.
inline ValueSet in_units(const CellCodec& codec, const ValueSet& values) {
  const auto ceiling = [unit = codec.unit()](const Value& cut) {
    const Integer number = std::get<Integer>(cut);
    return number / unit + (number % unit > 0 ? 1 : 0);
  };
  ValueSet units;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto [low, high] = values[i];
    units.append(ceiling(low), ceiling(high.value_or(codec.type->highest() + 1)));
  }
  return units;
}

inline ValueSet integer_cells(const CellCodec& codec, const ValueSet& values) {
  const Integer range = Integer{1} << (8 * codec.width());
  const Integer lowest = codec.type->is_signed ? -range / 2 : 0;
  const ValueSet units = in_units(codec, values) & ValueSet(lowest, lowest + range);
  ValueSet cells;
  for (std::size_t i = 0; i < units.size(); ++i) {
    const Integer first = std::get<Integer>(units[i].low);
    Integer last = std::get<Integer>(*units[i].high) - 1;
    // Any byte but zero is true.
    last = codec.type->kind == Kind::boolean && last == 1 ? range - 1 : last;
    cells = cells | between(std::max<Integer>(first, 0), last, codec.width()) |
            between(first + range, std::min<Integer>(last, -1) + range, codec.width());
  }
  return cells;
}

inline ValueSet real_cells(std::size_t width, const ValueSet& values) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto magnitude = [width](double real) -> Integer {
    return width == sizeof(float) ? std::bit_cast<std::uint32_t>(static_cast<float>(std::abs(real)))
                                  : std::bit_cast<std::uint64_t>(std::abs(real));
  };
  // Counts the floats from zero, either way. NaN comes next after infinity.
  const auto rank = [&](const Value& cut) {
    const double real = std::get<double>(cut);
    return std::isnan(real) ? magnitude(infinity) + 1 : (real < 0 ? -1 : 1) * magnitude(real);
  };
  const Integer sign = Integer{1} << (8 * width - 1);
  ValueSet cells;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto [low, high] = values[i];
    const Integer first = rank(low);
    const Integer last = high ? rank(*high) - 1 : sign - 1;
    cells = cells | between(std::max<Integer>(first, 0), last, width) |
            between(sign + std::max<Integer>(-last, 0), sign - first, width);
    if (!high) {
      cells = cells | between(sign + magnitude(infinity) + 1, 2 * sign - 1, width);
    }
  }
  return cells;
}

/// `values` holds no null.
inline ValueSet cells_of(const CellCodec& codec, const ValueSet& values) {
  return codec.type->kind == Kind::real ? real_cells(codec.width(), values)
                                        : integer_cells(codec, values);
}

}  // namespace hbdao::engine::binary
