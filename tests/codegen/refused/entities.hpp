#include <hbdao/entity.hpp>

struct Base {
  int id;
};

struct Derived : Base {  // error: 'Derived' has the base class 'Base'; make the base a member
  int more;
  HBDAO_ENTITY(key(c.more));
};

struct Constructed {
  Constructed() = default;  // error: 'Constructed' declares a constructor
  int id;
  HBDAO_ENTITY(key(c.id));
};

struct Virtual {
  virtual void run();  // error: 'Virtual' has the virtual function 'run'
  int id;
  HBDAO_ENTITY(key(c.id));
};

union Either {  // error: 'Either' is a union
  int id;
  HBDAO_ENTITY(key(c.id));
};

struct Empty {  // error: 'Empty' has no data members
  HBDAO_ENTITY(key(c.id));
};

template <class T>
struct Generic {  // error: entity 'Generic' is a template
  T id;
  HBDAO_ENTITY(key(c.id));
};

template <class T>
struct Plain {
  T id;
};
HBDAO_ENTITY_FOR(Plain<int>, key(c.id));  // error: entity 'Plain' is a template

namespace {
struct Hidden {  // error: entity 'Hidden' is in an anonymous namespace
  int id;
  HBDAO_ENTITY(key(c.id));
};
}  // namespace

class Outer {
  struct Secret {  // error: entity 'Secret' is not public
    int id;
    HBDAO_ENTITY(key(c.id));
  };
};

class Shy {
  HBDAO_ENTITY(key(c.id));  // error: HBDAO_ENTITY is not public here

 public:
  int id;
};

struct Twice {
  int id;
  HBDAO_ENTITY(key(c.id));
};
HBDAO_ENTITY_FOR(Twice, key(c.id));  // error: 'Twice' has both HBDAO_ENTITY and HBDAO_ENTITY_FOR

struct Declared;
HBDAO_ENTITY_FOR(Declared, key(c.id));  // error: entity 'Declared' is only declared
HBDAO_ENTITY_FOR(int, key(c.id));       // error: HBDAO_ENTITY_FOR needs the name of a struct

template <class T>
struct Four {
  T a, b, c, d;
};

struct Huge {  // error: 'Huge' has over 1000 members
  int id;
  Four<Four<Four<Four<Four<int>>>>> tree;
  HBDAO_ENTITY(key(c.id));
};
