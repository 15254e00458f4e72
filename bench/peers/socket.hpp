#pragma once

#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <system_error>

namespace bench {

template <class Status>
Status or_throw(Status status, const char* step) {
  if (status < 0) {
    throw std::system_error(errno, std::generic_category(), step);
  }
  return status;
}

/// A blocking TCP socket on loopback, where the test server is.
class Socket {
 public:
  explicit Socket(int descriptor = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0))
      : descriptor_(or_throw(descriptor, "socket")) {
    const int on = 1;
    or_throw(::setsockopt(descriptor_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "setsockopt");
  }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() { ::close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  void connect(std::uint16_t port) const { or_throw(at(port, ::connect), "connect"); }

  void listen(std::uint16_t port) const {
    or_throw(at(port, ::bind), "bind");
    or_throw(::listen(descriptor_, SOMAXCONN), "listen");
  }

  void send(std::string_view bytes) const {
    while (!bytes.empty()) {
      const auto sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      bytes.remove_prefix(static_cast<std::size_t>(or_throw(sent, "send")));
    }
  }

  /// Empty once the other side has closed.
  [[nodiscard]] std::string_view receive(std::span<char> space) const {
    const auto size = or_throw(::recv(descriptor_, space.data(), space.size(), 0), "recv");
    return {space.data(), static_cast<std::size_t>(size)};
  }

 private:
  int at(std::uint16_t port, int (*step)(int, const sockaddr*, socklen_t)) const {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    return step(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address);
  }

  int descriptor_;
};

}  // namespace bench
