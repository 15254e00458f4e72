#pragma once

#include "clang.hpp"
#include "model.hpp"

#include <set>
#include <string>
#include <variant>
#include <vector>

namespace hbdao::codegen {

/// What one pass over a translation unit's declarations finds.
class Survey {
 public:
  explicit Survey(const TranslationUnit& unit);

  /// The structs that hold an annotation written in the header itself, in source order.
  /// For `HBDAO_ENTITY_FOR` that is the specialization of `hbdao::EntityFor`.
  [[nodiscard]] const std::vector<CXCursor>& annotated() const { return annotated_; }

  /// Whether `hbdao::Codec` is specialized for this struct, or for the template that it is from.
  [[nodiscard]] bool has_codec(CXCursor record) const;

  /// Whether a namespace member of this qualified name exists.
  [[nodiscard]] bool declares(const std::string& qualified) const;

  /// How code at global scope names a struct or enum, or else why it cannot.
  [[nodiscard]] std::variant<TypeName, std::string> name(CXCursor declaration) const;

 private:
  void visit(const TranslationUnit& unit, CXCursor scope, const std::string& prefix);
  void note_codec(CXCursor specialization);

  std::vector<CXCursor> annotated_;
  std::vector<CXCursor> with_codec_;
  std::set<std::string> values_;  // Functions, variables, members and enumerators.
  std::set<std::string> others_;
};

/// The member function template that `HBDAO_ENTITY` declares.
bool is_annotation(CXCursor cursor);

/// Whether `cursor` specializes `hbdao::<name>`.
bool specializes(CXCursor cursor, std::string_view name);

}  // namespace hbdao::codegen
