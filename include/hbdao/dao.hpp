#pragma once

// What generated code needs.
#include <hbdao/mapping/entity_check.hpp>

namespace hbdao {
template <class T>
class Dao;
}
