#include "files.hpp"

#include "failure.hpp"

#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <set>
#include <system_error>

namespace hbdao::codegen {
namespace {

namespace fs = std::filesystem;

std::string escape_for_make(const std::string& path) {
  std::string escaped;
  std::size_t backslashes = 0;
  for (const char character : path) {
    if (character == '\n') {
      throw Failure("a depfile cannot name a path with a line break: " + path);
    }
    if (character == ' ' || character == '\t') {
      escaped.append(backslashes + 1, '\\');
    } else if (character == '#' || character == ':') {
      escaped += '\\';
    } else if (character == '$') {
      escaped += '$';
    }
    backslashes = character == '\\' ? backslashes + 1 : 0;
    escaped += character;
  }
  return escaped;
}

/// Ninja drops `folder/..` from a path. Where the folder is a link, as clang's /lib is, that
/// names a missing file, and the output would never be up to date.
std::string without_dots(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  return same_file(path, normal) ? normal : fs::canonical(path);
}

fs::path resolved(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

}  // namespace

bool same_file(const fs::path& a, const fs::path& b) { return resolved(a) == resolved(b); }

void write_atomically(const fs::path& path, const std::string& text) {
  const fs::path target = resolved(path);
  const fs::path temporary = target.string() + ".tmp" + std::to_string(getpid());
  std::ofstream out(temporary, std::ios::binary);
  out << text;
  out.close();
  std::error_code error(out ? 0 : errno, std::generic_category());
  if (out) {
    fs::rename(temporary, target, error);
  }
  if (!out || error) {
    const std::string cause = error.message();
    fs::remove(temporary, error);
    throw Failure("cannot write " + path.string() + ": " + cause);
  }
}

std::string depfile_text(const std::string& target, const std::vector<std::string>& inputs) {
  std::set<std::string> paths;
  for (const std::string& input : inputs) {
    paths.insert(escape_for_make(without_dots(input)));
  }
  std::string rule = escape_for_make(target) + ':';
  std::string empty_rules;  // They let Make go on after a header is deleted.
  for (const std::string& path : paths) {
    rule += " \\\n  " + path;
    empty_rules += path + ":\n";
  }
  return rule + '\n' + empty_rules;
}

}  // namespace hbdao::codegen
