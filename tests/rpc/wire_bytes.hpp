#pragma once

#include "rpc/cell_block.hpp"
#include "rpc/frame.hpp"
#include "wire/hbdao_client.pb.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

// The server's side of the protocol.
namespace hbdao::test {

inline std::string cell_bytes(std::string_view row, const Change& change) {
  std::string bytes(rpc::cell_size(row, change), '\0');
  rpc::write_cell(bytes.data(), row, change);
  return bytes;
}

inline std::string framed(std::string_view body) {
  std::string frame;
  append_big_endian(frame, static_cast<std::uint32_t>(body.size()));
  return frame.append(body);
}

inline std::string delimited(const rpc::Message& message) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream(&stream).WriteVarint64(message.ByteSizeLong());
  }
  return bytes + message.SerializeAsString();
}

inline std::string reply_bytes(std::uint32_t call_id, const rpc::Message& message,
                               std::string_view cells = {}) {
  pb::ResponseHeader header;
  header.set_call_id(call_id);
  header.mutable_cell_block_meta()->set_length(static_cast<std::uint32_t>(cells.size()));
  return framed((delimited(header) + delimited(message)).append(cells));
}

inline std::string exception_bytes(std::uint32_t call_id, const std::string& java_class) {
  pb::ResponseHeader header;
  header.set_call_id(call_id);
  header.mutable_exception()->set_exception_class_name(java_class);
  return framed(delimited(header));
}

struct WireRequest {
  pb::RequestHeader header;
  std::string rest;  ///< The delimited message, then the cells.

  /// `frame` lacks the length in front.
  explicit WireRequest(std::string_view frame) : rest(frame.substr(parse(frame, header))) {}

  template <class M>
  [[nodiscard]] M message() const {
    M result;
    parse(rest, result);
    return result;
  }

 private:
  static std::size_t parse(std::string_view bytes, rpc::Message& message) {
    google::protobuf::io::CodedInputStream stream(
        reinterpret_cast<const std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size()));
    stream.ReadLengthAndPushLimit();
    if (!message.ParseFromCodedStream(&stream)) {
      throw std::runtime_error("the request is malformed");
    }
    return static_cast<std::size_t>(stream.CurrentPosition());
  }
};

/// Says that every action succeeded and found nothing.
inline pb::MultiResponse success_for(const pb::MultiRequest& request) {
  pb::MultiResponse response;
  for (const pb::RegionAction& group : request.regionaction()) {
    pb::RegionActionResult& result = *response.add_regionactionresult();
    result.set_processed(true);
    for (const pb::Action& action : group.action()) {
      pb::ResultOrException& item = *result.add_resultorexception();
      item.set_index(action.index());
      item.mutable_result();
    }
  }
  return response;
}

}  // namespace hbdao::test
