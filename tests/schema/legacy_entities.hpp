#pragma once

// Tables that Java programs own.

#include <hbdao/decimal.hpp>
#include <hbdao/entity.hpp>
#include <hbdao/json.hpp>

#include <map>
#include <vector>

/// Pinpoint's.
struct Application {
  std::string name{};
  std::map<std::string, std::int16_t> agents{};  // agent id to service type

  HBDAO_ENTITY(table("ApplicationIndex"), foreign(), key(c.name), family("Agents"),
               field(c.agents, whole_family("Agents"), as_java_bytes()));
};

struct Dependents {
  std::optional<int> spouse{};
  std::vector<int> children{};

  bool operator==(const Dependents&) const = default;
};

struct Contact {
  std::string name{};
  int number = 0;

  bool operator==(const Contact&) const = default;
};

/// hbase-orm's.
struct Citizen {
  std::string country{};
  int uid = 0;
  std::optional<std::string> name{};
  std::optional<std::int16_t> age{};
  std::optional<std::int32_t> salary{};
  std::optional<bool> has_passport{};
  std::optional<float> f1{};
  std::optional<double> f2{};
  std::optional<std::int64_t> f3{};
  std::optional<hbdao::Decimal> f4{};
  std::optional<int> pincode{};
  hbdao::Versioned<std::int32_t> phone{};
  std::optional<std::map<std::string, int>> flags{};
  std::optional<Dependents> dependents{};
  std::optional<std::vector<Contact>> contacts{};
  std::optional<std::map<std::string, Contact>> contacts_by_role{};
  int derived = 0;

  bool operator==(const Citizen&) const = default;

  HBDAO_ENTITY(table("citizens"), foreign(guard(c.salary)),
               key(c.country, unpadded(c.uid), separator("#")), family("optional", versions(10)),
               as_java_bytes(), field(c.name, family("main"), column("name")),
               field(c.age, column("age")), field(c.salary, column("salary")),
               field(c.has_passport, column("iph")), field(c.f1, column("f1")),
               field(c.f2, column("f2")), field(c.f3, column("f3")), field(c.f4, column("f4")),
               field(c.pincode, column("pincode"), as_text()),
               field(c.phone, column("phone_number")),
               field(c.flags, column("codecFlags"), as_json()),
               field(c.dependents, column("dependents"), as_json()),
               field(c.contacts, column("emergency_contacts_1")),
               field(c.contacts_by_role, column("emergency_contacts_2"), as_json()),
               field(c.derived, transient()));
};

enum class Stage { waiting, claimed };

struct SharedJob {
  std::string id{};
  Stage stage = Stage::waiting;
  std::optional<std::string> worker{};
  int attempts = 0;
  hbdao::Counter views{};

  HBDAO_ENTITY(table("jobs"), foreign(guard(c.stage)), key(c.id), family("j"));
};

struct Unguarded {
  std::string id{};
  int left = 0;
  int right = 0;
  HBDAO_ENTITY(table("unguarded"), foreign(), key(c.id), family("u", versions(2)));
};

struct Revised {
  std::string id{};
  int total = 0;
  std::int64_t revision = 0;
  HBDAO_ENTITY(table("revised"), foreign(), key(c.id), version(c.revision), as_java_bytes());
};

struct Lodger {
  std::string id{};
  std::optional<int> room{};
  int nights = 0;
  HBDAO_ENTITY(table("lodgers"), foreign(guard(c.nights)), key(c.id), family("l"),
               ttl(std::chrono::hours(1)), field(c.room, formerly("OLD")));
};

struct Owned {
  std::string id{};
  HBDAO_ENTITY(table("owned"), key(c.id));
};

struct Intruder {
  std::string id{};
  int number = 0;
  HBDAO_ENTITY(table("owned"), foreign(), key(c.id));
};
