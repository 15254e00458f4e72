#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace hbdao::command_line {

enum class Format { automatic, table, csv, jsonl };

/// What the user has said about a file. The rest is learnt from it.
struct FileArguments {
  std::string path = "-";
  std::string encoding{};
  std::string separator{};
  std::string decimal{};  ///< `point` or `comma`.
  std::string dates{};    ///< `dmy` or `mdy`.
  std::string zone{};
  std::vector<std::string> ignore{};
  bool defaults = false;
};

/// The command line, parsed. Each command looks at its own part; `--help` explains them.
struct Arguments {
  std::string url{};
  std::optional<double> timeout{};
  Format format = Format::automatic;
  std::optional<std::string> null{};
  bool yes = false;

  std::string subject{};  ///< An entity or a table.
  std::vector<std::string> values{};

  std::optional<std::string> where{};
  std::string order{};
  std::optional<std::size_t> limit{};
  std::vector<std::string> columns{};
  std::optional<std::string> index{};
  bool explain = false;
  bool skip_bad_rows = false;

  bool raw = false;
  std::string start{};
  std::string stop{};
  std::string key_prefix{};
  bool reverse = false;
  int versions = 1;

  FileArguments file{};
  bool dry_run = false;
  std::string rejects{};
  bool resume = false;
  bool anew = false;
  bool keep_stored = false;

  std::size_t parallel = 4;
  std::size_t rate = 0;

  bool decode = false;
  std::size_t regions = 8;

  double interval = 2;
  std::optional<std::size_t> samples{};
  std::string html{};

  std::size_t rows = 100'000;
  std::string name{};
};

}  // namespace hbdao::command_line
