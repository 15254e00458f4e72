// schema_worker URL TABLE rename|copy: migrates slowly, and dies by SIGKILL on the way.

#include <hbdao/open.hpp>

#include <csignal>
#include <string>

#include "builds.dao.hpp"

int main(int /*argc*/, char** argv) {
  member_table = argv[2];
  const hbdao::Database db = hbdao::open(argv[1]).value();
  // By then it has noted its progress.
  const auto die_midway = [](const hbdao::MigrationReport& so_far) {
    return so_far.rows < 60 || std::raise(SIGKILL) != 0;
  };
  const hbdao::MigrationOptions slowly{.on_progress = die_midway, .rows_per_second = 40};
  (std::string(argv[3]) == "rename" ? RenamedDao{db}.migrate(slowly)
                                    : db.migrate<First, Rekeyed>(rekeyed, slowly))
      .value();
}
