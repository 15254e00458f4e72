#include <hbdao/engine/schema/schema.hpp>

#include <netdb.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <functional>
#include <system_error>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/session.hpp"
#include "cli/text.hpp"
#include "open_store.hpp"

namespace hbdao::command_line {
namespace {

/// Prints each step as it ends.
class Checkup {
 public:
  /// `step` gives what it found, or throws. Without `advice`, the error has its own.
  bool check(std::string_view title, const std::function<std::string()>& step,
             std::string_view advice = {}) {
    const auto start = std::chrono::steady_clock::now();
    std::string finding;
    bool passed = true;
    try {
      finding = step();
    } catch (const std::exception& error) {
      passed = false;
      finding = fmt::format("{}{}{}", error.what(), advice.empty() ? "" : "\nhint: ", advice);
    }
    stop_if_interrupted();
    const auto took = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1);
    std::string lines = fmt::format("{:<7}{} ({} ms){}", passed ? "ok" : "FAILED", title, took,
                                    finding.empty() ? "" : ": ");
    for (const char& c : finding) {
      lines += c == '\n' ? "\n       " : c >= 0 && c < ' ' ? escape({&c, 1}) : std::string(1, c);
    }
    print(lines + '\n');
    flush_output();
    failures += passed ? 0 : 1;
    return passed;
  }

  std::size_t failures = 0;
};

using Addresses = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

std::string resolve(const wire::Address& host, Addresses& found) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  if (const int error =
          getaddrinfo(host.host.c_str(), std::to_string(host.port).c_str(), &hints, &first)) {
    fail(Exit::unreachable, "{}", gai_strerror(error));
  }
  found.reset(first);
  std::array<char, NI_MAXHOST> number{};
  getnameinfo(first->ai_addr, first->ai_addrlen, number.data(), number.size(), nullptr, 0,
              NI_NUMERICHOST);
  return number.data();
}

std::string connect_to(const addrinfo* address, std::chrono::milliseconds limit) {
  const timeval timeout{limit.count() / 1'000, limit.count() % 1'000 * 1'000};
  int cause = 0;
  for (; address != nullptr; address = address->ai_next) {
    const Descriptor line(socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0),
                          "make a socket");
    setsockopt(line, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    if (connect(line, address->ai_addr, address->ai_addrlen) == 0) {
      return {};
    }
    cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  fail(Exit::unreachable, "{}", std::generic_category().message(cause));
}

/// False if none of them can be reached.
bool check_hosts(Checkup& checkup, const std::vector<wire::Address>& hosts, Session& session) {
  std::size_t reached = 0;
  for (const wire::Address& host : hosts) {
    Addresses found(nullptr, freeaddrinfo);
    const bool answers =
        checkup.check(
            "resolve " + host.host, [&] { return resolve(host, found); },
            "check its spelling, DNS and /etc/hosts") &&
        checkup.check(
            fmt::format("connect to {} port {}", host.host, host.port),
            [&] { return connect_to(found.get(), session.options().deadline); },
            "check that the service runs on that port, and that no firewall is between");
    reached += answers ? 1 : 0;
  }
  return reached > 0 || hosts.empty();
}

void check_table(Checkup& checkup, Session& session, const std::string& table) {
  std::vector<std::string> keys;
  const auto locate = [&] {
    keys = session.call(&Store::split_points, table).value();
    return counted(keys.size() + 1, "region");
  };
  const auto read = [&] {
    keys.emplace_back(1, '\0');
    std::vector<RowOp> gets;
    gets.reserve(keys.size());
    for (const std::string& key : keys) {
      gets.push_back({table, key, Get{}});
    }
    session.execute(gets);
    return std::string();
  };
  if (checkup.check("locate the regions of " + table, locate)) {
    checkup.check("read from each region", read);
  }
}

std::string_view opening_step(const std::string& scheme) {
  return scheme == "thrift"            ? "greet the gateway"
         : scheme == "hbase+rpc"       ? "ask for the master and hbase:meta"
         : scheme.starts_with("hbase") ? "look up the master and hbase:meta"
                                       : "open the store";
}

}  // namespace

Exit doctor(Session& session) {
  const Url& url = session.url();
  Checkup checkup;
  std::vector<wire::Address> hosts;
  std::vector<std::string> tables;
  const auto read_url = [&] {
    hosts = hosts_of(url, session.options()).value();
    return url.scheme + (hosts.empty() ? "" : ", " + counted(hosts.size(), "host"));
  };
  const auto list = [&] {
    tables = session.call(&Store::tables).value();
    std::erase_if(tables,
                  [&](const auto& name) { return !name.starts_with(session.table_prefix()); });
    return counted(tables.size(), "table");
  };
  if (!checkup.check("read the URL", read_url) || !check_hosts(checkup, hosts, session) ||
      !checkup.check(opening_step(url.scheme), [&] { return session.store(), std::string(); })) {
    return Exit::unreachable;
  }
  checkup.check(hosts.empty() ? "list the tables" : "ask the master for the tables", list);
  if (!session.arguments.subject.empty() || !tables.empty()) {
    check_table(checkup, session,
                session.arguments.subject.empty() ? tables.front() : session.table_name());
  }
  if (checkup.failures > 0) {
    return Exit::unreachable;
  }
  for (const std::string& name : session.entity_names()) {
    checkup.check("compare " + name + " with its tables", [&] {
      model::UpkeepRequest request{{model::Verb::plan}};
      run(*session.table(session.entity(name)), request);
      if (!request.plan.steps.empty()) {
        fail(Exit::needs_attention, "{}hint: see `schema apply --help`", request.plan.text());
      }
      return std::string();
    });
  }
  return checkup.failures == 0 ? Exit::ok : Exit::needs_attention;
}

}  // namespace hbdao::command_line
