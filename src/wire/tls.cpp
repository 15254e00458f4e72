#include "wire/tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>
#include <system_error>
#include <utility>

namespace hbdao::wire {
namespace {

/// Empties this thread's queue of errors, and gives the words of the first.
std::string take_reason() {
  const unsigned long code = ERR_peek_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) {
    return std::generic_category().message(ERR_GET_REASON(code));
  }
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "no reason given";
}

Error bad_file(std::string_view what, const std::string& path) {
  return Error(Errc::invalid_argument, what).with("file", path).with_cause(take_reason());
}

/// Without one, OpenSSL would ask on the terminal.
int give_password(char* out, int room, int /*writing*/, void* password) {
  return password == nullptr ? 0
                             : static_cast<int>(static_cast<const std::string*>(password)->copy(
                                   out, static_cast<std::size_t>(room)));
}

Result<void> load_identity(SSL_CTX* context, const Tls& tls) {
  if (SSL_CTX_use_certificate_chain_file(context, tls.certificate_file.c_str()) != 1) {
    return bad_file("cannot read the client's TLS certificate as PEM", tls.certificate_file);
  }
  const std::string& key_file = tls.key_file.empty() ? tls.certificate_file : tls.key_file;
  std::string password = tls.key_password;
  SSL_CTX_set_default_passwd_cb_userdata(context, &password);
  const bool loaded = SSL_CTX_use_PrivateKey_file(context, key_file.c_str(), SSL_FILETYPE_PEM) == 1;
  SSL_CTX_set_default_passwd_cb_userdata(context, nullptr);
  if (!loaded || SSL_CTX_check_private_key(context) != 1) {
    return bad_file("cannot use the client's TLS key", key_file)
        .with_hint("it must be PEM, belong to the certificate, and open with Tls::key_password");
  }
  return {};
}

using Session = std::unique_ptr<SSL, decltype(&SSL_free)>;

class TlsLayer final : public Layer {
 public:
  explicit TlsLayer(Session session) : session_(std::move(session)) {}

  Outcome<void> begin(Flow& flow) override { return advance(flow); }

  Outcome<void> receive(std::string_view bytes, Flow& flow) override {
    std::size_t taken = 0;
    BIO_write_ex(SSL_get_rbio(session_.get()), bytes.data(), bytes.size(), &taken);
    return advance(flow);
  }

  [[nodiscard]] bool established() const override { return established_; }

  Outcome<void> send(std::string_view bytes, Flow& flow) override {
    ERR_clear_error();
    std::size_t taken = 0;
    return settle(
        bytes.empty() ? 1 : SSL_write_ex(session_.get(), bytes.data(), bytes.size(), &taken), flow);
  }

 private:
  /// Reading also drives the handshake.
  Outcome<void> advance(Flow& flow) {
    ERR_clear_error();
    std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;
    std::size_t size = 0;
    while (SSL_read_ex(session_.get(), record.data(), record.size(), &size) == 1) {
      flow.up.append(record.data(), size);
      has_data_ = true;
    }
    established_ = established_ || SSL_is_init_finished(session_.get()) == 1;
    return settle(0, flow);
  }

  Outcome<void> settle(int status, Flow& flow) {
    const int error = SSL_get_error(session_.get(), status);
    char* bytes = nullptr;
    const long size = BIO_get_mem_data(SSL_get_wbio(session_.get()), &bytes);
    flow.down.append(bytes, static_cast<std::size_t>(size));
    BIO_reset(SSL_get_wbio(session_.get()));
    return error == SSL_ERROR_NONE || error == SSL_ERROR_WANT_READ ? Outcome<void>()
                                                                   : failure(error);
  }

  [[nodiscard]] Failure failure(int error) const {
    const int reason = ERR_GET_REASON(ERR_peek_error());
    const std::string words = take_reason();
    // Under TLS 1.3 the server's verdict on our certificate comes after our side has finished.
    if (has_data_ || error == SSL_ERROR_ZERO_RETURN) {
      return lost_connection(error == SSL_ERROR_ZERO_RETURN ? "server closed it" : words);
    }
    const auto refuse = [this](std::string_view why, std::string_view cause, const char* hint) {
      return Failure{Error(Errc::denied, why).with_cause(cause).with_hint(hint), Remedy::none,
                     established_};
    };
    const long verdict = SSL_get_verify_result(session_.get());
    const char* const verdict_words = X509_verify_cert_error_string(verdict);
    if (verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH) {
      return refuse("server's TLS certificate is for another host name", verdict_words,
                    "connect by a name that the certificate lists");
    }
    if (verdict != X509_V_OK) {
      return refuse("server's TLS certificate is not trusted", verdict_words,
                    "give the CA that signed it, as ?tls_ca= or Tls::ca_file");
    }
    if (reason >= SSL_AD_REASON_OFFSET) {
      return refuse("server refused the TLS handshake", words,
                    "it may demand a client certificate that it trusts and that names this host");
    }
    return refuse("server does not speak TLS", words, "check the port, and the server's settings");
  }

  Session session_;
  bool established_ = false;
  bool has_data_ = false;
};

}  // namespace

Result<TlsContext> load_tls(const Tls& tls) {
  ERR_clear_error();
  const TlsContext context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  if (!context) {
    return Error(Errc::store_failure, "cannot start TLS").with_cause(take_reason());
  }
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_default_passwd_cb(context.get(), give_password);
  if (tls.ca_file.empty()) {
    SSL_CTX_set_default_verify_paths(context.get());
  } else if (SSL_CTX_load_verify_locations(context.get(), tls.ca_file.c_str(), nullptr) != 1) {
    return bad_file("cannot read the TLS CA file as PEM", tls.ca_file);
  }
  if (tls.certificate_file.empty() && !tls.key_file.empty()) {
    return Error(Errc::invalid_argument, "a TLS key needs its certificate");
  }
  const auto loaded =
      tls.certificate_file.empty() ? Result<void>() : load_identity(context.get(), tls);
  return loaded ? Result<TlsContext>(context) : loaded.error();
}

Outcome<std::unique_ptr<Layer>> tls_layer(const TlsContext& context, const std::string& host,
                                          bool verify_host) {
  Session session(SSL_new(context.get()), SSL_free);
  bool prepared = session != nullptr;
  if (prepared) {
    SSL_set_bio(session.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_connect_state(session.get());
    SSL_set_hostflags(session.get(), X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    prepared = !verify_host || SSL_set1_host(session.get(), host.c_str()) == 1;
    // The handshake may announce a name, but no address.
    if (!host.contains(':') && host.find_first_not_of("0123456789.") != std::string::npos) {
      SSL_set_tlsext_host_name(session.get(), host.c_str());
    }
  }
  if (!prepared) {
    return Failure{Error(Errc::store_failure, "cannot start TLS").with_cause(take_reason())};
  }
  return std::make_unique<TlsLayer>(std::move(session));
}

}  // namespace hbdao::wire
