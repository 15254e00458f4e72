#pragma once

#include <hbdao/entity.hpp>

enum class JobState { waiting, running, done };

struct Job {
  std::int64_t id = 0;
  JobState state = JobState::waiting;
  int attempt = 0;  // Tells a worker whether the job is still its own.
  std::chrono::sys_time<std::chrono::milliseconds> lease_end{};
  std::optional<std::int64_t> result{};

  // With a salt, each partition reads only its own buckets.
  HBDAO_ENTITY(key(salt(20, c.id), c.id));
};
