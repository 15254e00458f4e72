#pragma once

// All that generated code, and a file that uses a DAO, needs.
#include <hbdao/dao/dao.hpp>
#include <hbdao/dao/when_all.hpp>
#include <hbdao/mapping/entity_check.hpp>
#include <hbdao/mapping/text.hpp>
#include <hbdao/model/page_cache.hpp>
