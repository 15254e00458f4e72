// Keeps each source's log lines for a week, and reads them by time. It needs nothing that a
// Thrift2 gateway lacks:  journalctl -f | logs thrift://gateway:9090 append web-1

#include <hbdao/open.hpp>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "log_line.dao.hpp"

namespace {

using namespace std::chrono;

constexpr auto usage = R"(usage: logs [URL] [COMMAND]    Without a command, it gives a tour.
  append SOURCE             Stores standard input. Run one at a time for each source.
  read SOURCE FROM UNTIL    Times are like 2024-01-31T12:00Z. UNTIL is left out.
  tail SOURCE COUNT)";

constexpr auto c = hbdao::columns<LogLine>;

template <class T>
T parse(const std::string& word) {
  return hbdao::from_text<T>(word).value();
}

void print(const LogLine& line) {
  std::cout << hbdao::to_text(line.at) << ' ' << line.text << '\n';
}

void append(const LogLineDao& lines, const std::string& source) {
  // The time is in the key, so no two lines may share one, even if the clock steps back.
  LogTime last = lines.where(c.source == source).max(c.at).value().value_or(LogTime());
  std::vector<LogLine> batch;
  for (std::string text; std::getline(std::cin, text);) {
    last = std::max(floor<microseconds>(system_clock::now()), last + 1us);
    batch.push_back({source, last, text});
    // A slow stream's lines are stored as they come, and a file's in batches.
    if (batch.size() == 10'000 || std::cin.rdbuf()->in_avail() <= 0) {
      lines.load(batch).value();
      batch.clear();
    }
  }
}

void read(const LogLineDao& lines, const std::string& source, LogTime from, LogTime until) {
  const auto period = lines.where(c.source == source && c.at >= from && c.at < until);
  for (const auto& line : period.require_range().order_by(c.at).rows()) {
    print(line.value());
  }
}

void tail(const LogLineDao& lines, const std::string& source, std::size_t count) {
  const auto last = lines.where(c.source == source).order_by(desc(c.at)).limit(count).all().value();
  std::for_each(last.rbegin(), last.rend(), print);
}

void run(const LogLineDao& lines, const std::vector<std::string>& w) {
  if (w[0] == "append" && w.size() == 2) {
    append(lines, w[1]);
  } else if (w[0] == "read" && w.size() == 4) {
    read(lines, w[1], parse<LogTime>(w[2]), parse<LogTime>(w[3]));
  } else if (w[0] == "tail" && w.size() == 3) {
    tail(lines, w[1], parse<std::size_t>(w[2]));
  } else {
    throw std::invalid_argument(usage);
  }
}

void tour(const LogLineDao& lines) {
  // The week counts from the write, not from the line's own time.
  const LogTime noon = sys_days(2024y / January / 31) + 12h;
  std::vector<LogLine> hour;
  for (int minute = 0; minute < 60; ++minute) {
    hour.push_back({"web-1", noon + minutes(minute), "served " + std::to_string(100 + minute)});
    hour.push_back({"web-10", noon + minutes(minute), "idle"});
  }
  std::cout << lines.load(hour).value() << " lines stored\n";

  std::cout << "web-1 from 12:10 until 12:13\n";
  read(lines, "web-1", noon + 10min, noon + 13min);
  std::cout << "The last two of web-10\n";
  tail(lines, "web-10", 2);
}

}  // namespace

int main(int argc, char** argv) try {
  std::ios::sync_with_stdio(false);  // Lets in_avail see what is waiting.
  const bool has_url = argc > 1 && std::string_view(argv[1]).find("://") != std::string::npos;
  const std::vector<std::string> words(argv + (has_url ? 2 : 1), argv + argc);
  if (!words.empty() && words[0] == "--help") {
    std::cout << usage << '\n';
    return 0;
  }
  const auto db = hbdao::open(has_url ? argv[1] : "file://logs-data").value();
  db.ensure<LogLine>().value();
  const LogLineDao lines{db};
  words.empty() ? tour(lines) : run(lines, words);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
