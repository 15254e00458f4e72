#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hbdao::codegen {

/// A namespace or class that encloses a type.
struct Scope {
  enum class Kind : std::uint8_t { plain_namespace, inline_namespace, record };
  Kind kind;
  std::string name;
};

struct TypeName {
  std::vector<Scope> scopes;  ///< Outermost first.
  std::string name;
  bool hidden = false;  ///< A function or variable shares the name, as with `stat`.

  /// `app::Outer::Inner`
  [[nodiscard]] std::string qualified() const {
    std::string text;
    for (const Scope& scope : scopes) {
      text += scope.name + "::";
    }
    return text + name;
  }
};

struct Enumerator {
  std::string name;
  bool repeats_value = false;  ///< An earlier enumerator has the same value.
};

struct Enum {
  TypeName type;
  std::vector<Enumerator> enumerators;
};

struct Member {
  std::string name;
  std::vector<Member> nested;  ///< Empty unless the member is a struct that can be walked.
};

/// A struct that may be stored as JSON.
struct Record {
  TypeName type;
  std::vector<std::string> members;
};

struct Entity {
  TypeName type;
  std::vector<Member> members;
  std::vector<Enum> enums;      ///< Those that the members reach, perhaps repeated.
  std::vector<Record> records;  ///< Likewise, if the header includes <hbdao/json.hpp>.
  std::string dao_name;
  bool dao_name_taken = false;
};

}  // namespace hbdao::codegen
