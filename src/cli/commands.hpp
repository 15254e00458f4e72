#pragma once

#include "cli/failure.hpp"

/// Each command reads `Session::arguments`, and throws what stops it.
namespace hbdao::command_line {

class Session;

Exit get_row(Session& session);
Exit put_row(Session& session);
Exit erase_rows(Session& session);
Exit scan_rows(Session& session);
Exit count_rows(Session& session);
Exit export_rows(Session& session);
Exit show_key(Session& session);

Exit import_rows(Session& session);
Exit advise(Session& session);

Exit plan_schema(Session& session);
Exit apply_schema(Session& session);
Exit check_indexes(Session& session);
Exit repair_indexes(Session& session);
Exit backfill_index(Session& session);
Exit drop_index(Session& session);
Exit migrate(Session& session);

Exit list_tables(Session& session);
Exit describe_table(Session& session);
Exit get_cells(Session& session);
Exit scan_cells(Session& session);
Exit show_regions(Session& session);
Exit reflect(Session& session);
Exit doctor(Session& session);

}  // namespace hbdao::command_line
