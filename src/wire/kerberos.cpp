#include "wire/kerberos.hpp"

#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>
#include <krb5.h>
#include <sasl/sasl.h>

#include <array>
#include <bit>
#include <cstdint>
#include <fstream>
#include <utility>

namespace hbdao::wire {
namespace {

constexpr std::string_view ticket_hint = "run kinit, or give a keytab as ?keytab= or in Kerberos";

int log_nothing(void* /*context*/, int /*level*/, const char* /*message*/) { return SASL_OK; }

/// We act as nobody but ourselves.
int no_other_user(void* /*context*/, int /*id*/, const char** name, unsigned* size) {
  *name = "";
  if (size != nullptr) {
    *size = 0;
  }
  return SASL_OK;
}

// NOLINTBEGIN(bugprone-bitwise-pointer-cast): Cyrus SASL keeps every callback as one type.
const std::array<sasl_callback_t, 3> callbacks{{
    {SASL_CB_LOG, std::bit_cast<int (*)()>(&log_nothing), nullptr},
    {SASL_CB_USER, std::bit_cast<int (*)()>(&no_other_user), nullptr},
    {SASL_CB_LIST_END, nullptr, nullptr},
}};
// NOLINTEND(bugprone-bitwise-pointer-cast)

std::string words_of(OM_uint32 code, int kind) {
  OM_uint32 ignored = 0;
  OM_uint32 more = 0;
  gss_buffer_desc text{};
  gss_display_status(&ignored, code, kind, GSS_C_NO_OID, &more, &text);
  std::string words(static_cast<const char*>(text.value), text.length);
  gss_release_buffer(&ignored, &text);
  return words;
}

/// Only a KDC that cannot be reached is worth another attempt.
Failure refusal(std::string_view summary, const std::string& cause, std::string_view hint) {
  if (cause.contains("Cannot contact any KDC")) {
    return {Error(Errc::unavailable, "cannot reach the Kerberos KDC").with_cause(cause),
            Remedy::back_off};
  }
  return {Error(Errc::denied, summary).with_cause(cause).with_hint(hint)};
}

}  // namespace

/// The client's credentials. Those from a keytab stay out of the user's ticket cache.
class KerberosSession::Login {
 public:
  Login() = default;
  Login(const Login&) = delete;
  Login& operator=(const Login&) = delete;

  ~Login() {
    OM_uint32 ignored = 0;
    gss_release_cred(&ignored, &credentials_);
    if (krb5_context context = nullptr; !cache_.empty() && krb5_init_context(&context) == 0) {
      if (krb5_ccache cache = nullptr; krb5_cc_resolve(context, cache_.c_str(), &cache) == 0) {
        krb5_cc_destroy(context, cache);
      }
      krb5_free_context(context);
    }
  }

  [[nodiscard]] gss_cred_id_t credentials() const { return credentials_; }

  Outcome<void> acquire(const Kerberos& settings) {
    const bool has_keytab = !settings.keytab.empty();
    if (has_keytab && !std::ifstream(settings.keytab)) {
      return Failure{
          Error(Errc::denied, "cannot read the Kerberos keytab").with("file", settings.keytab)};
    }
    if (has_keytab) {
      cache_ = "MEMORY:hbdao" + std::to_string(reinterpret_cast<std::uintptr_t>(this));
    }
    std::array<gss_key_value_element_desc, 2> places{
        {{"client_keytab", settings.keytab.c_str()}, {"ccache", cache_.c_str()}}};
    const gss_key_value_set_desc store{places.size(), places.data()};

    OM_uint32 minor = 0;
    OM_uint32 major = GSS_S_COMPLETE;
    gss_name_t name = GSS_C_NO_NAME;
    if (std::string principal = settings.principal; !principal.empty()) {
      gss_buffer_desc text{principal.size(), principal.data()};
      major = gss_import_name(&minor, &text, GSS_KRB5_NT_PRINCIPAL_NAME, &name);
    }
    // Asking for the lifetime makes it look for the ticket now.
    OM_uint32 lifetime = 0;
    if (major == GSS_S_COMPLETE) {
      major = gss_acquire_cred_from(&minor, name, GSS_C_INDEFINITE, gss_mech_set_krb5,
                                    GSS_C_INITIATE, has_keytab ? &store : GSS_C_NO_CRED_STORE,
                                    &credentials_, nullptr, &lifetime);
    }
    const std::string cause =
        major == GSS_S_COMPLETE
            ? "the ticket has expired"
            : words_of(minor != 0 ? minor : major, minor != 0 ? GSS_C_MECH_CODE : GSS_C_GSS_CODE);
    gss_release_name(&minor, &name);
    if (major == GSS_S_COMPLETE && lifetime > 0) {
      return {};
    }
    return has_keytab ? refusal("Kerberos keytab gives no ticket", cause,
                                "check that it has the principal's current key")
                      : refusal("there is no valid Kerberos ticket", cause, ticket_hint);
  }

