#pragma once

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>

/// The user's end of a command: data on stdout, and all else on stderr.
namespace hbdao::command_line {

void print(std::string_view data);
/// Fails if any data could not be written.
void flush_output();
bool output_is_terminal();

/// Writes a line for people. Control characters, such as a server might send, are escaped.
void say(std::string_view message);

/// Asks, unless `--yes` has answered. Without a terminal it fails.
bool confirm(std::string_view question, bool yes);

/// While it lives, the first SIGINT or SIGTERM asks the command to stop. A second one kills it.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

 private:
  struct sigaction old_interrupt_{};
  struct sigaction old_terminate_{};
  std::stop_source source_;
  std::thread relay_;
};

bool interrupted();
void stop_if_interrupted();

/// A line on a terminal that shows how a long command is doing. Without a terminal it does nothing.
class Progress {
 public:
  /// `count_rows` gives the total, or 0. It runs beside the command, once that has proved long.
  explicit Progress(std::string activity,
                    std::function<std::size_t(const std::stop_token&)> count_rows = {});
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void set_rows(std::size_t rows) { rows_.store(rows, std::memory_order_relaxed); }
  /// For work that is not measured in rows.
  void set_share(double done) { share_.store(done, std::memory_order_relaxed); }

 private:
  [[nodiscard]] std::string line() const;

  const std::string activity_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<std::size_t> rows_ = 0;
  std::atomic<std::size_t> total_ = 0;
  std::atomic<double> share_ = 0;
  std::jthread counter_;
  std::jthread painter_;
};

/// False if `stop` cut it short.
bool sleep_for(std::chrono::duration<double> time, const std::stop_token& stop);

}  // namespace hbdao::command_line
