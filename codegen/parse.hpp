#pragma once

#include "clang.hpp"
#include "model.hpp"

#include <vector>

namespace hbdao::codegen {

/// The entities annotated in the header itself. Throws with every problem that they have.
std::vector<Entity> parse_entities(const TranslationUnit& unit, const std::string& header);

}  // namespace hbdao::codegen
