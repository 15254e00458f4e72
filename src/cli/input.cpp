#include "cli/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>
#include <utility>

#include "cli/console.hpp"
#include "cli/failure.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {

using namespace std::string_view_literals;

Descriptor::Descriptor(int number, std::string_view action) : number_(number) {
  if (const int cause = errno; number < 0) {
    throw std::system_error(cause, std::generic_category(), fmt::format("cannot {}", action));
  }
}

Descriptor::~Descriptor() { close(number_); }

Input::Input(const std::string& path, const std::string& encoding)
    : name_(path == "-" ? "stdin" : printable(path)),
      file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC),
            "open " + name_),
      encoding_(encoding) {
  if (struct stat status{}; fstat(file_, &status) == 0 && S_ISREG(status.st_mode)) {
    size_ = static_cast<std::size_t>(status.st_size);
  }
  const std::string_view start = peek(4);
  if (start.starts_with("PK\3\4") || start.starts_with("\x1F\x8B") ||
      start.starts_with("\xD0\xCF\x11\xE0")) {
    fail(Exit::bad_data, "{} is a workbook or is compressed; save it as CSV, or unpack it", name_);
  }
  if (start.starts_with("\xEF\xBB\xBF")) {
    taken_ = 3;
    encoding_.clear();
  } else if (start.starts_with("\xFF\xFE\0\0"sv) || start.starts_with("\0\0\xFE\xFF"sv)) {
    encoding_ = "UTF-32";
  } else if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    encoding_ = "UTF-16";
  } else if (encoding_.empty() && start.substr(0, 4).find('\0') != std::string_view::npos) {
    fail(Exit::bad_data, "{} is not UTF-8; if it is UTF-16, give --encoding UTF-16LE or UTF-16BE",
         name_);
  }
  if (!encoding_.empty() && encoding_ != "binary") {
    iconv_t opened = iconv_open("UTF-8", encoding_.c_str());
    if (reinterpret_cast<std::intptr_t>(opened) == -1) {
      fail(Exit::usage, "there is no encoding {}; `iconv --list` has them", quote(encoding_));
    }
    converter_.reset(opened);
    unconverted_ = std::exchange(text_, {});
    convert(ended_);
  }
}

bool Input::is_file(const std::string& path) const {
  struct stat ours{};
  struct stat other{};
  return fstat(file_, &ours) == 0 && stat(path.c_str(), &other) == 0 &&
         ours.st_dev == other.st_dev && ours.st_ino == other.st_ino;
}

double Input::share_read() const {
  return size_ == 0 ? 0 : static_cast<double>(bytes_read_) / static_cast<double>(size_);
}

std::string_view Input::peek(std::size_t bytes) {
  while (text_.size() - taken_ < bytes && read_more()) {
  }
  return std::string_view(text_).substr(taken_);
}

std::string_view Input::take_line() {
  std::size_t size = 0;
  std::string_view rest;
  do {
    if (size > max_record_bytes) {
      fail(Exit::bad_data, "{}:{}: the line is longer than {} MiB", name_, line_ + 1,
           max_record_bytes >> 20U);
    }
    rest = peek(size + 1);
    const auto* end = std::find_if(rest.begin() + size, rest.end(),
                                   [](char c) { return c == '\n' || c == '\r'; });
    size = static_cast<std::size_t>(end - rest.begin());
  } while (size == rest.size() && !ended_);
  if (size < rest.size()) {
    rest = peek(size + (rest[size] == '\r' ? 2 : 1));
    size += rest.substr(size).starts_with("\r\n") ? 2 : 1;
  }
  taken_ += size;
  line_ += size > 0 ? 1 : 0;
  return rest.substr(0, size);
}

bool Input::read_more() {
  if (ended_) {
    return false;
  }
  text_.erase(0, std::exchange(taken_, 0));
  std::array<char, 65'536> block;
  ssize_t size = 0;
  do {
    stop_if_interrupted();
    size = read(file_, block.data(), block.size());
  } while (size < 0 && errno == EINTR);
  if (const int cause = errno; size < 0) {
    throw std::system_error(cause, std::generic_category(), "cannot read " + name_);
  }
  // Ctrl-C also ends a pipe's writer, perhaps in the middle of a row.
  stop_if_interrupted();
  ended_ = size == 0;
  bytes_read_ += static_cast<std::size_t>(size);
  (converter_ ? unconverted_ : text_).append(block.data(), static_cast<std::size_t>(size));
  if (converter_) {
    convert(ended_);
  }
  return !ended_;
}

void Input::convert(bool at_end) {
  char* from = unconverted_.data();
  std::size_t left = unconverted_.size();
  std::size_t room = 12 * left;  // One byte of TSCII can be four characters.
  text_.resize(text_.size() + room);
  char* to = text_.data() + text_.size() - room;
  const bool refused =
      iconv(converter_.get(), &from, &left, &to, &room) == SIZE_MAX && (errno != EINVAL || at_end);
  text_.resize(text_.size() - room);
  unconverted_.erase(0, unconverted_.size() - left);
  if (refused) {
    const auto ahead = std::ranges::count(std::string_view(text_).substr(taken_), '\n');
    fail(Exit::bad_data, "{}:{}: the text is not {}", name_,
         line_ + 1 + static_cast<std::size_t>(ahead), encoding_);
  }
}

}  // namespace hbdao::command_line
