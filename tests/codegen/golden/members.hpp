#pragma once
// NOLINTBEGIN(readability-identifier-naming): odd names are the point.

#include <hbdao/entity.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace app {

enum Level : std::int8_t { low = -1, high = 1, E, all };
enum class Ticket : int {};
enum class Phase { current, legacy [[deprecated]] };

template <class T>
struct Range {
  T from{};
  std::optional<T> to{};
  std::optional<T> step = std::nullopt;
  std::optional<T> peak = std::optional<T>();
};

struct Point {
  double x{};
  Range<Level> levels{};
};

using MaybePoint = std::optional<Point>;

struct Kinds {
  int id{};
  Ticket ticket{};
  MaybePoint point{};
  struct {
    int width{};
  } size{};
  mutable int hits{};
  std::optional<Phase> phase;
  std::optional<int> assigned = {};
  std::optional<int> named = std::nullopt;
  std::optional<int> braced{std::nullopt};
  std::optional<int> built = std::optional<int>{};
  std::optional<decltype(1 + 1)> computed;

  HBDAO_ENTITY(key(c.id));
};

struct Innermost {
  int inner{};
};

struct Inner {
  int c{};
  Innermost inner{};
  int Column{};
  int is_null{};
};

// Names that the library or the generated code could be using for itself.
struct Names {
  int c{};
  int key{};
  int index{};
  int name{};
  int type{};
  int T{};
  int value{};
  int all{};
  int get{};
  int entity{};
  int hbdao{};
  int app{};
  int std{};
  int Struct{};
  int Probe{};
  int Exists{};
  int Tag{};
  int Type{};
  int fault{};
  int Column{};
  int Columns{};
  int ColumnsOf{};
  Inner inner{};

  HBDAO_ENTITY(key(c.key));
};

}  // namespace app
// NOLINTEND(readability-identifier-naming)
