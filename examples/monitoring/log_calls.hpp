#pragma once

#include <hbdao/dao.hpp>

#include <spdlog/spdlog.h>

#include <chrono>

/// Failures are warnings, and the rest is for debugging.
inline void log_call(const hbdao::CallEvent& event) {
  const std::chrono::duration<double, std::milli> took = event.duration;
  spdlog::log(event.error == hbdao::Errc::none ? spdlog::level::debug : spdlog::level::warn,
              "{} {}: {:.1f} ms, {} of {} rows, {} round trips, {} retries. {}", event.operation,
              event.table, took.count(), event.rows_returned, event.rows_scanned, event.round_trips,
              event.retries, event.summary);
}
