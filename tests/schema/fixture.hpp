#pragma once

#include "dao/fixture.hpp"

#include <string>

namespace hbdao::test {

/// What Neighbour.java prints, given these words.
inline std::string run_neighbour(const std::string& words) {
  return hbase_tool("java '" HBDAO_NEIGHBOUR "' " + words);
}

inline Strings subjects(const SchemaPlan& plan, Risk risk) {
  Strings found;
  for (const SchemaStep& step : plan.steps) {
    if (step.risk == risk) {
      found.push_back(step.subject);
    }
  }
  return found;
}

}  // namespace hbdao::test
