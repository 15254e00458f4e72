// Any number of processes share a table of jobs. Each job is completed once, even if workers die.

#include <hbdao/open.hpp>

#include <chrono>
#include <cstdint>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "job.dao.hpp"

namespace {

using std::chrono::milliseconds;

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
      std::cout << id << std::endl;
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
    std::cout << std::string_view(hbdao::Codec<JobState>::encode(state)) << ' '
              << jobs.where(c.state == state).count().value() << '\n';
  }
  std::cout << "retried " << jobs.where(c.attempt > 1).count().value() << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto is = [&words](std::string_view command, std::size_t fewest, std::size_t most) {
    return words.size() >= 2 + fewest && words.size() <= 2 + most && words[1] == command;
  };
  const auto number = [&words](std::size_t i, long usual) {
    return i < words.size() ? std::stol(words[i]) : usual;
  };
  if (!is("submit", 1, 1) && !is("work", 2, 4) && !is("status", 0, 0)) {
    std::cerr << "usage: jobs URL submit COUNT\n"
                 "       jobs URL work INDEX WORKERS [LEASE_MS [WORK_MS]]\n"
                 "       jobs URL status\n";
    return 2;
  }
  const auto db = hbdao::open(words[0]).value();
  db.ensure<Job>().value();
  const JobDao jobs{db};
  if (words[1] == "submit") {
    submit(jobs, number(2, 0));
  } else if (words[1] == "work") {
    const Worker worker{jobs, milliseconds(number(4, 30'000)), milliseconds(number(5, 0))};
    worker.run(static_cast<std::size_t>(number(2, 0)), static_cast<std::size_t>(number(3, 0)));
  } else {
    print_status(jobs);
  }
} catch (const hbdao::Exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
} catch (const std::logic_error&) {
  std::cerr << "counts and times must be whole numbers\n";
  return 2;
}
