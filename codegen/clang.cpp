#include "clang.hpp"

#include "failure.hpp"

namespace hbdao::codegen {
namespace {

std::string take(CXString text) {
  const char* characters = clang_getCString(text);
  std::string copy = characters == nullptr ? "" : characters;
  clang_disposeString(text);
  return copy;
}

/// The errors in a set, each followed by its notes.
std::string errors_in(CXDiagnosticSet set, CXDiagnosticSeverity least) {
  std::string text;
  for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(set); ++i) {
    CXDiagnostic diagnostic = clang_getDiagnosticInSet(set, i);
    if (clang_getDiagnosticSeverity(diagnostic) >= least) {
      text += take(clang_formatDiagnostic(
          diagnostic, CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn));
      text += '\n' + errors_in(clang_getChildDiagnostics(diagnostic), CXDiagnostic_Note);
    }
    clang_disposeDiagnostic(diagnostic);
  }
  return text;
}

}  // namespace

TranslationUnit::TranslationUnit(const std::string& header, const std::vector<std::string>& flags)
    : index_(clang_createIndex(0, 0), clang_disposeIndex),
      unit_(nullptr, clang_disposeTranslationUnit) {
  // From its program's path, which need not exist, clang finds its own headers and configuration.
  std::vector<const char*> arguments{HBDAO_CLANG};
  arguments.reserve(flags.size() + 1);
  for (const std::string& flag : flags) {
    arguments.push_back(flag.c_str());
  }
  CXTranslationUnit unit = nullptr;
  const CXErrorCode code = clang_parseTranslationUnit2FullArgv(
      index_.get(), header.c_str(), arguments.data(), static_cast<int>(arguments.size()), nullptr,
      0, CXTranslationUnit_None, &unit);
  unit_.reset(unit);
  if (code != CXError_Success) {
    throw Failure("clang could not start on " + header + "; check the compiler flags after --");
  }
  const std::string errors = errors_in(clang_getDiagnosticSetFromTU(unit), CXDiagnostic_Error);
  if (!errors.empty()) {
    throw Failure(header + " does not compile; if it needs -I or -D flags, pass them after --",
                  errors);
  }
  header_ = clang_getFile(unit, header.c_str());
}

CXCursor TranslationUnit::root() const { return clang_getTranslationUnitCursor(unit_.get()); }

bool TranslationUnit::in_header(CXCursor cursor) const {
  CXFile file = nullptr;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, nullptr, nullptr, nullptr);
  return clang_File_isEqual(file, header_) != 0;
}

std::vector<std::string> TranslationUnit::files() const {
  std::vector<std::string> names;
  clang_getInclusions(
      unit_.get(),
      [](CXFile file, CXSourceLocation* /*stack*/, unsigned /*depth*/, CXClientData out) {
        static_cast<std::vector<std::string>*>(out)->push_back(take(clang_getFileName(file)));
      },
      &names);
  return names;
}

std::string name_of(CXCursor cursor) { return take(clang_getCursorSpelling(cursor)); }

std::string location_of(CXCursor cursor) {
  CXFile file = nullptr;
  unsigned line = 0;
  unsigned column = 0;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, &line, &column, nullptr);
  return take(clang_getFileName(file)) + ':' + std::to_string(line) + ':' + std::to_string(column);
}

std::vector<CXCursor> children_of(CXCursor cursor) {
  std::vector<CXCursor> children;
  clang_visitChildren(
      cursor,
      [](CXCursor child, CXCursor /*parent*/, CXClientData out) {
        static_cast<std::vector<CXCursor>*>(out)->push_back(child);
        return CXChildVisit_Continue;
      },
      &children);
  return children;
}

std::vector<CXCursor> fields_of(CXType record) {
  std::vector<CXCursor> fields;
  clang_Type_visitFields(
      record,
      [](CXCursor field, CXClientData out) {
        static_cast<std::vector<CXCursor>*>(out)->push_back(field);
        return CXVisit_Continue;
      },
      &fields);
  return fields;
}

bool is_record(CXCursor cursor) {
  return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
         cursor.kind == CXCursor_UnionDecl;
}

bool is_namespace_like(CXCursor cursor) {
  return cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
         cursor.kind == CXCursor_UnexposedDecl;
}

std::string outermost_scope_of(CXCursor cursor) {
  std::string outermost;
  for (CXCursor scope = clang_getCursorSemanticParent(cursor); clang_isDeclaration(scope.kind) != 0;
       scope = clang_getCursorSemanticParent(scope)) {
    if (std::string name = name_of(scope); !name.empty()) {
      outermost = std::move(name);
    }
  }
  return outermost;
}

bool is_std(CXType type, std::string_view name) {
  const CXCursor declaration = clang_getTypeDeclaration(clang_getCanonicalType(type));
  return name_of(declaration) == name && outermost_scope_of(declaration) == "std";
}

CXType first_template_argument(CXType type) {
  return clang_getCanonicalType(
      clang_Type_getTemplateArgumentAsType(clang_getCanonicalType(type), 0));
}

}  // namespace hbdao::codegen
