// Clients learn a region server's port from HBase, so a proxy must answer on that very port. It
// does so in a network namespace of its own, which the clients join.

#include "peers.hpp"
#include "socket.hpp"

#include <fcntl.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>

#include <deque>
#include <iostream>
#include <limits>
#include <memory>
#include <string>
#include <thread>
#include <utility>

namespace bench {
namespace {

bool readable_before(const Socket& socket, Clock::time_point due) {
  const auto wait = std::max(std::chrono::nanoseconds(due - Clock::now()), {}).count();
  const timespec timeout{wait / 1'000'000'000, wait % 1'000'000'000};
  pollfd watched{socket.descriptor(), POLLIN, 0};
  return or_throw(::ppoll(&watched, 1, &timeout, nullptr), "ppoll") > 0;
}

/// Goes on reading while earlier bytes wait, as a long cable does.
void relay(const Socket& from, const Socket& to, Clock::duration delay) {
  std::deque<std::pair<Clock::time_point, std::string>> in_flight;
  std::vector<char> space(std::size_t{1} << 18U);
  try {
    for (;;) {
      if (in_flight.empty() || readable_before(from, in_flight.front().first)) {
        const std::string_view bytes = from.receive(space);
        if (bytes.empty()) {
          break;
        }
        in_flight.emplace_back(Clock::now() + delay, bytes);
      }
      for (; !in_flight.empty() && in_flight.front().first <= Clock::now(); in_flight.pop_front()) {
        to.send(in_flight.front().second);
      }
    }
  } catch (const std::system_error&) {
    // A reset ends the connection as a close does.
  }
  ::shutdown(to.descriptor(), SHUT_RDWR);
}

void forward(int accepted, int real_network, std::uint16_t port, Clock::duration delay) {
  const Socket client(accepted);
  or_throw(::setns(real_network, CLONE_NEWNET), "setns");  // For this thread alone.
  const Socket server;
  server.connect(port);
  // Requests take the whole delay: the round trip is the same, and there is one timer less.
  const std::jthread replies([&] { relay(server, client, {}); });
  relay(client, server, delay);
}

void raise_loopback() {
  ifreq device{};
  std::string_view("lo").copy(device.ifr_name, IFNAMSIZ - 1);
  device.ifr_flags = IFF_UP;
  or_throw(::ioctl(Socket().descriptor(), SIOCSIFFLAGS, &device), "raising the loopback device");
}

}  // namespace

void delay_ports(std::chrono::microseconds delay, std::span<const std::uint16_t> ports) {
  const int real_network = or_throw(::open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC), "open");
  or_throw(::unshare(CLONE_NEWNET), "a delay needs the right to make a network namespace");
  raise_loopback();
  for (const std::uint16_t port : ports) {
    auto listener = std::make_unique<Socket>();
    listener->listen(port);
    std::thread([=, listener = std::move(listener)] {
      for (;;) {
        const int accepted = ::accept(listener->descriptor(), nullptr, nullptr);
        std::thread(forward, accepted, real_network, port, delay).detach();
      }
    }).detach();
  }
  std::cout << "listening" << std::endl;
  std::cin.ignore(std::numeric_limits<std::streamsize>::max());
}

}  // namespace bench
