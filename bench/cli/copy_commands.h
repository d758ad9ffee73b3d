#pragma once

#include <chrono>

#include "bench/cli/checkouts.h"

namespace graphbench::cli {

/// Makes the user's commands run in one of the two copies, and not in the user's own checkout.
class CopyCommands {
 public:
  using Side = Checkouts::Side;

  explicit CopyCommands(const Checkouts& copies) : copies_(copies) {}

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

 private:
  /// Only the measured program may run from a Python environment in the user's checkout. A set-up
  /// could install into it, or delete it.
  enum class Use { setup, program };

  /// Whether the user's checkout has it and the working tree's copy does not, as git ignores it.
  [[nodiscard]] bool is_only_users(const std::filesystem::path& name) const;
  /// Whether it is in a virtual or conda environment of the user's, of which the side has no own.
  [[nodiscard]] bool is_in_users_environment(Side side, const std::filesystem::path& name) const;
  [[nodiscard]] std::string moved_path(Side side, Use use, const std::string& path) const;
  [[nodiscard]] std::string moved_variable(Side side, const std::string& path) const;
  [[nodiscard]] std::string moved_program(Side side, Use use, const std::string& name) const;
  void move_to_copy(Side side, Use use, runner::Command& command) const;
  [[nodiscard]] bool was_written_by_next_setup(const std::filesystem::path& file) const;

  const Checkouts& copies_;
  /// When each --setup of the working tree began and ended.
  std::vector<
      std::pair<std::chrono::system_clock::time_point, std::chrono::system_clock::time_point>>
      next_setups_;
};

}  // namespace graphbench::cli
