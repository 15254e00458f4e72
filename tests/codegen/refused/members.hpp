#include <hbdao/entity.hpp>

#include <atomic>
#include <optional>
#include <string>
#include <string_view>

#define KEYED \
  int id;     \
  HBDAO_ENTITY(key(c.id))

struct Shapes {
  KEYED;
  const int fixed = 1;  // error: member 'Shapes::fixed' is const
  volatile int port;    // error: member 'Shapes::port' is volatile
  int& alias;           // error: member 'Shapes::alias' is a reference
  unsigned flags : 3;   // error: member 'Shapes::flags' is a bit-field
  char code[4];         // error: member 'Shapes::code' is an array
  union {               // error: 'Shapes' has an anonymous union
    int a;
    float b;
  };

 private:
  int secret;  // error: member 'Shapes::secret' is not public
};

using Text = std::string_view;

struct Values {
  KEYED;
  const char* raw;                  // error: member 'Values::raw' is a pointer
  int Values::*which;               // error: member 'Values::which' is a pointer
  std::optional<int*> maybe;        // error: member 'Values::maybe' is a pointer
  Text view;                        // error: member 'Values::view' is a string_view
  std::optional<const int> frozen;  // error: member 'Values::frozen' holds a const value
  std::atomic<int> shared;          // error: member 'Values::shared' cannot be moved
  int hbdao_name;                   // error: member 'Values::hbdao_name' has the reserved prefix
};

std::optional<int> compute();
constexpr std::optional<int> five = 5;

template <class T>
struct Box {
  enum class Kind { small };
  std::optional<T> content = 1;  // error: member 'Defaults::box.content' is a std::optional whose
  std::optional<T> zero = T{};   // error: member 'Defaults::box.zero' is a std::optional whose
};

struct Defaults {
  KEYED;
  std::optional<int> a = 0;                      // error: 'Defaults::a' is a std::optional whose
  std::optional<int> b{5};                       // error: 'Defaults::b' is a std::optional whose
  std::optional<int> d{std::in_place};           // error: 'Defaults::d' is a std::optional whose
  std::optional<int> e = compute();              // error: 'Defaults::e' is a std::optional whose
  std::optional<int> f = five;                   // error: 'Defaults::f' is a std::optional whose
  std::optional<std::string> g = std::string{};  // error: 'Defaults::g' is a std::optional whose
  Box<int> box;
};

namespace {
enum class Local { a };
}

struct Enums {
 private:
  enum class Secret { a };

 public:
  KEYED;
  enum { on, off } state;  // error: member 'Enums::state' has an enum type that is unnamed
  Secret secret;           // error: member 'Enums::secret' has an enum type that is not public
  Local local;             // error: member 'Enums::local' has an enum type that is in an anonymous
  Box<int>::Kind kind;     // error: member 'Enums::kind' has an enum type that is a template or
};

struct Link {
  int* target;  // error: member 'Nesting::link.target' is a pointer
};

// What a struct with a codec holds is that codec's business.
struct Coded {
  int* target;
};
template <>
struct hbdao::Codec<Coded> {};

template <class T>
struct CodedBox {
  T* target;
};
template <class T>
struct hbdao::Codec<CodedBox<T>> {};

template <int depth>
struct Deep {
  Deep<depth - 1> in;  // error: member 'Nesting::nine.in.in.in.in.in.in.in.in' nests structs more
};
template <>
struct Deep<1> {
  int leaf;
};

struct Nesting {
  KEYED;
  std::optional<Link> link;
  Coded coded;
  CodedBox<int> coded_box;
  Deep<8> eight;
  Deep<9> nine;
};
