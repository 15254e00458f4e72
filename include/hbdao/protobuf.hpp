#pragma once

// Stores protobuf messages in their binary form. Include it before the entity.

#include <hbdao/mapping/codec.hpp>

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message_lite.h>

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

/// Fields that this build's message lacks are kept.
template <std::derived_from<google::protobuf::MessageLite> Message>
struct hbdao::Codec<Message> {
  static constexpr std::string_view name = "protobuf";

  static std::string variety() { return std::string(Message().GetTypeName()); }

  /// Deterministic, so that an `update` which leaves the message alone does not write it.
  static std::optional<std::string> encode(const Message& message) {
    // A message that was never set must be storable, whatever fields it requires.
    if (!message.IsInitialized() && message.ByteSizeLong() != 0) {
      return std::nullopt;
    }
    std::string bytes;
    {
      google::protobuf::io::StringOutputStream sink(&bytes);
      google::protobuf::io::CodedOutputStream out(&sink);
      out.SetSerializationDeterministic(true);
      if (!message.SerializePartialToCodedStream(&out)) {
        return std::nullopt;
      }
    }
    // The library writes a string that is not UTF-8, but does not read it back.
    return decode(bytes) ? std::optional(std::move(bytes)) : std::nullopt;
  }

  static std::optional<Message> decode(std::string_view bytes) {
    Message message;
    const bool parsed = message.ParsePartialFromArray(bytes.data(), static_cast<int>(bytes.size()));
    return parsed && (bytes.empty() || message.IsInitialized()) ? std::optional(std::move(message))
                                                                : std::nullopt;
  }
};
