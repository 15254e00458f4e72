#include "rpc/mock_server.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace hbdao::test {
namespace {

int checked(int status) {
  if (status < 0) {
    throw std::system_error(errno, std::generic_category());
  }
  return status;
}

std::optional<std::string> receive(int connection, std::size_t size) {
  std::string bytes(size, '\0');
  const auto received = recv(connection, bytes.data(), size, MSG_WAITALL);
  return std::cmp_equal(received, size) ? std::optional(bytes) : std::nullopt;
}

std::optional<std::string> receive_frame(int connection) {
  const auto length = receive(connection, 4);
  return length ? receive(connection, read_big_endian<std::uint32_t>(length->data())) : length;
}

}  // namespace

LoopbackPort::LoopbackPort()
    : descriptor_(checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0))) {
  sockaddr_in local{};
  local.sin_family = AF_INET;
  local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof local;
  checked(bind(descriptor_, reinterpret_cast<sockaddr*>(&local), size));
  checked(getsockname(descriptor_, reinterpret_cast<sockaddr*>(&local), &size));
  address_ = {"127.0.0.1", ntohs(local.sin_port)};
}

LoopbackPort::~LoopbackPort() { close(descriptor_); }

void LoopbackPort::listen() const { checked(::listen(descriptor_, SOMAXCONN)); }

MockServer::MockServer(Handler handler) : handler_(std::move(handler)) {
  port_.listen();
  thread_ = std::jthread([this] {
    for (int connection = 0; (connection = accept(port_.descriptor(), nullptr, nullptr)) >= 0;) {
      serve(connection);
      close(connection);
    }
  });
}

MockServer::~MockServer() { shutdown(port_.descriptor(), SHUT_RDWR); }

std::vector<WireRequest> MockServer::requests() const {
  const std::lock_guard lock(mutex_);
  return requests_;
}

std::size_t MockServer::forget_requests() {
  const std::lock_guard lock(mutex_);
  return std::exchange(requests_, {}).size();
}

void MockServer::serve(int connection) {
  constexpr std::size_t preamble_bytes = 6;
  if (!receive(connection, preamble_bytes) || !receive_frame(connection)) {
    return;
  }
  while (const auto frame = receive_frame(connection)) {
    const WireRequest request(*frame);
    {
      const std::lock_guard lock(mutex_);
      requests_.push_back(request);
    }
    const auto reply = handler_(request);
    if (!reply) {
      return;
    }
    send(connection, reply->data(), reply->size(), MSG_NOSIGNAL);
  }
}

}  // namespace hbdao::test
