// The calls of HBase's Thrift2 gateway that a plain client makes. Names and ids are HBase's.
include "hbdao_gateway.thrift"

namespace cpp bench.idl

service PlainGateway {
  hbdao_gateway.TResult get(1: required binary table, 2: required hbdao_gateway.TGet tget)
      throws (1: hbdao_gateway.TIOError io)
  void put(1: required binary table, 2: required hbdao_gateway.TPut tput)
      throws (1: hbdao_gateway.TIOError io)
  void putMultiple(1: required binary table, 2: required list<hbdao_gateway.TPut> tputs)
      throws (1: hbdao_gateway.TIOError io)

  i32 openScanner(1: required binary table, 2: required hbdao_gateway.TScan tscan)
      throws (1: hbdao_gateway.TIOError io)
  list<hbdao_gateway.TResult> getScannerRows(1: required i32 scannerId, 2: i32 numRows = 1)
      throws (1: hbdao_gateway.TIOError io)
  void closeScanner(1: required i32 scannerId) throws (1: hbdao_gateway.TIOError io)
}
