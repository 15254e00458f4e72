#include "file/open.hpp"

#include "file/file_store.hpp"

namespace hbdao::file {

Result<std::shared_ptr<Store>> open_store(const Url& url) {
  Settings settings;
  settings.folder = url.authority == "localhost" ? url.path : url.authority + url.path;
  if (settings.folder.empty()) {
    return Error(Errc::invalid_url, "URL names no folder")
        .with_hint("use file:///absolute/folder or file://relative/folder");
  }
  for (const auto& [name, value] : url.parameters) {
    if (name == "mode" && (value == "read" || value == "write")) {
      settings.access = value == "read" ? Access::read : Access::write;
    } else if ((name == "sync" || name == "recover") && (value == "true" || value == "false")) {
      (name == "sync" ? settings.sync : settings.recover) = value == "true";
    } else {
      const Error error = Error(Errc::invalid_url, "URL has an unknown parameter or value")
                              .with("parameter", name)
                              .with_hint(
                                  "file:// takes mode=read|write, sync=true|false, "
                                  "recover=true|false, prefix and namespace");
      // An unknown parameter may be a password.
      return name == "mode" || name == "sync" || name == "recover" ? error.with("value", value)
                                                                   : error;
    }
  }
  return open_file_store(settings);
}

}  // namespace hbdao::file
