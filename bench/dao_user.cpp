// What the benchmark compiles against the clock: a source file that uses a DAO and opens nothing.
#include "records.dao.hpp"

#include <cstddef>

std::size_t use_tickets(const hbdao::Database& db) {
  constexpr auto c = hbdao::columns<bench::Ticket>;
  const hbdao::Dao<bench::Ticket> tickets{db};

  const bench::Ticket added = tickets.add({.f0 = "new"}).value();
  tickets.update(added.id, [](bench::Ticket& ticket) { ticket.f0 = "open"; }).value();
  tickets.put(tickets.get(added.id).value().value()).value();
  tickets.erase(added.id).value();
  return tickets.query().order_by(desc(c.id)).page(20).value().rows.size();
}
