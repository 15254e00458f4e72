#pragma once

#include <hbdao/dao.hpp>

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <chrono>
#include <cstddef>
#include <string>

/// Feeds a Prometheus registry, which must outlive the database. Safe to call concurrently.
class CallMetrics {
 public:
  explicit CallMetrics(prometheus::Registry& registry)
      : seconds_(prometheus::BuildHistogram().Name("hbdao_call_seconds").Register(registry)),
        failures_(prometheus::BuildCounter().Name("hbdao_failures_total").Register(registry)),
        work_(prometheus::BuildCounter().Name("hbdao_work_total").Register(registry)) {}

  void operator()(const hbdao::CallEvent& event) const {
    const prometheus::Labels labels{{"table", std::string(event.table)},
                                    {"operation", std::string(event.operation)}};
    seconds_.Add(labels, prometheus::Histogram::BucketBoundaries{0.001, 0.01, 0.1, 1, 10})
        .Observe(std::chrono::duration<double>(event.duration).count());
    const auto add = [&labels](auto& family, const char* label, std::string_view value,
                               std::size_t amount) {
      prometheus::Labels all = labels;
      all.emplace(label, value);
      family.Add(all).Increment(static_cast<double>(amount));
    };
    add(work_, "unit", "rows_scanned", event.rows_scanned);
    add(work_, "unit", "rows_returned", event.rows_returned);
    add(work_, "unit", "round_trips", event.round_trips);
    add(work_, "unit", "retries", event.retries);
    if (event.error != hbdao::Errc::none) {
      add(failures_, "error", event.summary, 1);
    }
  }

 private:
  prometheus::Family<prometheus::Histogram>& seconds_;
  prometheus::Family<prometheus::Counter>& failures_;
  prometheus::Family<prometheus::Counter>& work_;
};
