#include "bench/cli/checkouts.h"

#include <algorithm>
#include <iostream>

#include "support/display.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::cli {
namespace {

namespace fs = std::filesystem;

/// A folder of ignored files often has a tracked one, such as its .gitignore, so the copy has it
/// too.
void link_what_is_absent(const fs::path& own, const fs::path& copy) {
  if (!is_present(copy)) {
    fs::create_directories(copy.parent_path());
    fs::create_symlink(own, copy);
  } else if (fs::is_directory(own) && fs::is_directory(fs::symlink_status(copy))) {
    for (const fs::directory_entry& entry : fs::directory_iterator(own))
      link_what_is_absent(entry.path(), copy / entry.path().filename());
  }
}

std::string first_line(const std::string& output) {
  return output.substr(0, output.find('\n'));
}

}  // namespace

bool is_present(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

bool lies_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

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
    fs::create_directories(start_folder(side));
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
    const fs::path text = fs::read_symlink(link);
    const fs::path target = (top_ / folder / text).lexically_normal();
    if (text.is_relative() && lies_within(target, top_)) continue;
    const std::optional<fs::path> name = inside(target);
    fs::remove(link);
    fs::create_symlink(name ? root_of(side) / *name : target, link);
  }
}

void Checkouts::share(const std::string& path) {
  std::optional<fs::path> name = inside(path);
  if (!name || !is_present(top_ / *name))
    throw UsageError(fmt::format("--share={}: your checkout has no such file or folder", path));
  if (working_files_.contains(*name))
    throw UsageError(
        fmt::format("--share={}: git does not ignore it, so each side has its own", path));
  for (const Side side : {Side::base, Side::next})
    link_what_is_absent(top_ / *name, root_of(side) / *name);
}

// The two names have the same length, so that the two programs' paths do too.
fs::path Checkouts::root_of(Side side) const {
  return own_path_ / (side == Side::base ? "old" : "new") / top_.filename();
}

fs::path Checkouts::start_folder(Side side) const {
  return (root_of(side) / here_.lexically_relative(top_)).lexically_normal();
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

// Links inside the checkout are not followed, since each copy has its own. Those that lead to the
// checkout are.
std::optional<fs::path> Checkouts::inside(const fs::path& path) const {
  const fs::path whole = (here_ / path).lexically_normal();
  fs::path reached;
  std::error_code error;
  for (const fs::path& part : whole) {
    if (part.empty()) continue;
    reached =
        lies_within(reached, top_) ? reached / part : fs::weakly_canonical(reached / part, error);
    if (error) return std::nullopt;
  }
  if (!lies_within(reached, top_) || lies_within(reached, own_path_)) return std::nullopt;
  return reached.lexically_relative(top_);
}

}  // namespace graphbench::cli
