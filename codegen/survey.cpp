#include "survey.hpp"

#include <algorithm>

namespace hbdao::codegen {
namespace {

bool is_class_template(CXCursor cursor) {
  return cursor.kind == CXCursor_ClassTemplate ||
         cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
}

bool is_value(CXCursor cursor) {
  return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
         cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_FieldDecl ||
         cursor.kind == CXCursor_EnumConstantDecl;
}

bool is_specialization(CXCursor cursor) {
  return is_record(cursor) && clang_Type_getNumTemplateArguments(clang_getCursorType(cursor)) >= 0;
}

/// Why a type, or a scope around it, keeps the type from being named; empty if it does not.
std::string obstacle_in(CXCursor step) {
  if (is_class_template(step) || is_specialization(step)) {
    return "is a template or inside one; declare it as a plain type outside the template";
  }
  if (step.kind == CXCursor_Namespace) {
    return name_of(step).empty() ? "is in an anonymous namespace, so each source file would have "
                                   "its own; move it to a named namespace"
                                 : "";
  }
  if (!is_record(step) && step.kind != CXCursor_EnumDecl) {
    return is_namespace_like(step) ? "" : "is local to a function; move it to a namespace";
  }
  if (clang_Cursor_isAnonymous(step) != 0) {
    return "is unnamed or inside an unnamed struct; give that a name";
  }
  const CX_CXXAccessSpecifier access = clang_getCXXAccessSpecifier(step);
  return access == CX_CXXPrivate || access == CX_CXXProtected
             ? "is not public in its class; make it public"
             : "";
}

}  // namespace

bool is_annotation(CXCursor cursor) {
  return cursor.kind == CXCursor_FunctionTemplate && name_of(cursor) == "hbdao_entity";
}

bool specializes(CXCursor cursor, std::string_view name) {
  return (is_specialization(cursor) ||
          cursor.kind == CXCursor_ClassTemplatePartialSpecialization) &&
         name_of(cursor) == name && outermost_scope_of(cursor) == "hbdao";
}

Survey::Survey(const TranslationUnit& unit) { visit(unit, unit.root(), ""); }

void Survey::visit(const TranslationUnit& unit, CXCursor scope, const std::string& prefix) {
  for (const CXCursor child : children_of(scope)) {
    const std::string name = name_of(child);
    if (clang_isDeclaration(child.kind) == 0 || (prefix.empty() && name == "std")) {
      continue;
    }
    (is_value(child) ? values_ : others_).insert(prefix + name);
    if (is_annotation(child) && unit.in_header(child)) {
      annotated_.push_back(scope);
    }
    if (specializes(child, "Codec")) {
      note_codec(child);
    }
    if (is_namespace_like(child) || is_record(child) || is_class_template(child)) {
      visit(unit, child, name.empty() ? prefix : prefix + name + "::");
    } else if (child.kind == CXCursor_EnumDecl && clang_EnumDecl_isScoped(child) == 0) {
      visit(unit, child, prefix);
    }
  }
}

void Survey::note_codec(CXCursor specialization) {
  const CXType argument = first_template_argument(clang_getCursorType(specialization));
  with_codec_.push_back(clang_getCanonicalCursor(clang_getTypeDeclaration(argument)));
}

bool Survey::has_codec(CXCursor record) const {
  const CXCursor itself = clang_getCanonicalCursor(record);
  const CXCursor pattern = clang_getCanonicalCursor(clang_getSpecializedCursorTemplate(record));
  return std::ranges::any_of(with_codec_, [&](CXCursor coded) {
    return clang_isDeclaration(coded.kind) != 0 &&
           (clang_equalCursors(coded, itself) != 0 || clang_equalCursors(coded, pattern) != 0);
  });
}

bool Survey::declares(const std::string& qualified) const {
  return values_.contains(qualified) || others_.contains(qualified);
}

std::variant<TypeName, std::string> Survey::name(CXCursor declaration) const {
  TypeName type;
  for (CXCursor step = declaration; clang_isDeclaration(step.kind) != 0;
       step = clang_getCursorSemanticParent(step)) {
    if (std::string obstacle = obstacle_in(step); !obstacle.empty()) {
      return obstacle;
    }
    if (type.name.empty()) {
      type.name = name_of(step);
    } else if (is_record(step)) {
      type.scopes.push_back({Scope::Kind::record, name_of(step)});
    } else if (step.kind == CXCursor_Namespace) {
      const bool is_inline = clang_Cursor_isInlineNamespace(step) != 0;
      type.scopes.push_back(
          {is_inline ? Scope::Kind::inline_namespace : Scope::Kind::plain_namespace,
           name_of(step)});
    }
  }
  std::reverse(type.scopes.begin(), type.scopes.end());
  type.hidden = values_.contains(type.qualified());
  return type;
}

}  // namespace hbdao::codegen
