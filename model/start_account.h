#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// The *account* of a program's start gives each moment of it to one *part*. docs/start.md has the
/// rules. Times are in nanoseconds.
namespace graphbench {

enum class StartPart : std::uint8_t {
  imports,
  init,
  context,
  modules,
  compiling,
  allocating,
  pinning,
  copying,
  warm_up,
  capture,
  capture_pauses,
  instantiation,
  python,
  reading,
  garbage,
  other_process,
  sleeping,
  unexplained,
};

struct StartPartName {
  std::string_view key;
  std::string_view words;
};

/// Indexed by StartPart.
inline constexpr auto kStartParts =
    std::to_array<StartPartName>({{"imports", "imports and libraries"},
                                  {"cuInit", "cuInit"},
                                  {"context", "making contexts"},
                                  {"modules", "loading modules"},
                                  {"compiling", "compiling"},
                                  {"allocating", "allocating"},
                                  {"pinning", "pinning"},
                                  {"copying", "copying"},
                                  {"warm_up", "running kernels"},
                                  {"capture", "capturing graphs"},
                                  {"capture_pauses", "pauses between captures"},
                                  {"instantiation", "instantiating and uploading"},
                                  {"python", "running Python"},
                                  {"reading_files", "reading files"},
                                  {"garbage_collection", "collecting garbage"},
                                  {"other_process", "waiting for another process"},
                                  {"sleeping", "sleeping"},
                                  {"unexplained", "unexplained"}});

constexpr const StartPartName& name_of(StartPart part) {
  return kStartParts.at(static_cast<std::size_t>(part));
}

/// A share of a part, such as a package, a compiler or a line.
struct StartDetail {
  std::string name;
  double time = 0;
  /// The line of the user's code that took most of this time. It is empty if that is not known.
  std::string where;

  [[nodiscard]] bool has_other_place() const { return !where.empty() && where != name; }
  [[nodiscard]] std::string text() const {
    return has_other_place() ? name + ", at " + where : name;
  }
};

struct PartOfStart {
  /// A key of kStartParts.
  std::string name;
  double time = 0;
  /// The longest first. They may leave some of the part out.
  std::vector<StartDetail> details;

  [[nodiscard]] double time_of(std::string_view detail) const {
    const auto found = std::ranges::find(details, detail, &StartDetail::name);
    return found != details.end() ? found->time : 0;
  }
};

// What ends a start.
inline constexpr const char* kUntilReady = "ready";
inline constexpr const char* kUntilFirstStep = "first_step";
inline constexpr const char* kUntilExit = "exit";

struct StartAccount {
  std::string until;
  /// Only the parts that took any time, in the order of StartPart.
  std::vector<PartOfStart> parts;

  [[nodiscard]] double total() const {
    double sum = 0;
    for (const PartOfStart& part : parts) sum += part.time;
    return sum;
  }

  /// An account that another release stored may have parts that this one does not know.
  [[nodiscard]] bool has_known_parts() const {
    return std::ranges::all_of(parts, [](const PartOfStart& part) {
      return std::ranges::count(kStartParts, part.name, &StartPartName::key) > 0;
    });
  }

  /// Returns an empty part if the account has no time for that name.
  [[nodiscard]] PartOfStart find(std::string_view name) const {
    for (const PartOfStart& part : parts) {
      if (part.name == name) return part;
    }
    return {};
  }
  [[nodiscard]] PartOfStart find(StartPart part) const { return find(name_of(part).key); }
};

/// What a compiler's cache is worth, from a start with it empty and one with it full.
struct CacheSaving {
  std::string compiler;
  /// The variables that name its folders.
  std::string variables;
  double bytes = 0;
  double saved = 0;
};

}  // namespace graphbench
