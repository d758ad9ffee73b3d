#include "bench/versions/packages.h"

#include "bench/process/supervisor.h"
#include "bench/versions/installer_environment.h"
#include "support/errors.h"
#include "support/pattern.h"
#include "support/strings.h"
#include "support/temporary_folder.h"

namespace graphbench::versions {
namespace {

namespace fs = std::filesystem;

using Words = std::vector<std::string>;

constexpr const char* kMicromamba = "micromamba";

bool is_micromamba(const Package& package) {
  return package.installer.filename() == kMicromamba;
}

/// The library's packages, for the first of their installers that is on the PATH.
std::vector<Package> packages_of(const Library& library) {
  const Environment environment = own_environment();
  const bool is_cupti = library.flag == kCupti.flag;
  // PyPI has more versions of CUPTI than conda-forge has, and no driver.
  for (const char* pip : {"pip", "pip3"}) {
    if (const auto found = runner::find_on_path(pip, environment); found && is_cupti)
      return {{*found, "nvidia-cuda-cupti-cu12"}, {*found, "nvidia-cuda-cupti"}};
  }
  const auto found = runner::find_on_path(kMicromamba, environment);
  if (!found) return {};
  return {{*found, is_cupti ? "cuda-cupti" : "cuda-compat-impl"}};
}

/// Returns the installer's output, or throws UsageError.
std::string run_installer(const Package& package, Words arguments, Nanoseconds timeout,
                          const fs::path& scratch) {
  if (is_micromamba(package))
    arguments.insert(arguments.end(), {"--override-channels", "--channel", "conda-forge"});
  arguments.insert(arguments.begin(), package.installer);
  const Environment environment =
      is_micromamba(package) ? micromamba_environment(scratch) : pip_environment();
  runner::Interrupts interrupts;
  const runner::Transcript transcript =
      runner::supervise({arguments, environment, {scratch}, false},
                        {.phase_timeout = timeout, .output_bytes = 16 << 20}, interrupts)
          .front();
  if (const int signal = interrupts.received()) throw Interrupted(signal);
  if (!transcript.ending) return transcript.output_tail;

  constexpr std::size_t kShownLines = 4;
  Words lines = split(trimmed(transcript.output_tail), '\n');
  if (lines.size() > kShownLines) lines.erase(lines.begin(), lines.end() - kShownLines);
  throw UsageError(fmt::format("{} failed on {} ({}): {}", package.installer.filename().string(),
                               package.name, transcript.ending->detail, fmt::join(lines, "; ")));
}

Words list_versions(const Package& package) {
  // A machine with no network must not keep its user waiting for long.
  constexpr Nanoseconds kTimeout = 90 * kSecond;
  const TemporaryFolder scratch("graphbench-fetch");
  Words found;
  if (is_micromamba(package)) {
    // Warnings are mixed into the output, so it cannot be parsed as JSON.
    static const Pattern version(R"re("version": *"([^"]*)")re");
    const std::string output =
        run_installer(package, {"search", "--json", package.name}, kTimeout, scratch.path());
    for (const std::string& line : split(output, ',')) {
      if (const Pattern::Match match = version.find(line); !match.empty())
        found.emplace_back(match[1]);
    }
    return found;
  }
  const std::string output =
      run_installer(package, {"index", "versions", "--retries=1", "--timeout=15", package.name},
                    kTimeout, scratch.path());
  const Pattern::Match list = Pattern("Available versions: ([^\n]*)").find(output);
  return list.empty() ? found : split(list[1], ',');
}

}  // namespace

Published list_published(const Library& library) {
  const std::vector<Package> packages = packages_of(library);
  Published published{.problem = library.flag == kCupti.flag
                                     ? "neither pip nor micromamba is on the PATH"
                                     : "micromamba is not on the PATH"};
  for (const Package& package : packages) {
    published.problem =
        fmt::format("{} finds no {}", package.installer.filename().string(), package.name);
    try {
      for (const std::string& text : list_versions(package)) {
        if (const auto version = Version::parse(trimmed(text)))
          published.packages.emplace(*version, package);
      }
    } catch (const UsageError& error) {
      published.problem = error.what();  // a mirror may still have the other package
    }
  }
  if (!published.packages.empty()) published.problem.clear();
  return published;
}

fs::path install(const Library& library, const Package& package, const Version& version,
                 const fs::path& scratch) {
  const std::string target = scratch / "package";
  const std::string wanted = fmt::format("{}=={}", package.name, version.text());
  // Links into micromamba's own cache would not survive a copy of ours.
  const Words for_micromamba = {"create",        "--yes",    "--quiet", "--no-deps",
                                "--always-copy", "--prefix", target,    wanted};
  // The empty prefix and the plain root undo any in pip.conf.
  const Words for_pip = {
      "install",    "--quiet",      "--no-deps", "--no-user", "--only-binary=:all:",
      "--no-input", "--no-compile", "--prefix=", "--root=/",  "--target",
      target,       wanted};
  run_installer(package, is_micromamba(package) ? for_micromamba : for_pip, 3600 * kSecond,
                scratch);
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(target, absent)) {
    if (!entry.is_symlink() && entry.path().filename().string().starts_with(library.file_prefix))
      return entry.path().parent_path();
  }
  throw UsageError(fmt::format("the package {} holds no {}*", wanted, library.file_prefix));
}

}  // namespace graphbench::versions
