#include "clang.hpp"
#include "emit.hpp"
#include "failure.hpp"
#include "files.hpp"
#include "parse.hpp"

#include <getopt.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <span>

namespace hbdao::codegen {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view usage =
    "usage: hbdao-gen HEADER -o OUT [--depfile FILE] [--include PATH] [--flags-from FILE]\n"
    "                 [-- compiler flags]\n";

constexpr std::string_view help = R"(
Writes the columns and the DAO of each entity that HEADER annotates with
HBDAO_ENTITY or HBDAO_ENTITY_FOR.

  -o, --output OUT   the header to write
  --depfile FILE     also write the files that OUT depends on, for Make or Ninja
  --include PATH     how OUT includes HEADER (default: by its file name)
  --flags-from FILE  flags for the parser, one on each line, without quoting
  --                 what follows goes to the parser, such as -I and -D flags
  -h, --help         show this text
  --version          show the version

example:
  hbdao-gen control.hpp -o control.dao.hpp -- -Ivendor/include
)";

struct Options {
  enum class Action : std::uint8_t { generate, show_help, show_version, show_usage };
  Action action = Action::generate;
  std::string header;
  std::string output;
  std::string depfile;
  std::string include;
  std::string flags_file;
  std::vector<std::string> flags;
};

Options read_options(std::span<char*> arguments) {
  static constexpr std::array<option, 7> known{{{"output", required_argument, nullptr, 'o'},
                                                {"depfile", required_argument, nullptr, 'd'},
                                                {"include", required_argument, nullptr, 'i'},
                                                {"flags-from", required_argument, nullptr, 'f'},
                                                {"help", no_argument, nullptr, 'h'},
                                                {"version", no_argument, nullptr, 'v'},
                                                {}}};
  constexpr int operand = 1;  // The leading "-" below reports operands in place, up to "--".
  Options options;
  const auto next = [&] {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the program has one thread.
    return getopt_long(static_cast<int>(arguments.size()), arguments.data(), "-o:h", known.data(),
                       nullptr);
  };
  for (int found = next(); found != -1; found = next()) {
    if (found == operand && options.header.empty()) {
      options.header = optarg;
    } else if (found == 'o') {
      options.output = optarg;
    } else if (found == 'd') {
      options.depfile = optarg;
    } else if (found == 'i') {
      options.include = optarg;
    } else if (found == 'f') {
      options.flags_file = optarg;
    } else if (found == 'h' || found == 'v') {
      options.action = found == 'h' ? Options::Action::show_help : Options::Action::show_version;
      return options;
    } else {
      if (found == operand) {
        std::cerr << "hbdao-gen: takes one header at a time, but also got " << optarg << '\n';
      }
      options.action = Options::Action::show_usage;
      return options;
    }
  }
  if (options.header.empty() || options.output.empty()) {
    std::cerr << "hbdao-gen: missing " << (options.header.empty() ? "HEADER" : "-o OUT") << '\n';
    options.action = Options::Action::show_usage;
  }
  if (options.include.empty()) {
    options.include = fs::path(options.header).filename();
  }
  options.flags.assign(arguments.begin() + optind, arguments.end());
  return options;
}

/// hbdao's headers: those of the source tree while this program is in its build folder, and
/// otherwise those installed with it, wherever the installation has been moved.
fs::path own_headers() {
  const fs::path folder = fs::canonical("/proc/self/exe").parent_path();
  if (same_file(folder, HBDAO_BUILD_BINDIR)) {
    return HBDAO_SOURCE_INCLUDEDIR;
  }
  return (folder / fs::path(HBDAO_INCLUDEDIR).lexically_relative(HBDAO_BINDIR)).lexically_normal();
}

std::vector<std::string> parser_flags(const Options& options) {
  // Warnings are the real compiler's job; -w also covers the warning flags that clang lacks.
  std::vector<std::string> flags{"-xc++-header", "-std=c++2b", "-w", "-ferror-limit=0"};
  if (!options.flags_file.empty()) {
    std::ifstream file(options.flags_file);
    if (!file || fs::is_directory(options.flags_file)) {
      throw Failure("cannot read the flags in " + options.flags_file);
    }
    for (std::string line; std::getline(file, line);) {
      if (!line.empty()) {
        flags.push_back(line);
      }
    }
  }
  flags.insert(flags.end(), options.flags.begin(), options.flags.end());
  flags.push_back("-I" + own_headers().string());
  return flags;
}

/// Swapped arguments must not cost the user a source file.
void check_targets(const Options& options) {
  for (const std::string& target : {options.output, options.depfile}) {
    if (!target.empty() && same_file(target, options.header)) {
      throw Failure("refusing to overwrite the input " + options.header);
    }
    if (fs::exists(target) && !fs::is_regular_file(target)) {
      throw Failure("refusing to overwrite " + target + ", which is not a regular file");
    }
  }
  if (!options.depfile.empty() && same_file(options.depfile, options.output)) {
    throw Failure("the depfile and the output are the same file: " + options.output);
  }
  std::ifstream existing(options.output);
  if (std::string line; std::getline(existing, line) && !line.starts_with(banner)) {
    throw Failure("refusing to overwrite " + options.output +
                  ", which hbdao-gen did not write; delete it or choose another name");
  }
}

void generate(const Options& options) {
  if (!fs::is_regular_file(options.header) || !std::ifstream(options.header)) {
    throw Failure("cannot read the header " + options.header);
  }
  if (options.include.find_first_of("\"\\\n") != std::string::npos) {
    throw Failure("#include cannot spell " + options.include + "; rename the header");
  }
  const TranslationUnit unit(options.header, parser_flags(options));
  const std::string text = emit(parse_entities(unit, options.header), options.include);
  std::vector<std::string> inputs = unit.files();
  if (!options.flags_file.empty()) {
    inputs.push_back(options.flags_file);
  }
  const auto is_input = [&](const std::string& target) {
    return std::ranges::any_of(inputs, [&](const auto& input) { return same_file(input, target); });
  };
  if (is_input(options.output)) {
    throw Failure(options.header + " includes its own output; include " + options.output +
                  " from your source files instead");
  }
  if (!options.depfile.empty()) {
    if (is_input(options.depfile)) {
      throw Failure("refusing to overwrite the input " + options.depfile);
    }
    write_atomically(options.depfile, depfile_text(options.output, inputs));
  }
  write_atomically(options.output, text);
}

int run(std::span<char*> arguments) {
  const Options options = read_options(arguments);
  switch (options.action) {
    case Options::Action::show_help:
      std::cout << usage << help;
      return 0;
    case Options::Action::show_version:
      std::cout << "hbdao-gen " HBDAO_VERSION "\n";
      return 0;
    case Options::Action::show_usage:
      std::cerr << usage;
      return 2;
    case Options::Action::generate:
      break;
  }
  check_targets(options);
  try {
    generate(options);
  } catch (...) {
    // An earlier run's output would pass for this one's.
    std::error_code ignored;
    fs::remove(options.output, ignored);
    throw;
  }
  return 0;
}

}  // namespace
}  // namespace hbdao::codegen

int main(int argc, char** argv) {
  try {
    return hbdao::codegen::run({argv, static_cast<std::size_t>(argc)});
  } catch (const hbdao::codegen::Failure& failure) {
    std::cerr << failure.what() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "hbdao-gen: " << error.what() << '\n';
  }
  return 1;
}
