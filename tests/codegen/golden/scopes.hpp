#pragma once
// NOLINTBEGIN(readability-identifier-naming): odd names are the point.

#include "control.hpp"  // Its entity is not generated again, but its enum is shared.
#include "vendor.h"

namespace shop {
inline namespace v2 {
namespace sales {

struct Order {
  struct Item {
    int id{};
    app::Status status{};
    HBDAO_ENTITY(key(c.id), table("ORDER_ITEM"));
  } first;
};

struct Refund {
  struct Item {
    int id{};
    app::Status status{};
    HBDAO_ENTITY(key(c.id), table("REFUND_ITEM"));
  };
};

class Invoice {
 public:
  int id{};
  static constexpr int most_lines = 99;
  [[nodiscard]] bool is_first() const { return id == 1; }
  HBDAO_ENTITY(key(c.id));
};
class InvoiceDao;

}  // namespace sales
}  // namespace v2
}  // namespace shop

// hbdao has a Row and an Error too.
enum class Error { none };
struct Row {
  int id{};
  Error error{};
  HBDAO_ENTITY(key(c.id));
};

namespace 倉庫 {
enum class Größe { groß, klein };
struct Kästchen {
  int 番号{};
  Größe größe{};
  HBDAO_ENTITY(key(c.番号), table("BOX"));
};
}  // namespace 倉庫

using SparePart = vendor::Part;
HBDAO_ENTITY_FOR(SparePart, key(c.number));
HBDAO_ENTITY_FOR(Pixel, key(c.id));
HBDAO_ENTITY_FOR(struct probe, key(c.id));
// NOLINTEND(readability-identifier-naming)
