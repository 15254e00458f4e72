#pragma once

#include "clang.hpp"

#include <string>
#include <vector>

namespace hbdao::codegen {

struct Problem {
  CXCursor where;
  std::string text;  ///< The cause, then the remedy.
};

/// What keeps a struct from being a plain aggregate whose members can be read and assigned by
/// name. `path` names the struct in the messages.
std::vector<Problem> shape_problems(CXCursor record, const std::string& path);

/// Whether a `std::optional` member has no initializer, or one that is plainly null.
bool defaults_to_null(CXCursor field);

}  // namespace hbdao::codegen
