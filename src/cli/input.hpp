#pragma once

#include <iconv.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace hbdao::command_line {

inline constexpr std::size_t max_record_bytes = std::size_t{64} << 20U;

/// An open file descriptor.
class Descriptor {
 public:
  /// Fails with `errno` and `action` if `number` is negative.
  Descriptor(int number, std::string_view action);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  operator int() const { return number_; }

 private:
  int number_;
};

/// The lines of a file or pipe, in UTF-8.
class Input {
 public:
  /// `-` is stdin. A byte-order mark overrides `encoding`.
  Input(const std::string& path, const std::string& encoding);

  /// Whether its text is in UTF-8 only since it was read.
  [[nodiscard]] bool is_converted() const { return converter_ != nullptr; }

  /// For messages.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_file(const std::string& path) const;
  /// 0 for a pipe.
  [[nodiscard]] double share_read() const;

  /// At least this many of the next bytes, unless the input ends first.
  std::string_view peek(std::size_t bytes);
  /// With its LF, CRLF or CR; empty at the end. It lasts until the next call.
  std::string_view take_line();
  /// Of the line that was taken last, from 1.
  [[nodiscard]] std::size_t line() const { return line_; }

 private:
  bool read_more();
  void convert(bool at_end);

  std::string name_;
  Descriptor file_;
  std::size_t size_ = 0;
  std::size_t bytes_read_ = 0;
  bool ended_ = false;

  std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter_{nullptr,
                                                                               iconv_close};
  std::string encoding_;
  std::string unconverted_;

  std::string text_;
  std::size_t taken_ = 0;
  std::size_t line_ = 0;
};

}  // namespace hbdao::command_line
