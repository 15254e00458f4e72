// Any number of processes share a table of jobs. Each job is completed once, even if workers die.

#include <hbdao/open.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "job.dao.hpp"

namespace {

using std::chrono::milliseconds;

constexpr auto usage = R"(usage: jobs [URL] [COMMAND]    Without a command, ten threads do 200 jobs.
  submit COUNT
  work INDEX WORKERS [LEASE_MS [WORK_MS]]
  status)";

constexpr auto c = hbdao::columns<Job>;

auto now() { return std::chrono::floor<milliseconds>(std::chrono::system_clock::now()); }

/// Waiting, or held by a worker whose lease has ended.
hbdao::Condition<Job> claimable() {
  return c.state == JobState::waiting || (c.state == JobState::running && c.lease_end < now());
}

struct Worker {
  JobDao jobs;
  milliseconds lease;
  milliseconds work_time;
  std::function<void(std::int64_t)> on_done;

  void try_job(std::int64_t id) const {
    const auto claim = [this](Job& job) {
      job.state = JobState::running;
      job.lease_end = now() + lease;
      ++job.attempt;
    };
    const std::optional<Job> mine = jobs.update_if(id, claimable(), claim).value();
    if (!mine) {
      return;  // Another worker was quicker.
    }
    std::this_thread::sleep_for(work_time);
    const std::int64_t result = id * 2;

    // If the lease ran out and another worker took the job, this result is dropped.
    const auto finish = [result](Job& job) {
      job.state = JobState::done;
      job.result = result;
    };
    if (jobs.update_if(id, c.attempt == mine->attempt, finish).value()) {
      on_done(id);
    }
  }

  void try_all(const hbdao::Query<Job>& candidates) const {
    for (auto& job : candidates.rows()) {
      try_job(job.value().id);
    }
  }

  void run(std::size_t index, std::size_t count) const {
    try_all(jobs.where(claimable()).partition(index, count));
    // Then stand by for the jobs of workers that are dead or slow.
    while (jobs.where(c.state != JobState::done).limit(1).count().value() > 0) {
      std::this_thread::sleep_for(lease / 10);
      try_all(jobs.where(claimable()));
    }
  }
};

void submit(const JobDao& jobs, std::int64_t count) {
  std::vector<Job> batch;
  for (std::int64_t id = 1; id <= count; ++id) {
    batch.push_back({.id = id});
  }
  for (const auto& outcome : jobs.insert_all(batch)) {
    if (!outcome && outcome.error().code() != hbdao::Errc::already_exists) {
      outcome.value();
    }
  }
}

void print_status(const JobDao& jobs) {
  for (const JobState state : {JobState::waiting, JobState::running, JobState::done}) {
    std::cout << hbdao::to_text(state) << ' ' << jobs.where(c.state == state).count().value()
              << '\n';
  }
  std::cout << "retried " << jobs.where(c.attempt > 1).count().value() << '\n';
}

/// A file:// folder has one writing process, so there the workers are threads.
void tour(const JobDao& jobs) {
  constexpr std::size_t workers = 10;
  submit(jobs, jobs.query().max(c.id).value().value_or(0) + 200);
  std::atomic<int> completed = 0;
  const Worker worker{jobs, milliseconds(5'000), milliseconds(5), [&](auto) { ++completed; }};
  std::vector<std::future<void>> threads;
  threads.reserve(workers);
  for (std::size_t index = 0; index < workers; ++index) {
    threads.push_back(std::async(std::launch::async, &Worker::run, &worker, index, workers));
  }
  for (auto& thread : threads) {
    thread.get();
  }
  std::cout << workers << " workers completed " << completed << " jobs\n";
  print_status(jobs);
}

void run(const JobDao& jobs, const std::vector<std::string>& w) {
  const auto number = [&w](std::size_t i, std::uint32_t usual = 0) {
    return i < w.size() ? hbdao::from_text<std::uint32_t>(w[i]).value() : usual;
  };
  if (w[0] == "submit" && w.size() == 2) {
    submit(jobs, number(1));
  } else if (w[0] == "work" && w.size() >= 3 && w.size() <= 5) {
    const auto print = [](std::int64_t id) { std::cout << id << std::endl; };
    const Worker worker{jobs, milliseconds(number(3, 30'000)), milliseconds(number(4)), print};
    worker.run(number(1), number(2));
  } else if (w[0] == "status" && w.size() == 1) {
    print_status(jobs);
  } else {
    throw std::invalid_argument(usage);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const bool has_url = argc > 1 && std::string_view(argv[1]).find("://") != std::string::npos;
  const std::vector<std::string> words(argv + (has_url ? 2 : 1), argv + argc);
  if (!words.empty() && words[0] == "--help") {
    std::cout << usage << '\n';
    return 0;
  }
  const auto db = hbdao::open(has_url ? argv[1] : "file://jobs-data").value();
  db.ensure<Job>().value();
  const JobDao jobs{db};
  words.empty() ? tour(jobs) : run(jobs, words);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
