#pragma once

#include <hbdao/engine/schema/field.hpp>
#include <hbdao/model/entity.hpp>

#include <chrono>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao::engine {

/// What `HBDAO_ENTITY` says, written down but unchecked.
class Declaration final : public model::Annotations {
 public:
  struct DeclaredPart {
    model::PartOptions options;
    std::string prefix;
    std::vector<std::string> members;
  };

  /// The entity, its key, an index or a field: each uses what applies to it.
  struct Subject {
    std::optional<std::string> name;
    std::optional<std::string> family;
    std::optional<std::string> separator;
    std::vector<std::string> splits;
    std::vector<DeclaredPart> parts;
    bool unique = false;
  };

  explicit Declaration(const model::EntityType& type) { type.annotate(*this); }

  Subject entity;
  Subject key;
  std::vector<Subject> indexes;
  std::map<std::string, Subject> fields;
  std::optional<std::chrono::seconds> lifetime;
  std::optional<std::string> version_member;

 private:
  void begin_entity() override { subject_ = &entity; }
  void begin_key() override { subject_ = &key; }
  void begin_index(std::string_view name) override {
    subject_ = &indexes.emplace_back();
    subject_->name = name;
  }
  void begin_unique(std::string_view name) override {
    begin_index(name);
    subject_->unique = true;
  }
  void begin_field(const model::Member& member) override { subject_ = &fields[path_of(member)]; }

  void table(std::string_view name) override { subject_->name = name; }
  void family(std::string_view name) override { subject_->family = name; }
  void qualifier(std::string_view name) override { subject_->name = name; }
  void ttl(std::chrono::seconds seconds) override { lifetime = seconds; }
  void version(const model::Member& member) override { version_member = path_of(member); }
  void split(std::string_view row_key) override { subject_->splits.emplace_back(row_key); }
  void separator(std::string_view text) override { subject_->separator = text; }

  void part(const model::PartOptions& options,
            std::span<const model::Member* const> members) override {
    DeclaredPart& declared = subject_->parts.emplace_back();
    declared.options = options;
    declared.options.prefix = {};
    declared.prefix = options.prefix;
    for (const model::Member* member : members) {
      declared.members.push_back(path_of(*member));
    }
  }

  Subject* subject_ = nullptr;
};

}  // namespace hbdao::engine
