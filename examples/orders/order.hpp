#pragma once

#include <hbdao/entity.hpp>

enum class Stage { paid, shipped };

struct Order {
  std::string phone{};
  std::int64_t number = 0;
  Stage stage = Stage::paid;
  std::int64_t cents = 0;
  std::string address{};

  // Phone numbers share their first digits but not their last, so reversed they fill ten regions
  // evenly. The address has a family of its own, which lists and sums never read.
  HBDAO_ENTITY(key(reversed(c.phone), desc(c.number)), splits(10),
               family("o", bloom(hbdao::Bloom::row)),
               field(c.address, family("d", bloom(hbdao::Bloom::row_column), compression("GZ"))),
               index("by_stage", c.stage, c.number),
               coprocessor("org.apache.hadoop.hbase.coprocessor.AggregateImplementation"));
};
