#include "bench/cli/copy_commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>

#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::cli {
namespace {

namespace fs = std::filesystem;

/// Where the path begins in a word such as "/a", "--out=/a", "-B/a" or "--in=a/b".
std::size_t start_of_path(const std::string& word) {
  const std::size_t slash = word.find('/');
  if (word.starts_with('-') && slash == 2) return slash;
  return word.substr(0, slash).rfind('=') + 1;
}

}  // namespace

void CopyCommands::set_up(Side side, const std::vector<std::string>& command) {
  runner::Command moved{command, own_environment()};
  move_to_copy(side, Use::setup, moved);
  const auto began = std::chrono::system_clock::now();
  copies_.run(moved, "--setup failed for " + copies_.name_of(side));
  if (side == Side::next) next_setups_.emplace_back(began, std::chrono::system_clock::now());
}

bool CopyCommands::is_only_users(const fs::path& name) const {
  return is_present(copies_.top() / name) && !is_present(copies_.root_of(Side::next) / name);
}

bool CopyCommands::is_in_users_environment(Side side, const fs::path& name) const {
  for (fs::path folder = name; !folder.empty(); folder = folder.parent_path()) {
    if (is_present(copies_.top() / folder / "pyvenv.cfg") ||
        is_present(copies_.top() / folder / "conda-meta"))
      return !is_present(copies_.root_of(side) / folder);
  }
  return false;
}

// Any word may name an output. So a path in the checkout leads to a copy, where writing harms
// neither the user's file nor the other side.
std::string CopyCommands::moved_path(Side side, Use use, const std::string& path) const {
  const std::optional<fs::path> name = path.empty() ? std::nullopt : copies_.inside(path);
  if (!name) return path;
  if (use == Use::program && path.find('/') != std::string::npos &&
      is_in_users_environment(side, *name))
    return copies_.top() / *name;
  // A script that only the working tree has can drive both sides, each from its own copy.
  const fs::path own = copies_.root_of(side) / *name;
  const fs::path newer = copies_.root_of(Side::next) / *name;
  if (!is_present(own) && copies_.is_working_file(*name) && fs::is_regular_file(newer)) {
    fs::create_directories(own.parent_path());
    fs::copy(copies_.top() / *name, own);
  }
  if (!path.starts_with('/')) return path;
  return own.lexically_normal().string() + (path.ends_with('/') ? "/" : "");
}

// A variable such as PATH may name a folder of tools that git ignores, and that stays the user's.
std::string CopyCommands::moved_variable(Side side, const std::string& path) const {
  const std::optional<fs::path> name = path.starts_with('/') ? copies_.inside(path) : std::nullopt;
  return !name || is_only_users(*name) ? path : moved_path(side, Use::setup, path);
}

std::vector<std::string> CopyCommands::absent_from_copies(
    const std::vector<std::string>& words) const {
  std::vector<std::string> absent;
  for (const std::string& word : words) {
    const std::string path = word.substr(start_of_path(word));
    const std::optional<fs::path> name = path.empty() ? std::nullopt : copies_.inside(path);
    if (name && is_only_users(*name) && !is_in_users_environment(Side::next, *name))
      absent.push_back(path);
  }
  return absent;
}

// The program must come from the side's own copy. One that was built in the user's checkout would
// be of the wrong revision.
std::string CopyCommands::moved_program(Side side, Use use, const std::string& name) const {
  if (name.find('/') == std::string::npos) return name;
  const fs::path moved = moved_path(side, use, fs::absolute(name));
  if (const std::optional<fs::path> within = copies_.inside(name); within && !is_present(moved)) {
    throw UsageError(fmt::format(
        "the copy of {} has no {}. If that is built, give --setup=COMMAND. If it is a tool that "
        "git ignores, give --share with its folder",
        copies_.name_of(side), within->string()));
  }
  return moved;
}

void CopyCommands::move_to_copy(Side side, Use use, runner::Command& command) const {
  command.arguments.front() = moved_program(side, use, command.arguments.front());
  for (std::size_t index = 1; index < command.arguments.size(); ++index) {
    std::string& word = command.arguments[index];
    const std::size_t start = start_of_path(word);
    word = word.substr(0, start) + moved_path(side, use, word.substr(start));
  }
  for (auto& [name, value] : command.environment) {
    std::vector<std::string> parts = split(value, ':');
    const std::vector<std::string> given = parts;
    for (std::string& part : parts) part = moved_variable(side, part);
    if (parts != given) value = fmt::to_string(fmt::join(parts, ":"));
  }
  command.folder = copies_.start_folder(side);
  command.environment["PWD"] = command.folder;
  command.scratch.push_back(copies_.folder());
}

bool CopyCommands::was_written_by_next_setup(const fs::path& file) const {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return false;
  // An installer may keep a file's old time of modification, but not that of its last change.
  const std::chrono::system_clock::time_point changed(
      std::chrono::seconds(status.st_ctim.tv_sec) +
      std::chrono::nanoseconds(status.st_ctim.tv_nsec));
  // Files are stamped by a clock that may lag by a tick.
  constexpr std::chrono::milliseconds kTick(10);
  return std::ranges::any_of(next_setups_, [&](const auto& span) {
    return changed >= span.first - kTick && changed <= span.second;
  });
}

std::string CopyCommands::find_uncopied(const std::set<std::string>& files) const {
  for (const std::string& file : files) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(file, error);
    if (!file.starts_with('/') || error || lies_within(real, copies_.root_of(Side::base))) continue;
    const bool is_installed = file.find("-packages/") != std::string::npos ||
                              file.find("/lib/python") != std::string::npos;
    const std::optional<fs::path> name = copies_.inside(real);
    if (name && !is_installed && !is_in_users_environment(Side::base, *name)) return *name;
    if (lies_within(real, copies_.root_of(Side::next)) || was_written_by_next_setup(real))
      return real.filename();
  }
  return "";
}

}  // namespace graphbench::cli
