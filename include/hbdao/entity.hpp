#pragma once

// All that a header of entities needs: HBDAO_ENTITY, its words, and Codec.
#include <hbdao/mapping/annotations.hpp>
#include <hbdao/mapping/codec.hpp>
#include <hbdao/mapping/counter.hpp>
#include <hbdao/mapping/versioned.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
