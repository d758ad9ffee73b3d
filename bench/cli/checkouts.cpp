#include "bench/cli/checkouts.h"

#include <algorithm>
#include <iostream>

#include "support/display.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::cli {
namespace {

namespace fs = std::filesystem;

bool is_present(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

bool lies_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::string first_line(const std::string& output) {
  return output.substr(0, output.find('\n'));
}

}  // namespace

Checkouts::Checkouts(const std::string& revision, const fs::path& left_out,
                     runner::Executor execute)
    : revision_(revision), execute_(std::move(execute)), left_out_(fs::canonical(left_out)) {
  top_ = first_line(git(here_, {"rev-parse", "--show-toplevel"}, "--against needs a git checkout"));
  const std::string commit = first_line(
      git(top_, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"},
          fmt::format("--against: this checkout has no revision '{}', so it may need a git fetch",
                      revision)));
  copy_revision(top_, commit, root_of(Side::base));
  copy_working_tree(top_, root_of(Side::next));
  for (const Side side : {Side::base, Side::next}) {
    fs::create_directories(root_of(side) / here_.lexically_relative(top_));
    repoint_links(side);
  }
}

// From a copy, a relative link out of the checkout would lead nowhere, and an absolute one into it
// would lead to the user's own files.
void Checkouts::repoint_links(Side side) const {
  std::vector<fs::path> links;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_of(side))) {
    if (entry.is_symlink()) links.push_back(entry.path());
  }
  for (const fs::path& link : links) {
    const fs::path folder = link.parent_path().lexically_relative(root_of(side));
    const fs::path target = (top_ / folder / fs::read_symlink(link)).lexically_normal();
    if (fs::read_symlink(link).is_relative() && lies_within(target, top_)) continue;
    fs::remove(link);
    const fs::path own = root_of(side) / target.lexically_relative(top_);
    fs::create_symlink(lies_within(target, top_) ? own.lexically_normal() : target, link);
  }
}

void Checkouts::share(const std::string& path) {
  std::optional<fs::path> name = inside(path);
  if (!name || !is_present(top_ / *name))
    throw UsageError(fmt::format("--share={}: your checkout has no such file or folder", path));
  for (const Side side : {Side::base, Side::next}) {
    const fs::path link = root_of(side) / *name;
    if (is_present(link)) {
      throw UsageError(fmt::format("--share={}: {} has its own, so name only what git ignores",
                                   path, name_of(side)));
    }
    fs::create_directories(link.parent_path());
    fs::create_symlink(top_ / *name, link);
  }
  shared_.push_back(*name);
}

// The two names have the same length, so that the two programs' paths do too.
fs::path Checkouts::root_of(Side side) const {
  return own_path_ / (side == Side::base ? "old" : "new") / top_.filename();
}

void Checkouts::run(runner::Command command, const std::string& what) const {
  constexpr Nanoseconds kLongestBuild = kSecond * 24 * 3600;
  command.arguments.front() = runner::find_program(command.arguments.front(), command.environment);
  command.scratch = {folder_.path()};
  command.sends_events = false;
  const runner::Transcript ended = execute_(command, {kLongestBuild}).front();
  if (ended.ended_by(Failure::Kind::interrupted)) throw Interrupted();
  if (!ended.ending) return;
  // The message also goes to the check's summary, which must hold none of the output.
  for (const std::string& line : split(trimmed(ended.output_tail), '\n'))
    std::cerr << "  " << printable(line) << '\n';
  throw UsageError(fmt::format("{} ({})", what, ended.ending->detail));
}

std::string Checkouts::git(const fs::path& folder, const std::vector<std::string>& arguments,
                           const std::string& what, const Environment& variables) const {
  // These options turn off each feature that would make git write to the user's repository.
  runner::Command command{.arguments = {"git", "--no-optional-locks", "-c", "core.splitIndex=false",
                                        "-c", "core.fsmonitor=false"},
                          .environment = variables,
                          .folder = folder,
                          .output_file = own_path_ / "output"};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  command.environment.merge(own_environment());
  run(command, what);
  return read_system_file(command.output_file).value_or("");
}

// git worktree would change the user's repository. read-tree with a private index does not.
void Checkouts::copy_revision(const fs::path& from, const std::string& commit,
                              const fs::path& to) const {
  fs::create_directories(to);
  const fs::path index = own_path_ / "index";
  fs::remove(index);
  const std::string what = fmt::format("cannot check out {} of {}", commit, from.string());
  git(from,
      {"--work-tree=" + to.string(), "read-tree", "--reset", "-u", "--no-recurse-submodules",
       commit},
      what, {{"GIT_INDEX_FILE", index}});
  constexpr std::string_view kSubmodule = "160000 commit ";
  for (const std::string& entry : split(git(from, {"ls-tree", "-r", "-z", commit}, what), '\0')) {
    const std::size_t tab = entry.find('\t');
    const std::string name = entry.substr(tab + 1);
    if (entry.starts_with(kSubmodule) && is_present(from / name / ".git"))
      copy_revision(from / name, entry.substr(kSubmodule.size(), tab - kSubmodule.size()),
                    to / name);
  }
}

