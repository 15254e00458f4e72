#include "wire/socket.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/post.hpp>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <string>
#include <thread>
#include <utility>

namespace hbdao::wire {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

/// For connecting, and again for the handshake.
constexpr auto connect_timeout = std::chrono::seconds(10);
constexpr std::size_t secured_read_bytes = std::size_t{256} << 10U;
constexpr std::size_t kept_buffer_bytes = std::size_t{4} << 20U;

/// Nothing interrupts getaddrinfo or a request to a KDC. On a shared thread, one slow answer would
/// hold up other servers and the store's destructor.
void in_background(const std::weak_ptr<asio::io_context>& io, auto work, auto done) {
  std::thread([io, work = std::move(work), done = std::move(done)] {
    auto result = work();
    if (const auto alive = io.lock()) {
      asio::post(*alive, [done, result = std::move(result)]() mutable { done(std::move(result)); });
    }
  }).detach();
}

Result<Endpoints> resolve_now(const Address& address) {
  asio::io_context own;
  error_code error;
  const auto found = tcp::resolver(own).resolve(address.host, std::to_string(address.port),
                                                tcp::resolver::numeric_service, error);
  if (error) {
    return Error(Errc::unavailable, "cannot resolve the host name").with_cause(error.message());
  }
  return Endpoints(found.begin(), found.end());
}

Failure cannot_connect(const error_code& error) {
  return {Error(Errc::unavailable, "cannot connect to the server").with_cause(error.message()),
          Remedy::relocate};
}

/// Has the kernel drop the connection when the peer's host is silent for 30 s, idle or not.
void watch_peer(tcp::socket& socket) {
  const auto set = [&socket](int level, int option, int value) {
    setsockopt(socket.native_handle(), level, option, &value, sizeof value);
  };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 15);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 5);
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, 30'000);
}

}  // namespace

void empty_out(std::string& buffer) {
  if (buffer.capacity() > kept_buffer_bytes) {
    std::string().swap(buffer);
  }
  buffer.clear();
}

void resolve(const std::shared_ptr<asio::io_context>& io, const Address& address,
             std::function<void(Result<Endpoints>)> done) {
  error_code not_numeric;
  const auto ip = asio::ip::make_address(address.host, not_numeric);
  if (not_numeric) {
    in_background(io, [address] { return resolve_now(address); }, std::move(done));
  } else {
    asio::post(*io,
               [done = std::move(done), found = Endpoints{{ip, address.port}}] { done(found); });
  }
}

Socket::Socket(const std::shared_ptr<asio::io_context>& io, Address address, Security security,
               Listener& listener)
    : io_(io),
      address_(std::move(address)),
      security_(std::move(security)),
      socket_(*io),
      connect_timer_(*io),
      listener_(&listener) {}

void Socket::open() {
  resolve(io_.lock(), address_, [weak = weak_from_this()](Result<Endpoints> found) {
    const auto self = weak.lock();
    if (self && found) {
      self->connect(*found);
    } else if (self) {
      self->close({found.error().with_hint("HBase gives out its servers' own host names, which "
                                           "must resolve on the client too"),
                   Remedy::relocate});
    }
  });
}

/// Each address has its share of the time, so that a silent one does not hide the others.
void Socket::connect(Endpoints endpoints) {
  const tcp::endpoint endpoint = endpoints.front();
  connect_timer_.expires_after(std::chrono::milliseconds(connect_timeout) / std::ssize(endpoints));
  endpoints.erase(endpoints.begin());
  connect_timer_.async_wait([self = shared_from_this()](error_code cancelled) {
    if (!cancelled && !self->connected_) {
      self->socket_.cancel(cancelled);
    }
  });
  socket_.async_connect(endpoint, [self = shared_from_this(), endpoints](error_code error) {
    if (!error) {
      self->secure();
    } else if (endpoints.empty()) {
      const bool timed_out = error == asio::error::operation_aborted;
      self->close(cannot_connect(timed_out ? asio::error::timed_out : error));
    } else {
      self->socket_.close(error);
      self->connect(endpoints);
    }
  });
}

void Socket::secure() {
  connected_ = true;
  if (security_.is_plain()) {
    start(nullptr);
    return;
  }
  connect_timer_.expires_after(connect_timeout);
  connect_timer_.async_wait([self = shared_from_this()](error_code cancelled) {
    if (!cancelled && !self->established_) {
      self->close(self->lost(asio::error::timed_out));
    }
  });
  in_background(
      io_, [security = security_, host = address_.host] { return security.layer_for(host); },
      [weak = weak_from_this()](Outcome<std::unique_ptr<Layer>> layer) {
        const auto self = weak.lock();
        if (self && !layer) {
          self->close(layer.error());
        } else if (self && self->listener_ != nullptr) {
          self->start(std::move(*layer));
        }
      });
}

