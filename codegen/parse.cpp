#include "parse.hpp"

#include "failure.hpp"
#include "shape.hpp"
#include "survey.hpp"

#include <algorithm>
#include <set>

namespace hbdao::codegen {
namespace {

constexpr int most_nesting = 8;
constexpr int most_members = 1000;

/// Why no codec could read this type back; empty if one could.
std::string value_problem(CXType type) {
  if (type.kind == CXType_Pointer || type.kind == CXType_MemberPointer) {
    return "is a pointer; hold the value itself, in a std::optional if it may be absent";
  }
  if (is_std(type, "basic_string_view")) {
    return "is a string_view, which would dangle once the row is read; use std::string";
  }
  if (is_std(type, "atomic") || is_std(type, "mutex") || is_std(type, "shared_mutex")) {
    return "cannot be moved, and entities are returned by value; keep it outside the entity";
  }
  return clang_isConstQualifiedType(type) != 0 ? "holds a const value; remove const" : "";
}

class Parser {
 public:
  explicit Parser(const TranslationUnit& unit) : survey_(unit) {}

  std::vector<Entity> run(const std::string& header) {
    if (survey_.annotated().empty()) {
      errors_ = header +
                ":1:1: error: no entity in this header; put HBDAO_ENTITY(key(...)); inside a "
                "struct, or HBDAO_ENTITY_FOR(Type, key(...)); after it\n";
    }
    for (const CXCursor annotated : survey_.annotated()) {
      read_entity(annotated);
    }
    if (!errors_.empty()) {
      throw Failure("nothing was generated for " + header, errors_);
    }
    return std::move(entities_);
  }

 private:
  void report(CXCursor where, const std::string& text) {
    errors_ += location_of(where) + ": error: " + text + '\n';
  }

  void read_entity(CXCursor annotated) {
    for (const CXCursor child : children_of(annotated)) {
      if (is_annotation(child) && clang_getCXXAccessSpecifier(child) != CX_CXXPublic) {
        report(child, "HBDAO_ENTITY is not public here; move it under public:");
      }
    }
    CXCursor record = annotated;
    if (specializes(annotated, "EntityFor")) {
      const CXType type = first_template_argument(clang_getCursorType(annotated));
      record = clang_getTypeDeclaration(type);
      if (!is_record(record) || clang_isConstQualifiedType(type) != 0) {
        return report(annotated, "HBDAO_ENTITY_FOR needs the name of a struct, without const");
      }
      if (std::ranges::any_of(children_of(record), is_annotation)) {
        return report(annotated, "'" + name_of(record) +
                                     "' has both HBDAO_ENTITY and HBDAO_ENTITY_FOR; remove one");
      }
    }
    const auto name = survey_.name(record);
    if (const auto* obstacle = std::get_if<std::string>(&name)) {
      const bool named = clang_Cursor_isAnonymous(record) == 0;
      return report(annotated, "entity " + (named ? "'" + name_of(record) + "' " : "") + *obstacle);
    }
    if (clang_isCursorDefinition(record) == 0) {
      return report(annotated, "entity '" + name_of(record) +
                                   "' is only declared; include the header that defines it");
    }
    Entity& entity = entities_.emplace_back();
    entity.type = std::get<TypeName>(name);
    name_dao(entity);

    const std::string path = entity.type.qualified();
    for (const Problem& problem : shape_problems(record, path)) {
      report(problem.where, problem.text);
    }
    member_count_ = 0;
    reached_.clear();
    entity.members = read_members(record, path + "::", 0);
    if (member_count_ == 0) {
      report(record, "'" + path + "' has no data members; add at least its key");
    } else if (member_count_ > most_members) {
      report(record, "'" + path + "' has over " + std::to_string(most_members) +
                         " members, counting nested ones; split it, or store a nested struct as "
                         "one cell by specializing hbdao::Codec for it");
    }
  }

  /// Enclosing classes are part of the name, so that `A::Item` and `B::Item` never collide.
  void name_dao(Entity& entity) {
    std::string space;
    for (const Scope& scope : entity.type.scopes) {
      if (scope.kind == Scope::Kind::record) {
        entity.dao_name += scope.name;
      } else {
        space += scope.name + "::";
      }
    }
    entity.dao_name += entity.type.name + "Dao";
    const std::string qualified = space + entity.dao_name;
    entity.dao_name_taken = survey_.declares(qualified) || !dao_names_.insert(qualified).second;
  }

  std::vector<Member> read_members(CXCursor record, const std::string& prefix, int depth) {
    std::vector<Member> members;
    for (const CXCursor field : fields_of(clang_getCursorType(record))) {
      if (++member_count_ > most_members) {
        break;
      }
      members.push_back(read_member(field, prefix + name_of(field), depth));
    }
    return members;
  }

