#pragma once

#include <chrono>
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
  void set_up(Side side, const std::vector<std::string>& command);

  /// Makes the command start in that copy, and points the paths that it names there.
  void relocate(Side side, runner::Command& command) const {
    move_to_copy(side, Use::program, command);
  }

  /// `files` are those that the base's code came from. Returns one that is not of that revision, or
  /// an empty text. It may lie in the user's checkout or the other copy, or have been written by
  /// the working tree's --setup.
  [[nodiscard]] std::string find_uncopied(const std::set<std::string>& files) const;

  [[nodiscard]] std::string name_of(Side side) const {
    return side == Side::base ? revision_ : "the working tree";
  }

 private:
  /// Only the measured program may run from a Python environment in the user's checkout. A set-up
  /// could install into it, or delete it.
  enum class Use { setup, program };

  [[nodiscard]] std::filesystem::path root_of(Side side) const;
  /// The path relative to the top of the user's checkout. Returns nothing for a path outside it.
  [[nodiscard]] std::optional<std::filesystem::path> inside(
      const std::filesystem::path& path) const;
  /// Whether the user's checkout has it and the working tree's copy does not, as git ignores it.
  [[nodiscard]] bool is_only_users(const std::filesystem::path& name) const;
  /// Whether it is in a virtual or conda environment of the user's, of which the side has no own.
  [[nodiscard]] bool is_in_users_environment(Side side, const std::filesystem::path& name) const;
  [[nodiscard]] std::string moved_path(Side side, Use use, const std::string& path) const;
  [[nodiscard]] std::string moved_variable(Side side, const std::string& path) const;
  [[nodiscard]] std::string moved_program(Side side, Use use, const std::string& name) const;
  void move_to_copy(Side side, Use use, runner::Command& command) const;
  [[nodiscard]] bool was_written_by_next_setup(const std::filesystem::path& file) const;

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
  /// Relative to `top_`.
  std::set<std::filesystem::path> working_files_;
  /// When each --setup of the working tree began and ended.
  std::vector<
      std::pair<std::chrono::system_clock::time_point, std::chrono::system_clock::time_point>>
      next_setups_;
};

}  // namespace graphbench::cli
