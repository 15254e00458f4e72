#include "wire/sasl.hpp"

#include <hbdao/core/bytes.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace hbdao::wire {
namespace {

constexpr std::size_t length_bytes = 4;
/// Far above any ticket or error text.
constexpr std::size_t max_handshake_bytes = std::size_t{1} << 20U;

Failure refused(std::string_view words) {
  const Error error = Error(Errc::denied, "server refused the Kerberos ticket")
                          .with_cause(escape(words.substr(0, 500)));
  // Two connections of the same instant can look like one that is played again.
  return {error, words.contains("replay") ? Remedy::back_off : Remedy::none};
}

Failure without_kerberos() {
  return {Error(Errc::denied, "server does not use Kerberos")
              .with_hint("hbdao never falls back to simple authentication")};
}

/// All but the framing of the handshake's messages.
class SaslLayer : public Layer {
 public:
  SaslLayer(std::unique_ptr<KerberosSession> session, bool always_framed)
      : session_(std::move(session)), always_framed_(always_framed) {}

  Outcome<void> receive(std::string_view bytes, Flow& flow) final {
    if (established_) {
      return take_traffic(bytes, flow);
    }
    handshake_.append(bytes);
    for (std::string_view rest = handshake_;; rest = handshake_) {
      const auto taken = take_message(rest, flow);
      if (!taken) {
        return taken.error();
      }
      if (!*taken) {
        return handshake_.size() > max_handshake_bytes ? without_kerberos() : Outcome<void>();
      }
      handshake_.erase(0, handshake_.size() - rest.size());
      if (established_) {
        return take_traffic(std::exchange(handshake_, {}), flow);
      }
    }
  }

  [[nodiscard]] bool established() const final { return established_; }

  Outcome<void> send(std::string_view bytes, Flow& flow) final {
    if (session_->wraps()) {
      return session_->wrap(bytes, flow.down);
    }
    if (always_framed_) {
      append_big_endian(flow.down, static_cast<std::uint32_t>(bytes.size()));
    }
    flow.down.append(bytes);
    return {};
  }

 protected:
  /// Acts on the server's next message; false if it has not come whole.
  virtual Outcome<bool> take_message(std::string_view& bytes, Flow& flow) = 0;

  std::unique_ptr<KerberosSession> session_;
  bool established_ = false;

 private:
  /// A server wraps each reply as one token, so passing over a token loses just that reply.
  Outcome<void> take_traffic(std::string_view bytes, Flow& flow) {
    if (!session_->wraps() && !always_framed_) {
      flow.up.append(bytes);
      return {};
    }
    Outcome<void> intact;
    while (intact && !bytes.empty()) {
      const std::size_t wanted = token_left_ != 0 ? token_left_ : length_bytes - length_.size();
      const std::string_view piece = bytes.substr(0, wanted);
      bytes.remove_prefix(piece.size());
      if (token_left_ == 0) {
        intact = take_length(piece, flow);
        continue;
      }
      token_left_ -= piece.size();
      if (!session_->wraps()) {
        flow.up.append(piece);
      } else if (!dropping_) {
        intact = session_->unwrap(piece, flow.up);
      }
    }
    return intact;
  }

  Outcome<void> take_length(std::string_view piece, Flow& flow) {
    if (length_.append(piece).size() < length_bytes) {
      return {};
    }
    const std::string length = std::exchange(length_, {});
    token_left_ = read_big_endian<std::uint32_t>(length.data());
    dropping_ = session_->wraps() && token_left_ > max_wrapped_bytes;
    flow.dropped += dropping_ ? 1 : 0;
    return session_->wraps() && !dropping_ ? session_->unwrap(length, flow.up) : Outcome<void>();
  }

  const bool always_framed_;
  std::string handshake_;
  std::string length_;
  std::size_t token_left_ = 0;
  bool dropping_ = false;
};

/// Tokens go with a length. The server's come after a status, and it does not answer the last.
class RpcSasl final : public SaslLayer {
 public:
  explicit RpcSasl(std::unique_ptr<KerberosSession> session)
      : SaslLayer(std::move(session), false) {}

  Outcome<void> begin(Flow& flow) override {
    constexpr char protocol_version = 0;
    constexpr char kerberos_authentication = 81;
    flow.down += {'H', 'B', 'a', 's', protocol_version, kerberos_authentication};
    append_sized(flow.down, session_->token());
    return {};
  }

 private:
  Outcome<bool> take_message(std::string_view& bytes, Flow& flow) override {
    constexpr std::int32_t switch_to_simple = -88;
    if (bytes.size() < 2 * length_bytes) {
      return false;
    }
    const auto status = read_big_endian<std::uint32_t>(bytes.data());
    bytes.remove_prefix(length_bytes);
    if (status > 1 || read_big_endian<std::int32_t>(bytes.data()) == switch_to_simple) {
      return without_kerberos();
    }
    const auto token = take_sized(bytes);
    if (status != 0) {
      const auto words = token ? take_sized(bytes) : std::nullopt;
      return words ? Outcome<bool>(refused(*words)) : false;
    }
    if (!token) {
      return false;
    }
    if (auto answered = session_->answer(*token); !answered) {
      return answered.error();
    }
    append_sized(flow.down, session_->token());
    established_ = session_->complete();
    return true;
  }
};

/// Every message has a status and a length, and the server has the last word.
class ThriftSasl final : public SaslLayer {
 public:
  explicit ThriftSasl(std::unique_ptr<KerberosSession> session)
      : SaslLayer(std::move(session), true) {}

  Outcome<void> begin(Flow& flow) override {
    append_sized(flow.down += start, "GSSAPI");
    append_sized(flow.down += ok, session_->token());
    return {};
  }

 private:
  static constexpr char start = 1;
  static constexpr char ok = 2;
  static constexpr char complete = 5;

  Outcome<bool> take_message(std::string_view& bytes, Flow& flow) override {
    if (bytes.empty()) {
      return false;
    }
    const char status = bytes.front();
    bytes.remove_prefix(1);
    if (status < ok || status > complete) {
      return without_kerberos();
    }
    const auto payload = take_sized(bytes);
    if (!payload) {
      return false;
    }
    if (status != (session_->complete() ? complete : ok)) {
      return refused(*payload);
    }
    established_ = session_->complete();
    if (!established_) {
      if (auto answered = session_->answer(*payload); !answered) {
        return answered.error();
      }
      append_sized(flow.down += session_->complete() ? complete : ok, session_->token());
    }
    return true;
  }
};

}  // namespace

std::unique_ptr<Layer> sasl_layer(std::unique_ptr<KerberosSession> session, Dialect dialect) {
  if (dialect == Dialect::rpc) {
    return std::make_unique<RpcSasl>(std::move(session));
  }
  return std::make_unique<ThriftSasl>(std::move(session));
}

}  // namespace hbdao::wire