 private:
  gss_cred_id_t credentials_ = GSS_C_NO_CREDENTIAL;
  std::string cache_;
};

KerberosSession::KerberosSession() : login_(std::make_unique<Login>()) {}

KerberosSession::~KerberosSession() { sasl_dispose(&connection_); }

Outcome<std::unique_ptr<KerberosSession>> KerberosSession::start(const Kerberos& settings,
                                                                 const std::string& host) {
  static const int started = sasl_client_init(nullptr);
  auto session = std::make_unique<KerberosSession>();
  session->principal_ = settings.service + "/" + host;
  if (auto acquired = session->login_->acquire(settings); !acquired) {
    return acquired.error();
  }
  // The least strength is checked afterwards, since Cyrus SASL leaks a token when it refuses.
  session->least_ = settings.protection;
  const sasl_security_properties_t properties{
      0, 256, max_wrapped_bytes, SASL_SEC_MUTUAL_AUTH, nullptr, nullptr};
  sasl_conn_t*& connection = session->connection_;
  const char* token = nullptr;
  unsigned size = 0;
  int status = started;
  const auto next = [&status](const auto& step) { status = status == SASL_OK ? step() : status; };
  next([&] {
    return sasl_client_new(settings.service.c_str(), host.c_str(), nullptr, nullptr,
                           callbacks.data(), 0, &connection);
  });
  next([&] { return sasl_setprop(connection, SASL_SEC_PROPS, &properties); });
  next([&] { return sasl_setprop(connection, SASL_GSS_CREDS, session->login_->credentials()); });
  next([&] { return sasl_client_start(connection, "GSSAPI", nullptr, &token, &size, nullptr); });
  if (auto stepped = session->take_step(status, token, size); !stepped) {
    return stepped.error();
  }
  return session;
}

Outcome<void> KerberosSession::answer(std::string_view challenge) {
  const char* token = nullptr;
  unsigned size = 0;
  const int status =
      sasl_client_step(connection_, challenge.data(), static_cast<unsigned>(challenge.size()),
                       nullptr, &token, &size);
  return take_step(status, token, size);
}

Outcome<void> KerberosSession::take_step(int status, const char* token, unsigned size) {
  const void* strength = nullptr;
  if (status == SASL_OK) {
    status = sasl_getprop(connection_, SASL_SSF, &strength);
  }
  if (status != SASL_OK && status != SASL_CONTINUE) {
    return failure(status);
  }
  if (status == SASL_OK) {
    // Strengths of 0, 1 and more stand for the three levels.
    const sasl_ssf_t level = *static_cast<const sasl_ssf_t*>(strength);
    if (level < static_cast<sasl_ssf_t>(least_)) {
      return Failure{
          Error(Errc::denied, "server offers less Kerberos protection than was asked for")
              .with_hint("raise the server's hbase.rpc.protection, or ask for less")};
    }
    complete_ = true;
    wraps_ = level > 0;
  }
  token_ = {token, size};
  return {};
}

Failure KerberosSession::failure(int status) const {
  const std::string cause = connection_ != nullptr ? sasl_errdetail(connection_)
                                                   : sasl_errstring(status, nullptr, nullptr);
  if (complete_) {
    return lost_connection(cause);
  }
  if (status == SASL_NOMECH) {
    return {Error(Errc::unsupported, "Cyrus SASL lacks its GSSAPI module")
                .with_cause(cause)
                .with_hint("on Debian, install libsasl2-modules-gssapi-mit")};
  }
  Failure failure = refusal("Kerberos authentication failed", cause,
                            "check the ticket, and that the KDC knows this principal");
  failure.error = failure.error.with("principal", principal_);
  return failure;
}

Outcome<void> KerberosSession::wrap(std::string_view bytes, std::string& out) {
  const char* wrapped = nullptr;
  unsigned size = 0;
  const int status =
      sasl_encode(connection_, bytes.data(), static_cast<unsigned>(bytes.size()), &wrapped, &size);
  if (status != SASL_OK) {
    return failure(status);
  }
  out.append(wrapped, size);
  return {};
}

Outcome<void> KerberosSession::unwrap(std::string_view bytes, std::string& out) {
  const char* plain = nullptr;
  unsigned size = 0;
  const int status =
      sasl_decode(connection_, bytes.data(), static_cast<unsigned>(bytes.size()), &plain, &size);
  if (status != SASL_OK) {
    return failure(status);
  }
  out.append(std::string_view(plain, size));
  return {};
}

}  // namespace hbdao::wire
