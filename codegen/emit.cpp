#include "emit.hpp"

#include <algorithm>
#include <set>
#include <sstream>

namespace hbdao::codegen {
namespace {

std::string spell(const TypeName& type, const std::string& keyword) {
  return (type.hidden ? keyword + " ::" : "::") + type.qualified();
}

/// Lengths keep `a_b::c` and `a::b_c` apart.
std::string guard_of(const TypeName& type) {
  std::string guard = "HBDAO_ENUM_";
  for (const Scope& scope : type.scopes) {
    guard += std::to_string(scope.name.size()) + scope.name;
  }
  return guard + std::to_string(type.name.size()) + type.name;
}

void emit_enum(std::ostream& out, const Enum& enumeration) {
  const std::string guard = guard_of(enumeration.type);
  const std::string type = spell(enumeration.type, "enum");
  out << "\n#ifndef " << guard << "\n#define " << guard << "\n"
      << "template <>\nstruct hbdao::EnumNames<" << type << "> {\n"
      << "  static constexpr hbdao::Enumerator<" << type << "> all[] = {\n";
  for (const Enumerator& enumerator : enumeration.enumerators) {
    out << "      {::" << enumeration.type.qualified() << "::" << enumerator.name << ", \""
        << enumerator.name << "\"},\n";
  }
  out << "  };\n};\n#endif\n";
}

void emit_members(std::ostream& out, const std::vector<Member>& members,
                  const std::string& indent) {
  for (const Member& member : members) {
    out << '\n' << indent << (member.nested.empty() ? "HBDAO_COLUMN(" : "HBDAO_NESTED(");
    out << member.name << (member.nested.empty() ? "" : ",");
    emit_members(out, member.nested, indent + "  ");
    out << ");";
  }
}

void emit_dao(std::ostream& out, const Entity& entity, const std::string& type) {
  if (entity.dao_name_taken) {
    out << "\n// The name " << entity.dao_name << " is taken: use hbdao::Dao<" << type << ">.\n";
    return;
  }
  std::string closing;
  out << '\n';
  for (const Scope& scope : entity.type.scopes) {
    if (scope.kind != Scope::Kind::record) {
      out << (scope.kind == Scope::Kind::inline_namespace ? "inline " : "") << "namespace "
          << scope.name << " {\n";
      closing += "}\n";
    }
  }
  out << "using " << entity.dao_name << " = ::hbdao::Dao<" << type << ">;\n" << closing;
}

void emit_entity(std::ostream& out, const Entity& entity) {
  const std::string type = spell(entity.type, "struct");
  out << "\ntemplate <>\nstruct hbdao::Columns<" << type << "> : hbdao::ColumnsOf<" << type
      << "> {\n  static constexpr std::string_view hbdao_name = \"" << entity.type.qualified()
      << "\";";
  emit_members(out, entity.members, "  ");
  out << "\n};\nstatic_assert(hbdao::check_entity<" << type << ">());\n";
  emit_dao(out, entity, type);
}

bool has_deprecated(const Member& member) {
  return member.deprecated || std::ranges::any_of(member.nested, has_deprecated);
}

bool names_deprecated(const Entity& entity) {
  return std::ranges::any_of(entity.members, has_deprecated) ||
         std::ranges::any_of(entity.enums, &Enum::deprecated);
}

}  // namespace

std::string emit(const std::vector<Entity>& entities, const std::string& include) {
  std::ostringstream out;
  out << banner << " from " << include << ". Do not edit.\n#pragma once\n\n"
      << "#include \"" << include << "\"\n\n#include <hbdao/dao.hpp>\n";
  const bool deprecated = std::ranges::any_of(entities, names_deprecated);
  if (deprecated) {
    out << "\n#pragma GCC diagnostic push\n"
           "#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n";
  }
  std::set<std::string> emitted;
  for (const Entity& entity : entities) {
    for (const Enum& enumeration : entity.enums) {
      if (emitted.insert(enumeration.type.qualified()).second) {
        emit_enum(out, enumeration);
      }
    }
    emit_entity(out, entity);
  }
  if (deprecated) {
    out << "\n#pragma GCC diagnostic pop\n";
  }
  return out.str();
}

}  // namespace hbdao::codegen
