#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hbdao::codegen {

/// Whether two paths lead to one file, which need not exist yet.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Replaces a file in one step, so that nobody reads a part of it.
void write_atomically(const std::filesystem::path& path, const std::string& text);

/// A Make rule, which Ninja reads too, saying that `target` depends on `inputs`.
std::string depfile_text(const std::string& target, const std::vector<std::string>& inputs);

}  // namespace hbdao::codegen