void Socket::start(std::shared_ptr<Layer> layer) {
  error_code ignored;  // The first read reports a connection that is already broken.
  socket_.non_blocking(true, ignored);
  socket_.set_option(tcp::no_delay(true), ignored);
  watch_peer(socket_);
  layer_ = std::move(layer);
  if (layer_) {
    secured_input_.resize(secured_read_bytes);
    if (const auto begun = layer_->begin(flow_); !begun) {
      close(begun.error());
      return;
    }
    flush();
  }
  read();
  if (!layer_) {
    announce();
  }
}

void Socket::announce() {
  established_ = true;
  connect_timer_.cancel();
  listener_->on_writable();
}

void Socket::read() {
  const std::span<char> space = layer_ ? secured_input_ : listener_->space();
  socket_.async_read_some(asio::buffer(space.data(), space.size()),
                          [self = shared_from_this(), space](error_code error, std::size_t size) {
                            if (error || self->listener_ == nullptr) {
                              self->close(self->lost(error));
                              return;
                            }
                            self->has_heard_ = self->has_heard_ || !self->layer_;
                            const auto intact = self->layer_
                                                    ? self->take_secured({space.data(), size})
                                                    : self->listener_->on_received(size);
                            if (intact) {
                              self->read();
                            } else {
                              self->close(intact.error());
                            }
                          });
}

Outcome<void> Socket::take_secured(std::string_view bytes) {
  std::unique_lock lock(mutex_);
  auto intact = layer_->receive(bytes, flow_);
  flush();
  plain_input_.swap(flow_.up);
  const std::size_t dropped = std::exchange(flow_.dropped, 0);
  const bool just_established = intact && !established_ && layer_->established();
  lock.unlock();

  if (just_established) {
    announce();
  }
  for (std::string_view rest = plain_input_; !rest.empty();) {
    has_heard_ = true;
    const std::span<char> space = listener_->space();
    const std::size_t size = rest.copy(space.data(), space.size());
    rest.remove_prefix(size);
    if (auto taken = listener_->on_received(size); !taken) {
      return taken;
    }
  }
  empty_out(plain_input_);
  for (std::size_t i = 0; i < dropped; ++i) {
    listener_->on_reply_dropped();
  }
  return intact;
}

bool Socket::write(std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  if (!layer_) {
    flow_.down.append(bytes.substr(awaiting_room_ ? 0 : send_some(bytes)));
  } else if (const auto sealed = layer_->send(bytes, flow_); !sealed) {
    asio::post(socket_.get_executor(),
               [self = shared_from_this(), failure = sealed.error()] { self->close(failure); });
    return false;
  }
  return flush();
}

std::size_t Socket::send_some(std::string_view bytes) {
  // Asio's socket object belongs to the I/O thread.
  const ssize_t size = ::send(socket_.native_handle(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (size < 0 && errno != EAGAIN && errno != EINTR) {
    // The reader then ends the connection, after it has read whatever the server last said.
    ::shutdown(socket_.native_handle(), SHUT_RDWR);
  }
  return static_cast<std::size_t>(std::max<ssize_t>(size, 0));
}

/// True if nothing is left to send.
bool Socket::flush() {
  if (!awaiting_room_ && !flow_.down.empty()) {
    sent_ += send_some(std::string_view(flow_.down).substr(sent_));
    awaiting_room_ = sent_ < flow_.down.size();
    if (awaiting_room_) {
      asio::post(socket_.get_executor(), [self = shared_from_this()] { self->await_room(); });
    } else {
      empty_out(flow_.down);
      sent_ = 0;
    }
  }
  return !awaiting_room_;
}

void Socket::await_room() {
  socket_.async_wait(tcp::socket::wait_write,
                     [self = shared_from_this()](error_code /*seen_by_reader*/) {
                       if (self->listener_ == nullptr) {
                         return;
                       }
                       std::unique_lock lock(self->mutex_);
                       self->awaiting_room_ = false;
                       const bool drained = self->flush();
                       lock.unlock();
                       if (drained && self->established_) {
                         self->listener_->on_writable();
                       }
                     });
}

Failure Socket::lost(const error_code& error) const {
  Failure failure = lost_connection(error.message());
  if (!established_) {
    failure.error = failure.error.as(Errc::unavailable, "server did not finish the handshake");
  }
  if (!has_heard_) {
    failure.error = failure.error.with_hint(
        "if it never answers, check that server and client agree on TLS and Kerberos");
  }
  return failure;
}

void Socket::close(const Failure& failure) {
  if (Listener* listener = std::exchange(listener_, nullptr)) {
    listener->on_closed(failure);
    connect_timer_.cancel();
    error_code ignored;
    socket_.close(ignored);
  }
}

}  // namespace hbdao::wire
