#pragma once

#include <hbdao/store/row.hpp>

#include <string>
#include <vector>

namespace hbdao {

/// A test of a row's cells that a server can run.
struct Filter {
  enum class Kind {
    all_of,  ///< Passes when every child does, so always if there are none.
    any_of,  ///< Passes when a child does, so never if there are none.
    column,  ///< Passes when `cell OP operand` holds for the column's newest version.
  };
  enum class Op { less, less_equal, equal, not_equal, greater_equal, greater };
  enum class Comparator {
    bytes,  ///< Unsigned bytewise order.
    regex,  ///< "Equal" when a Java regex is found. One character is one byte; `.` matches all.
  };

  Kind kind = Kind::all_of;
  std::vector<Filter> children{};

  ColumnName column{};
  Op op = Op::equal;
  Comparator comparator = Comparator::bytes;
  std::string operand{};
  bool passes_if_missing = false;
};

}  // namespace hbdao
