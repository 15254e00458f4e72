#pragma once

#include <hbdao/entity.hpp>
#include <hbdao/protobuf.hpp>

#include "sensor.pb.h"

struct Measurement {
  int id{};
  sensor::Sample sample{};
  std::optional<sensor::Sample> spare{};
  HBDAO_ENTITY(key(c.id), table("MEASUREMENTS"));
};

struct OtherMeasurement {
  int id{};
  sensor::LaterSample sample{};
  HBDAO_ENTITY(key(c.id), table("MEASUREMENTS"));
};