  Member read_member(CXCursor field, const std::string& path, int depth) {
    Member member{name_of(field), {}};
    const std::string subject = "member '" + path + "' ";
    if (member.name.starts_with("hbdao_")) {
      report(field, subject + "has the reserved prefix hbdao_; rename it");
    }
    CXType type = clang_getCanonicalType(clang_getCursorType(field));
    if (clang_isConstQualifiedType(type) != 0) {
      return member;  // Already refused for its shape.
    }
    if (is_std(type, "optional")) {
      if (!defaults_to_null(field)) {
        report(field, subject +
                          "is a std::optional whose default is not plainly null, so a stored null "
                          "could not be told from the default; write {} or drop std::optional");
      }
      type = first_template_argument(type);
    }
    const CXCursor declaration = clang_getTypeDeclaration(type);
    if (const std::string problem = value_problem(type); !problem.empty()) {
      report(field, subject + problem);
    } else if (type.kind == CXType_Enum && !is_std(type, "byte")) {
      read_enum(declaration, field, subject);
    } else if (can_walk(declaration) && depth == most_nesting) {
      report(field, subject + "nests structs more than " + std::to_string(most_nesting) +
                        " deep; flatten it, or specialize hbdao::Codec for its type");
    } else if (can_walk(declaration)) {
      member.nested = read_members(declaration, path + '.', depth + 1);
      note_record(declaration);
    } else {
      read_contents(type, field, subject);
    }
    return member;
  }

  /// Finds the enums and structs inside a map, a history or JSON.
  void read_contents(CXType type, CXCursor field, const std::string& subject) {
    const CXCursor declaration = clang_getTypeDeclaration(type);
    if (type.kind == CXType_Enum && !is_std(type, "byte")) {
      // The member may be transient, so an enum that cannot be named is the compiler's to refuse.
      if (std::holds_alternative<TypeName>(survey_.name(declaration))) {
        read_enum(declaration, field, subject);
      }
    } else if (can_walk(declaration)) {
      if (note_record(declaration)) {
        for (const CXCursor inner : fields_of(type)) {
          read_contents(clang_getCanonicalType(clang_getCursorType(inner)), field, subject);
        }
      }
    } else if (is_record(declaration)) {
      for (int i = 0; i < clang_Type_getNumTemplateArguments(type); ++i) {
        const CXType argument =
            clang_Type_getTemplateArgumentAsType(type, static_cast<unsigned>(i));
        read_contents(clang_getCanonicalType(argument), field, subject);
      }
    }
  }

  /// False if it has been noted before, or needs no names.
  bool note_record(CXCursor declaration) {
    const auto name = survey_.name(declaration);
    const auto* type = std::get_if<TypeName>(&name);
    if (type == nullptr || !survey_.declares("hbdao::JsonMembers") ||
        !reached_.insert(type->qualified()).second) {
      return false;
    }
    Record record{*type, {}};
    for (const CXCursor field : fields_of(clang_getCursorType(declaration))) {
      record.members.push_back(name_of(field));
    }
    if (!record.members.empty()) {
      entities_.back().records.push_back(std::move(record));
    }
    return true;
  }

  /// A struct with its own codec is one cell, so what it holds need not be storable.
  [[nodiscard]] bool can_walk(CXCursor declaration) const {
    return is_record(declaration) && outermost_scope_of(declaration) != "std" &&
           clang_Cursor_isAnonymousRecordDecl(declaration) == 0 &&
           !survey_.has_codec(declaration) && shape_problems(declaration, "").empty();
  }

  void read_enum(CXCursor declaration, CXCursor field, const std::string& subject) {
    const auto name = survey_.name(declaration);
    if (const auto* obstacle = std::get_if<std::string>(&name)) {
      if (!survey_.has_codec(declaration)) {
        report(field, subject + "has an enum type that " + *obstacle);
      }
      return;
    }
    Enum result{std::get<TypeName>(name), {}};
    std::set<unsigned long long> values;
    for (const CXCursor child : children_of(clang_getCursorDefinition(declaration))) {
      if (child.kind == CXCursor_EnumConstantDecl) {
        const bool is_new = values.insert(clang_getEnumConstantDeclUnsignedValue(child)).second;
        result.enumerators.push_back({name_of(child), !is_new});
      }
    }
    entities_.back().enums.push_back(std::move(result));
  }

  Survey survey_;
  std::vector<Entity> entities_;
  std::set<std::string> dao_names_;
  std::set<std::string> reached_;
  int member_count_ = 0;
  std::string errors_;
};

}  // namespace

std::vector<Entity> parse_entities(const TranslationUnit& unit, const std::string& header) {
  return Parser(unit).run(header);
}

}  // namespace hbdao::codegen
