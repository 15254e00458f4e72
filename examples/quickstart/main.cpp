#include <hbdao/open.hpp>
#include <iostream>

#include "ticket.dao.hpp"  // hbdao-gen ticket.hpp -o ticket.dao.hpp

int main(int argc, char** argv) try {
  auto db = hbdao::open(argc > 1 ? argv[1] : "file://tickets").value();  // or hbase://zk1,zk2
  db.ensure<Ticket>().value();
  const TicketDao tickets{db};
  constexpr auto c = hbdao::columns<Ticket>;

  tickets.add({.title = "Order paper"}).value();
  const Ticket jam = tickets.add({.title = "Printer jams", .priority = 10}).value();
  tickets.update(jam.id, [](Ticket& t) { t.owner = "support"; }).value();

  const auto urgent = tickets.where(c.priority > 9 && c.status == Status::open);
  for (const Ticket& t : urgent.order_by(desc(c.id)).page(20).value().rows) {
    std::cout << t.id << ' ' << t.title << " (" << t.owner.value_or("nobody") << ")\n";
  }
} catch (const hbdao::Exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
