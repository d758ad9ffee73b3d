#pragma once

#include <set>

#include "bench/process/supervisor.h"
#include "support/temporary_folder.h"

namespace graphbench::cli {

/// Also true of a link that leads nowhere.
bool is_present(const std::filesystem::path& path);
/// Compares the names alone, and follows no link.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder);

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
  /// If the command fails, this prints its output and throws with `what`.
  void run(runner::Command command, const std::string& what) const;

  [[nodiscard]] std::string name_of(Side side) const {
    return side == Side::base ? revision_ : "the working tree";
  }
  /// Holds both copies.
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }
  /// The top of the user's own checkout.
  [[nodiscard]] const std::filesystem::path& top() const { return top_; }
  [[nodiscard]] std::filesystem::path root_of(Side side) const;
  /// The copy of the current folder.
  [[nodiscard]] std::filesystem::path start_folder(Side side) const;
  /// The path relative to top(). Returns nothing for a path outside the user's checkout.
  [[nodiscard]] std::optional<std::filesystem::path> inside(
      const std::filesystem::path& path) const;
  /// Whether the working tree's copy was given this file, whose name is relative to top().
  [[nodiscard]] bool is_working_file(const std::filesystem::path& name) const {
    return working_files_.contains(name);
  }

 private:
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
};

}  // namespace graphbench::cli
