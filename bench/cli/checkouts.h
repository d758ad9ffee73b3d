#pragma once

#include <set>

#include "bench/process/supervisor.h"
#include "support/temporary_folder.h"

namespace graphbench::cli {

/// Two copies of the git checkout that holds the current folder: one of a revision, and one of the
/// working tree without its ignored files. Programs are built and run in them, so nothing is
/// written to the user's own. Errors throw UsageError.
class Checkouts {
 public:
  enum class Side { base, next };
  /// Thrown if the user interrupts.
  struct Interrupted {};

  /// `left_out` is a folder that is not copied.
  Checkouts(const std::string& revision, const std::filesystem::path& left_out,
            runner::Executor execute);

  /// Gives both copies a link to a file or folder of the user's checkout that they lack.
  void share(const std::string& path);
  /// The words of a command that name something which the user's checkout has and the copies lack.
  [[nodiscard]] std::vector<std::string> absent_from_copies(
      const std::vector<std::string>& words) const;

  /// Runs a command in one copy, to its end.
  void set_up(Side side, const std::vector<std::string>& command) const;

  /// Makes the command start in that copy, and points the paths that it names there.
  void relocate(Side side, runner::Command& command) const;

  /// `files` are those that a program's code came from. Returns one that lies in the user's
  /// checkout but should have come from a copy, or an empty text.
  [[nodiscard]] std::string find_uncopied(const std::set<std::string>& files) const;

  [[nodiscard]] std::string name_of(Side side) const {
    return side == Side::base ? revision_ : "the working tree";
  }

 private:
  [[nodiscard]] std::filesystem::path root_of(Side side) const;
  /// The path relative to the top of the user's checkout. Returns nothing for a path outside it.
  [[nodiscard]] std::optional<std::filesystem::path> inside(
      const std::filesystem::path& path) const;
  [[nodiscard]] bool is_in_virtual_environment(const std::filesystem::path& name) const;
  [[nodiscard]] std::string relocated_argument(Side side, const std::string& path) const;
  [[nodiscard]] std::string relocated_variable(Side side, const std::string& path) const;
  [[nodiscard]] std::string relocated_program(Side side, const std::string& name) const;

  /// If the command fails, this prints its output and throws with `what`.
  void run(runner::Command command, const std::string& what) const;
  /// Runs git, and returns its standard output.
  std::string git(const std::filesystem::path& folder, const std::vector<std::string>& arguments,
                  const std::string& what, const Environment& variables = {}) const;
  void copy_revision(const std::filesystem::path& from, const std::string& commit,
                     const std::filesystem::path& to) const;
  void copy_working_tree(const std::filesystem::path& from, const std::filesystem::path& to);
  void repoint_links(Side side) const;

  std::string revision_;
  runner::Executor execute_;
  TemporaryFolder folder_{"graphbench-checkouts"};
  std::filesystem::path own_path_ = std::filesystem::canonical(folder_.path());
  std::filesystem::path left_out_;
  std::filesystem::path here_ = std::filesystem::current_path();
  std::filesystem::path top_;
  // Both are relative to `top_`.
  std::set<std::filesystem::path> working_files_;
  std::vector<std::filesystem::path> shared_;
};

}  // namespace graphbench::cli
