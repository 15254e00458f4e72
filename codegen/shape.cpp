#include "shape.hpp"

#include <algorithm>

namespace hbdao::codegen {
namespace {

/// The declarations in a struct's body. libclang shows none for a template's instantiation, so
/// those come from the template.
std::vector<CXCursor> body_of(CXCursor record) {
  std::vector<CXCursor> body = children_of(clang_getCursorDefinition(record));
  const CXCursor pattern = clang_getSpecializedCursorTemplate(record);
  const bool has_fields =
      std::ranges::any_of(body, [](CXCursor child) { return child.kind == CXCursor_FieldDecl; });
  return has_fields || clang_Cursor_isNull(pattern) != 0 ? body : body_of(pattern);
}

bool is_constructor(CXCursor cursor) {
  return cursor.kind == CXCursor_Constructor ||
         clang_getTemplateCursorKind(cursor) == CXCursor_Constructor;
}

std::string field_problem(CXCursor field) {
  const CXType type = clang_getCanonicalType(clang_getCursorType(field));
  if (clang_getCXXAccessSpecifier(field) != CX_CXXPublic) {
    return "is not public; make it public";
  }
  if (clang_Cursor_isBitField(field) != 0) {
    return "is a bit-field; remove the width";
  }
  if (type.kind == CXType_LValueReference || type.kind == CXType_RValueReference) {
    return "is a reference; hold the value itself";
  }
  if (type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray) {
    return "is an array; use std::string for text, or else a type that has an hbdao::Codec";
  }
  if (clang_isConstQualifiedType(type) != 0) {
    return "is const, so a row cannot be read into it; remove const";
  }
  return clang_isVolatileQualifiedType(type) != 0 ? "is volatile; remove volatile" : "";
}

bool is_null(CXCursor expression) {
  const CXType type = clang_getCanonicalType(clang_getCursorType(expression));
  if (is_std(type, "nullopt_t")) {
    return true;
  }
  std::vector<CXCursor> operands = children_of(expression);
  std::erase_if(operands, [](CXCursor child) { return clang_isExpression(child.kind) == 0; });
  // In a template, braces and parentheses have no type yet.
  const bool untyped = type.kind == CXType_Void || type.kind == CXType_Dependent;
  const bool only_wraps = expression.kind == CXCursor_InitListExpr ||
                          expression.kind == CXCursor_ParenExpr ||
                          expression.kind == CXCursor_CXXFunctionalCastExpr ||
                          (expression.kind == CXCursor_UnexposedExpr && !operands.empty());
  // A call of anything but a constructor has the callee among its operands, and that is not null.
  return (untyped || is_std(type, "optional")) &&
         (only_wraps || expression.kind == CXCursor_CallExpr) &&
         std::ranges::all_of(operands, is_null);
}

}  // namespace

std::vector<Problem> shape_problems(CXCursor record, const std::string& path) {
  std::vector<Problem> problems;
  const std::string subject = "'" + path + "' ";
  if (record.kind == CXCursor_UnionDecl) {
    problems.push_back({record, subject + "is a union; make it a struct"});
  }
  for (const CXCursor child : body_of(record)) {
    if (child.kind == CXCursor_CXXBaseSpecifier) {
      problems.push_back({child, subject + "has the base class '" + name_of(child) +
                                     "'; make the base a member instead"});
    } else if (is_constructor(child)) {
      problems.push_back({child, subject + "declares a constructor, so it is not an aggregate; "
                                           "use default member initializers instead"});
    } else if (clang_CXXMethod_isVirtual(child) != 0) {
      problems.push_back({child, subject + "has the virtual function '" + name_of(child) +
                                     "', so it is not an aggregate; remove virtual"});
    }
  }
  for (const CXCursor field : fields_of(clang_getCursorType(record))) {
    const CXCursor type = clang_getTypeDeclaration(clang_getCursorType(field));
    if (clang_Cursor_isAnonymousRecordDecl(type) != 0) {
      problems.push_back({field, subject + "has an anonymous union or struct; declare its members "
                                           "directly, as std::optional where they may be absent"});
    } else if (const std::string problem = field_problem(field); !problem.empty()) {
      const std::string name = name_of(field).empty() ? "(unnamed)" : name_of(field);
      problems.push_back({field, "member '" + path + "::" + name + "' " + problem});
    }
  }
  return problems;
}

bool defaults_to_null(CXCursor field) {
  // An instantiated member gets its initializer only when that is used, so ask the template.
  if (const CXCursor written =
          clang_getCursor(clang_Cursor_getTranslationUnit(field), clang_getCursorLocation(field));
      written.kind == CXCursor_FieldDecl && name_of(written) == name_of(field)) {
    field = written;
  }
  const std::vector<CXCursor> children = children_of(field);
  if (children.empty() || clang_isExpression(children.back().kind) == 0) {
    return true;
  }
  // The expression may be part of the type instead, like the 3 of std::array<int, 3>.
  const auto end = [](CXCursor cursor) { return clang_getRangeEnd(clang_getCursorExtent(cursor)); };
  return clang_equalLocations(end(children.back()), end(field)) == 0 || is_null(children.back());
}

}  // namespace hbdao::codegen
