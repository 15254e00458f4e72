#include "emit.hpp"

#include <set>
#include <sstream>

namespace hbdao::codegen {
namespace {

std::string spell(const TypeName& type, const std::string& keyword) {
  return (type.hidden ? keyword + " ::" : "::") + type.qualified();
}

/// Lengths keep `a_b::c` and `a::b_c` apart.
std::string guard_of(const std::string& kind, const TypeName& type) {
  std::string guard = "HBDAO_" + kind + "_";
  for (const Scope& scope : type.scopes) {
    guard += std::to_string(scope.name.size()) + scope.name;
  }
  return guard + std::to_string(type.name.size()) + type.name;
}

void emit_enum(std::ostream& out, const Enum& enumeration) {
  const std::string guard = guard_of("ENUM", enumeration.type);
  const std::string type = spell(enumeration.type, "enum");
  out << "\n#ifndef " << guard << "\n#define " << guard << "\n"
      << "template <>\nstruct hbdao::EnumNames<" << type << "> {\n";
  if (!enumeration.enumerators.empty()) {
    out << "  static constexpr hbdao::Enumerator<" << type << "> all[] = {\n";
    for (const Enumerator& enumerator : enumeration.enumerators) {
      out << "      HBDAO_ENUMERATOR(" << enumerator.name << "),\n";
    }
    out << "  };\n";
  }
  // Only -Wswitch can tell that an enumerator is new. Compilers quote the line with the remedy.
  out << "  template <class E>\n  static void match_all(E hbdao_value) {\n"
      << "    switch (hbdao_value) {  // If an enumerator is not handled, run hbdao-gen again.\n";
  for (const Enumerator& enumerator : enumeration.enumerators) {
    if (!enumerator.repeats_value) {
      out << "      case E::" << enumerator.name << ": break;\n";
    }
  }
  out << "    }\n  }\n};\nstatic_assert(hbdao::check_enum<" << type << ">());\n#endif\n";
}

/// The structured binding stops compiling when the struct gains or loses a member.
void emit_record(std::ostream& out, const Record& record) {
  const std::string guard = guard_of("JSON", record.type);
  out << "\n#ifndef " << guard << "\n#define " << guard << "\n"
      << "template <>\nstruct hbdao::JsonMembers<" << spell(record.type, "struct") << "> {\n"
      << "  static bool each(auto& value, const auto& visit) {\n    [[maybe_unused]] auto& [";
  for (std::size_t i = 0; i < record.members.size(); ++i) {
    out << (i == 0 ? "_" : ", _") << i;
  }
  out << "] = value;  // If this fails, run hbdao-gen again.\n    return ";
  for (const std::string& name : record.members) {
    out << (&name == record.members.data() ? "" : " &&\n           ") << "visit(\"" << name
        << "\", value." << name << ")";
  }
  out << ";\n  }\n};\n#endif\n";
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

}  // namespace

std::string emit(const std::vector<Entity>& entities, const std::string& include) {
  std::ostringstream out;
  out << banner << " from " << include << ". Do not edit.\n#pragma once\n\n"
      << "#include \"" << include << "\"\n\n#include <hbdao/dao.hpp>\n";
  out << "\n#pragma GCC diagnostic push\n"
         "#pragma GCC diagnostic error \"-Wswitch\"\n"
         "#pragma GCC diagnostic ignored \"-Wswitch-default\"\n"
         "#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n";
  std::set<std::string> emitted;
  for (const Entity& entity : entities) {
    for (const Enum& enumeration : entity.enums) {
      if (emitted.insert(enumeration.type.qualified()).second) {
        emit_enum(out, enumeration);
      }
    }
    for (const Record& record : entity.records) {
      if (emitted.insert(record.type.qualified()).second) {
        emit_record(out, record);
      }
    }
    emit_entity(out, entity);
  }
  out << "\n#pragma GCC diagnostic pop\n";
  return out.str();
}

}  // namespace hbdao::codegen