void Checkouts::copy_working_tree(const fs::path& from, const fs::path& to) {
  const std::string names =
      git(from, {"ls-files", "-z", "--cached", "--others", "--exclude-standard"},
          "cannot list the files of " + from.string());
  for (const std::string& name : split(names, '\0')) {
    const fs::path file = from / name;
    const bool is_ours =
        (left_out_ != top_ && lies_within(file, left_out_)) || lies_within(file, own_path_);
    if (name.empty() || is_ours || !is_present(file) || is_present(to / name)) continue;
    fs::create_directories((to / name).parent_path());
    const fs::file_status status = fs::symlink_status(file);
    if (fs::is_directory(status) && is_present(file / ".git")) copy_working_tree(file, to / name);
    if (fs::is_regular_file(status) || fs::is_symlink(status))
      fs::copy(file, to / name, fs::copy_options::copy_symlinks);
    working_files_.insert(file.lexically_relative(top_));
  }
}

void Checkouts::set_up(Side side, const std::vector<std::string>& command) const {
  runner::Command moved{command, own_environment()};
  relocate(side, moved);
  run(moved, "--setup failed for " + name_of(side));
}

std::optional<fs::path> Checkouts::inside(const fs::path& path) const {
  // A link in the last component is not followed, because it may lead out of the checkout, as a
  // virtual environment's python does.
  std::error_code error;
  fs::path whole = (here_ / path).lexically_normal();
  if (!whole.has_filename()) whole = whole.parent_path();
  whole = fs::is_directory(whole, error) && !lies_within(whole, top_)
              ? fs::weakly_canonical(whole, error)
              : fs::weakly_canonical(whole.parent_path(), error) / whole.filename();
  if (error || !lies_within(whole, top_) || lies_within(whole, own_path_)) return std::nullopt;
  return whole.lexically_relative(top_);
}

bool Checkouts::is_in_virtual_environment(const fs::path& name) const {
  for (fs::path folder = name; !folder.empty(); folder = folder.parent_path()) {
    if (is_present(top_ / folder / "pyvenv.cfg")) return true;
  }
  return false;
}

// Any argument may name an output. So one in the checkout always leads to a copy, where writing
// harms neither the user's file nor the other side.
std::string Checkouts::relocated_argument(Side side, const std::string& path) const {
  const std::optional<fs::path> name =
      path.find('/') != std::string::npos ? inside(path) : std::nullopt;
  if (!name) return path;
  if (is_in_virtual_environment(*name)) return here_ / path;
  if (!path.starts_with('/')) return path;
  // A script that only the working tree has can drive both sides.
  const bool is_new = !is_present(root_of(Side::base) / *name) && working_files_.contains(*name);
  const fs::path moved = root_of(is_new ? Side::next : side) / *name;
  return moved.lexically_normal().string() + (path.ends_with('/') ? "/" : "");
}

// A variable such as PATH may name a folder of tools that git ignores, and that stays the user's.
std::string Checkouts::relocated_variable(Side side, const std::string& path) const {
  const std::optional<fs::path> name =
      path.find('/') != std::string::npos ? inside(path) : std::nullopt;
  const auto is_in = [&](Side copy) { return is_present(root_of(copy) / *name); };
  const bool moves =
      name && ((is_in(Side::base) && is_in(Side::next)) || is_in_virtual_environment(*name));
  return moves ? relocated_argument(side, path) : path;
}

std::vector<std::string> Checkouts::absent_from_copies(
    const std::vector<std::string>& words) const {
  std::vector<std::string> absent;
  for (const std::string& word : words) {
    const std::string path = word.substr(word.find('=') + 1);
    const std::optional<fs::path> name = path.empty() ? std::nullopt : inside(path);
    if (name && is_present(top_ / *name) && !is_present(root_of(Side::next) / *name) &&
        !is_in_virtual_environment(*name))
      absent.push_back(path);
  }
  return absent;
}

// The program must come from the side's own copy. One that was built in the user's checkout would
// be of the wrong revision.
std::string Checkouts::relocated_program(Side side, const std::string& name) const {
  if (name.find('/') == std::string::npos) return name;
  const std::optional<fs::path> within = inside(name);
  const fs::path given = here_ / name;
  if (!within || is_in_virtual_environment(*within)) return given;
  if (!is_present(root_of(side) / *within)) {
    throw UsageError(fmt::format("the copy of {} has no {}. If that is built, give --setup=COMMAND",
                                 name_of(side), within->string()));
  }
  return root_of(side) / *within;
}

void Checkouts::relocate(Side side, runner::Command& command) const {
  command.arguments.front() = relocated_program(side, command.arguments.front());
  for (std::size_t index = 1; index < command.arguments.size(); ++index) {
    std::string& word = command.arguments[index];
    const std::size_t value = word.find('=') + 1;
    word = word.substr(0, value) + relocated_argument(side, word.substr(value));
  }
  for (auto& [name, value] : command.environment) {
    std::vector<std::string> parts = split(value, ':');
    const std::vector<std::string> given = parts;
    for (std::string& part : parts) part = relocated_variable(side, part);
    if (parts != given) value = fmt::to_string(fmt::join(parts, ":"));
  }
  command.folder = (root_of(side) / here_.lexically_relative(top_)).lexically_normal();
  command.environment["PWD"] = command.folder;
  command.scratch.push_back(folder_.path());
}

std::string Checkouts::find_uncopied(const std::set<std::string>& files) const {
  for (const std::string& file : files) {
    const bool is_installed = file.find("-packages/") != std::string::npos ||
                              file.find("/lib/python") != std::string::npos;
    const std::optional<fs::path> name =
        file.starts_with('/') && !is_installed ? inside(file) : std::nullopt;
    const auto holds_it = [&](const fs::path& shared) { return lies_within(*name, shared); };
    if (name && std::ranges::none_of(shared_, holds_it)) return *name;
  }
  return "";
}

}  // namespace graphbench::cli
