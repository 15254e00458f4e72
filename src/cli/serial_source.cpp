#include "cli/serial_source.hpp"

#include <hbdao/engine/catalog/catalog_cache.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/write/serial_counter.hpp>

namespace hbdao::command_line {

struct SerialSource::Engine {
  Engine(Session& session, const engine::Schema& schema)
      : context{session.store(), session.store().traits(), session.options(), tokens, schema,
                catalog} {}

  engine::Tokens tokens;
  engine::Context context;
  engine::CatalogCache catalog{context};
  engine::SerialCounter counter{context};
};

SerialSource::SerialSource(Session& session, const Entity& entity)
    : session_(session),
      entity_(entity),
      engine_(std::make_unique<Engine>(session, entity.schema())) {}

SerialSource::~SerialSource() = default;

SerialSource::Run SerialSource::draw(std::size_t amount) {
  engine::SerialCounter& counter = engine_->counter;
  const engine::Day day = counter.today().value();
  const OwnedEntity scratch = entity_.create();
  // A batch that no day could hold must not use up this day's numbers.
  counter.assign(day, amount, scratch.get()).value();
  Mailbox home;
  Call call(home, session_.options().deadline);
  const engine::Drawn drawn =
      home.run(counter.draw(call, day, amount, engine::Check::scan)).value();
  const std::uint64_t last = counter.assign(day, drawn.first + amount - 1, scratch.get()).value();
  return {last - amount + 1, drawn.seen_missing};
}

}  // namespace hbdao::command_line
