#include "cli/console.hpp"

#include <hbdao/core/bytes.hpp>

#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <system_error>
#include <utility>

#include "cli/failure.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using namespace std::chrono_literals;

std::mutex screen;
bool progress_shown = false;

std::atomic<bool> signalled = false;
sem_t signal_arrived;

/// The caller holds `screen`.
void clear_progress() {
  if (std::exchange(progress_shown, false)) {
    std::fputs("\r\x1B[K", stderr);
  }
}

[[noreturn]] void fail_to_write() {
  const int cause = errno;
  stop_if_interrupted();
  throw std::system_error(cause, std::generic_category(), "cannot write the output");
}

std::string as_clock(double seconds) {
  const auto whole = static_cast<long>(seconds);
  return whole < 3'600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                       : fmt::format("{}:{:02}:{:02}", whole / 3'600, whole / 60 % 60, whole % 60);
}

}  // namespace

void print(std::string_view data) {
  const std::lock_guard lock(screen);
  if (output_is_terminal()) {
    clear_progress();
  }
  if (std::fwrite(data.data(), 1, data.size(), stdout) != data.size()) {
    fail_to_write();
  }
}

void flush_output() {
  if (std::fflush(stdout) != 0) {
    fail_to_write();
  }
}

bool output_is_terminal() {
  static const bool terminal = isatty(STDOUT_FILENO) != 0;
  return terminal;
}

void say(std::string_view message) {
  std::string line;
  for (const char& c : message) {
    const bool control = (c >= 0 && c < ' ' && c != '\n' && c != '\t') || c == '\x7F';
    line += control ? escape({&c, 1}) : std::string(1, c);
  }
  const std::lock_guard lock(screen);
  clear_progress();
  std::fflush(stdout);
  std::fputs(line.append("\n").c_str(), stderr);
}

bool confirm(std::string_view question, bool yes) {
  if (yes) {
    return true;
  }
  if (isatty(STDIN_FILENO) == 0) {
    fail(Exit::usage, "{}\nhint: there is no terminal to ask on; give --yes to go ahead", question);
  }
  flush_output();
  std::fputs(fmt::format("{} [y/N] ", question).c_str(), stderr);
  std::array<char, 256> answer{};
  const bool answered = std::fgets(answer.data(), answer.size(), stdin) != nullptr;
  stop_if_interrupted();
  const std::string word = lower_case(trimmed(answer.data()));
  return answered && (word == "y" || word == "yes");
}

Interruption::Interruption() {
  signalled = false;
  sem_init(&signal_arrived, 0, 0);
  // A handler may do next to nothing, so a thread passes the news on.
  relay_ = std::thread([this] {
    while (sem_wait(&signal_arrived) != 0) {
    }
    source_.request_stop();
  });
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) {
    signalled = true;
    sem_post(&signal_arrived);
  };
  // Without SA_RESTART, so that a read from a silent pipe ends too.
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaction(SIGINT, &action, &old_interrupt_);
  sigaction(SIGTERM, &action, &old_terminate_);
}

Interruption::~Interruption() {
  sigaction(SIGINT, &old_interrupt_, nullptr);
  sigaction(SIGTERM, &old_terminate_, nullptr);
  sem_post(&signal_arrived);
  relay_.join();
  sem_destroy(&signal_arrived);
}

bool interrupted() { return signalled; }

void stop_if_interrupted() {
  if (interrupted()) {
    fail(Exit::interrupted, "interrupted");
  }
}

bool sleep_for(std::chrono::duration<double> time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

Progress::Progress(std::string activity,
                   std::function<std::size_t(const std::stop_token&)> count_rows)
    : activity_(std::move(activity)) {
  if (isatty(STDERR_FILENO) == 0) {
    return;
  }
  painter_ = std::jthread([this](const std::stop_token& stop) {
    while (sleep_for(500ms, stop)) {
      const std::lock_guard lock(screen);
      std::fputs(("\r" + line() + "\x1B[K").c_str(), stderr);
      progress_shown = true;
    }
    const std::lock_guard lock(screen);
    clear_progress();
  });
  if (count_rows) {
    counter_ = std::jthread([this, count = std::move(count_rows)](const std::stop_token& stop) {
      total_ = sleep_for(1s, stop) ? count(stop) : 0;
    });
  }
}

Progress::~Progress() = default;

std::string Progress::line() const {
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  const auto rows = static_cast<double>(rows_);
  std::string text = fmt::format("{} {}", activity_, as_clock(seconds));
  if (rows > 0) {
    text += fmt::format(", {}, {}/s", counted(rows_, "row"),
                        grouped(static_cast<std::size_t>(rows / seconds)));
  }
  if (const double done = total_ > 0 ? rows / static_cast<double>(total_) : share_.load();
      done > 0 && done < 1) {
    text +=
        fmt::format(", {:.0f}%, {} left", done * 100, as_clock(seconds * (1 - done) / done + 1));
  }
  return text;
}

}  // namespace hbdao::command_line
