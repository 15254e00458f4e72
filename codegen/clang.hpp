#pragma once

#include <clang-c/Index.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao::codegen {

/// A parsed header. Cursors and types stay valid while it lives.
class TranslationUnit {
 public:
  /// Throws with the compiler's messages unless the header is free of errors, because clang
  /// recovers from an unknown type by calling it `int`.
  TranslationUnit(const std::string& header, const std::vector<std::string>& flags);

  [[nodiscard]] CXCursor root() const;

  /// Whether the cursor, or the macro that made it, stands in the header itself.
  [[nodiscard]] bool in_header(CXCursor cursor) const;

  /// The header and all that it includes.
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  std::unique_ptr<void, decltype(&clang_disposeIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> unit_;
  CXFile header_ = nullptr;
};

std::string name_of(CXCursor cursor);

/// `file:line:column`, outside any macro.
std::string location_of(CXCursor cursor);

std::vector<CXCursor> children_of(CXCursor cursor);

/// The non-static data members. Unlike `children_of`, this sees into template instantiations.
std::vector<CXCursor> fields_of(CXType record);

bool is_record(CXCursor cursor);

/// `namespace` and `extern "C"` blocks.
bool is_namespace_like(CXCursor cursor);

/// The name of the outermost namespace or class around a declaration; empty at global scope.
std::string outermost_scope_of(CXCursor cursor);

/// Whether `type` is, or is an instantiation of, `std::<name>`.
bool is_std(CXType type, std::string_view name);

CXType first_template_argument(CXType type);

}  // namespace hbdao::codegen
