#include "bench/versions/installer_environment.h"

#include <set>

#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench::versions {
namespace {

namespace fs = std::filesystem;

void link_entries(const fs::path& from, const fs::path& into, const std::set<fs::path>& but) {
  fs::create_directories(into);
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(from, absent)) {
    const fs::path name = entry.path().filename();
    if (!but.contains(name)) fs::create_symlink(fs::absolute(entry.path()), into / name);
  }
}

}  // namespace

Environment pip_environment() {
  static const Pattern of_the_source(
      "^PIP_(CONFIG_FILE|(EXTRA_)?INDEX_URL|PYPI_URL|NO_INDEX|FIND_LINKS|PROXY|(CLIENT_)?CERT|"
      "TRUSTED_HOST|(DEFAULT_)?TIMEOUT|RETRIES|KEYRING_PROVIDER|USE_FEATURE|USE_DEPRECATED)$");
  Environment environment = own_environment();
  std::erase_if(environment, [](const auto& entry) {
    return entry.first.starts_with("PIP_") && !of_the_source.is_in(entry.first);
  });
  // pip.conf may have any setting too, and a variable outranks it.
  for (const char* name :
       {"QUIET", "VERBOSE", "REQUIRE_VIRTUALENV", "REQUIRE_VENV", "REQUIRE_HASHES", "DRY_RUN"})
    environment[fmt::format("PIP_{}", name)] = "0";
  environment.insert({{"PIP_CONSTRAINT", "/dev/null"},
                      {"PIP_REQUIREMENT", "/dev/null"},
                      {"PIP_NO_CACHE_DIR", "1"},
                      {"PIP_DISABLE_PIP_VERSION_CHECK", "1"}});
  return environment;
}

// micromamba lists every environment that it makes in ~/.conda/environments.txt, and no setting
// stops that. So it gets another home, with links to the settings and logins in the real one.
Environment micromamba_environment(const fs::path& scratch) {
  Environment environment = own_environment();
  const fs::path home = scratch / "home";
  if (const fs::path real = value_in(environment, "HOME"); !real.empty()) {
    link_entries(real, home, {".conda", ".cache"});
    link_entries(real / ".conda", home / ".conda", {"environments.txt"});
  }
  environment["HOME"] = home;
  environment["XDG_CACHE_HOME"] = home / ".cache";
  environment["CONDA_PKGS_DIRS"] = scratch / "downloads";
  return environment;
}

}  // namespace graphbench::versions
