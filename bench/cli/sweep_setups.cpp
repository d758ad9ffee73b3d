#include "bench/cli/sweep_setups.h"

#include "bench/versions/version_store.h"
#include "model/privacy.h"
#include "support/credentials.h"
#include "support/errors.h"
#include "support/pattern.h"
#include "support/shell_words.h"
#include "support/strings.h"

namespace graphbench::cli {
namespace {

/// The number is limited because each set-up keeps a lock file open.
constexpr std::size_t kMostSetups = 256;

void check_size(std::size_t setups) {
  if (setups > kMostSetups)
    throw UsageError(fmt::format("a sweep can have up to {} set-ups", kMostSetups));
}

/// If `value` is a list of versions, returns a flag for each entry, and clears `value` so that it
/// is not part of the common set-up.
Arguments take_library_list(const versions::Library& library, std::string& value) {
  if (value.empty()) return {};
  Arguments entries = versions::expand_library_list(library, value);
  if (entries == Arguments{value}) return {};
  value.clear();
  for (std::string& entry : entries)
    entry = fmt::format("--{}={}", library.flag, shell_quoted(entry));
  return entries;
}

/// A few words of the flags, for a file's name.
std::string name_part(const std::string& flags) {
  constexpr std::size_t kLongest = 40;
  static const Pattern folders_and_long_values("[^ =]*/|=[^ =/]{16,}( |$)");
  static const Pattern others("[^A-Za-z0-9._]+");
  const auto dash = [](std::string_view) { return "-"; };
  std::string part =
      others.replace_all("-" + folders_and_long_values.replace_all(flags, dash), dash)
          .substr(0, kLongest);
  if (part.ends_with('-')) part.pop_back();
  return part;
}

NamedSetup make_setup(const runner::Setup& common, const MeasureFlags& measure,
                      const std::string& flags, const std::string& command, std::size_t number) {
  const std::string shown =
      Credentials().masked_line(std::string(trimmed(fmt::format("{} {}", flags, command))));
  const std::string label = shown.empty() ? "(no flags)" : shown;
  NamedSetup named{shown, label + ": ", with_own_flags(common, flags, label), measure.program};
  if (measure.commands.empty()) return named;
  named.set_command(command);
  const std::string identity =
      command_identity(join_words(Credentials().masked_command(named.program.command)));
  named.published_flags =
      trimmed(fmt::format("{} {} (set-up {})", Credentials().masked_line(flags), identity, number));
  return named;
}

}  // namespace

std::vector<NamedSetup> list_setups(const SweepLists& lists, const MeasureFlags& measure) {
  runner::Setup common = measure.setup;
  const Arguments commands = measure.commands.empty() ? Arguments{""} : measure.commands;
  Arguments all = {""};
  int varying = commands.size() > 1 ? 1 : 0;
  for (const Arguments& list : {lists.each, take_library_list(versions::kDriver, common.driver),
                                take_library_list(versions::kCupti, common.cupti)}) {
    if (list.empty()) continue;
    varying += list.size() > 1 ? 1 : 0;
    check_size(commands.size() * all.size() * list.size());
    Arguments combined;
    for (const std::string& first : all) {
      for (const std::string& second : list)
        combined.push_back(
            fmt::format("{}{}{}", first, first.empty() || second.empty() ? "" : " ", second));
    }
    all = std::move(combined);
  }
  check_size(commands.size() * all.size());
  if (commands.size() * all.size() < 2) {
    throw UsageError(
        "a sweep needs two set-ups or more: give several commands in quotes, repeat --each=FLAGS, "
        "or give --driver or --cupti a list such as system,595 or a range such as 12.0..12.9");
  }
  if (lists.bisects && varying > 1)
    throw UsageError(
        "--bisect needs one series: only one of the commands, --each, --driver and --cupti can be "
        "a list");

  std::vector<NamedSetup> setups;
  for (const std::string& command : commands) {
    for (const std::string& flags : all)
      setups.push_back(make_setup(common, measure, flags, command, setups.size() + 1));
  }
  return setups;
}

std::string name_files(const std::string& out, std::vector<NamedSetup>& setups) {
  const auto filled = [&](const NamedSetup& named) {
    std::string path = runner::with_placeholders_filled(out, named.setup);
    std::error_code error;
    if (path.ends_with('/')) std::filesystem::create_directories(path, error);
    if (error) throw UsageError(fmt::format("cannot make {}: {}", path, error.message()));
    return path;
  };
  const std::size_t digits = std::to_string(setups.size()).size();
  for (std::size_t index = 0; index < setups.size(); ++index) {
    NamedSetup& named = setups[index];
    const std::string part = named.published_flags.empty() ? name_part(named.flags) : "";
    named.file = setup_file(filled(named), fmt::format("{:0{}}{}", index + 1, digits, part));
  }
  const std::filesystem::path first = filled(setups.front());
  if (std::filesystem::is_directory(first)) return first / "sweep.html";
  return first.parent_path() / (first.stem().string() + ".html");
}

}  // namespace graphbench::cli
