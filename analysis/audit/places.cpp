#include "analysis/audit/places.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "analysis/trace/python_file.h"
#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench::audit {
namespace {

struct Location {
  /// "server.py:57", or else a function or an offset.
  std::string at;
  /// Its function, or else its binary.
  std::string within;
  bool is_users = false;
  bool is_python = false;
  /// Whether it is in a header or inside a framework, so that its caller is more useful to report.
  bool is_helper = false;
  /// The whole path, if it has a line.
  std::string file;
  std::uint64_t line = 0;

  [[nodiscard]] std::string text() const { return within.empty() ? at : at + ", in " + within; }
};

struct Stack {
  /// The innermost first.
  std::vector<Location> frames;
  double weight = 0;
};

std::string base_name(const std::string& path) {
  return std::filesystem::path(path).filename();
}

Location python_location(const trace::Frame& frame) {
  static const Pattern framework(
      R"(^(torch|jax|jaxlib|triton|cupy|numba|numba_cuda|[a-z_]+\.py:))");
  const trace::PythonFile file(frame.file);
  const std::string at = fmt::format("{}:{}", file.name, frame.position);
  return {at,
          frame.function,
          file.is_users,
          true,
          !file.is_users && (file.is_generated || framework.is_in(at)),
          frame.file,
          frame.position};
}

bool is_library_binary(const std::string& binary) {
  static const Pattern library(
      R"(/(site|dist)-packages/|/(ld-[^/]*|python[.0-9]*)$|)"
      R"(/lib(c|m|dl|pthread|gomp|gcc_s|stdc\+\+|asan|cuda|cudart|cupti|nccl|c10|nvrtc)([-.][^/]*)$|)"
      R"(/lib(graphbench|cublas|cudnn|cufft|curand|cusolver|cusparse|nvidia|torch|python)[^/]*$)");
  return library.is_in(binary);
}

/// Without its result, its parameters and its template's arguments.
std::string plain_function_name(const std::string& signature) {
  std::string plain;
  int depth = 0;
  for (const char each : signature) {
    depth += each == '<' || each == '(' || each == '[' ? 1 : 0;
    if (depth == 0) plain += each;
    depth -= depth > 0 && (each == '>' || each == ')' || each == ']') ? 1 : 0;
  }
  static const Pattern name(R"(([^ :][^ ]*)( const)? *$)");
  const Pattern::Match match = name.find(plain);
  const std::string found = match.empty() ? "" : std::string(match[1]);
  return found.ends_with("operator") ? "a lambda" : found;
}

/// The CUDA runtime is often linked into the user's binary, so a function of the runtime discards
/// the frames that it called.
void add_native_locations(const trace::Frame& frame, const std::vector<SourceLine>& lines,
                          std::vector<Location>& innermost_first) {
  static const Pattern runtime(R"(^(cuda[A-Z]|__cuda|libcudart|__device_stub|__wrapper__device))");
  static const Pattern system(R"(^/usr/include/|/include/c\+\+/|/cuda[^/]*/.*include/|/tmpxft_)");
  static const Pattern header(R"(\.(h|hh|hpp|cuh|inl)$)");
  for (const SourceLine& line : lines) {
    const std::string function = plain_function_name(line.function);
    if (runtime.is_in(function)) {
      innermost_first.clear();
    } else if (line.line > 0 && !line.file.empty()) {
      innermost_first.push_back({fmt::format("{}:{}", base_name(line.file), line.line), function,
                                 !system.is_in(line.file), false, header.is_in(line.file),
                                 line.file, static_cast<std::uint64_t>(line.line)});
    } else if (function != "_start") {
      innermost_first.push_back({function.empty() ? fmt::format("{:#x}", frame.position) : function,
                                 base_name(frame.file), true});
    }
  }
}

std::vector<Stack> stacks_of(const Sites& sites, const trace::CallLog& log,
                             const FindSourceLines& find_lines) {
  std::map<std::string, std::set<std::uint64_t>> offsets;
  for (const auto& [site, weight] : sites.weights) {
    for (const trace::Frame& frame : log.frames(site)) {
      if (frame.function.empty() && !is_library_binary(frame.file))
        offsets[frame.file].insert(frame.position);
    }
  }
  std::map<std::string, SourceLines> lines;
  for (const auto& [binary, each] : offsets)
    lines[binary] = find_lines(binary, {each.begin(), each.end()});

  std::vector<Stack> stacks;
  for (const auto& [site, weight] : sites.weights) {
    std::vector<Location> frames;
    std::string library;
    for (const trace::Frame& frame : log.frames(site)) {
      if (!frame.function.empty()) {
        frames.push_back(python_location(frame));
      } else if (lines.contains(frame.file)) {
        add_native_locations(frame, lines[frame.file].try_emplace(frame.position, 1).first->second,
                             frames);
      } else if (frame.file.find("-packages/") != std::string::npos) {
        library = base_name(frame.file);
      }
    }
    if (frames.empty() && !library.empty()) frames.push_back({"a thread of " + library});
    if (!frames.empty()) stacks.push_back({std::move(frames), weight});
  }
  // A framework's own threads, such as that of a backward pass, say nothing of the user's code.
  const auto is_users = [](const Stack& stack) {
    return std::ranges::any_of(stack.frames, &Location::is_users);
  };
  if (std::ranges::any_of(stacks, is_users)) std::erase_if(stacks, std::not_fn(is_users));
  return stacks;
}

double weight_of(const std::vector<Stack>& stacks) {
  double sum = 0;
  for (const Stack& stack : stacks) sum += stack.weight;
  return sum;
}

using Weights = std::map<std::string, double>;

/// For each place, the weight of the stacks that have it.
Weights weights_of_places(const std::vector<Stack>& stacks) {
  Weights weights;
  for (const Stack& stack : stacks) {
    std::set<std::string> places;
    for (const Location& frame : stack.frames) places.insert(frame.at);
    for (const std::string& place : places) weights[place] += stack.weight;
  }
  return weights;
}

/// Each stack votes for its innermost wanted frame that at least `least_share` of all stacks have.
/// Returns the winner, or null if no stack has such a frame.
const Location* elect(const std::vector<Stack>& stacks, double least_share,
                      bool (*is_wanted)(const Location&)) {
  const Weights shared = weights_of_places(stacks);
  const double least = least_share * weight_of(stacks);
  Weights votes;
  const Location* winner = nullptr;
  for (const Stack& stack : stacks) {
    const auto frame = std::ranges::find_if(stack.frames, [&](const Location& each) {
      return is_wanted(each) && shared.at(each.at) >= least;
    });
    if (frame == stack.frames.end()) continue;
    votes[frame->at] += stack.weight;
    if (winner == nullptr || votes[frame->at] > votes[winner->at]) winner = &*frame;
  }
  return winner;
}

const Location* elect_line(const std::vector<Stack>& stacks, double least_share) {
  const auto is_users = [](const Location& each) { return each.is_users; };
  const Location* line = elect(stacks, least_share, is_users);
  return line != nullptr ? line : elect(stacks, 0, is_users);
}

/// Describes the line and up to two of its callers in the user's code, taken from the heaviest
/// stack. Every stack must have the line.
std::string callers_text(const std::vector<Stack>& stacks, const Location& line) {
  const std::vector<Location>& frames =
      std::ranges::max_element(stacks, {}, &Stack::weight)->frames;
  std::vector<std::string> places = {line.at};
  for (auto each = std::ranges::find(frames, line.at, &Location::at);
       each != frames.end() && places.size() < 3; ++each) {
    if (each->is_users && !each->is_helper && each->at != places.back()) places.push_back(each->at);
  }
  places.front() = line.text();
  return fmt::to_string(fmt::join(places, ", from "));
}

/// Describes the library's line that most of the stacks reach from the user's line. One outside the
/// framework is preferred.
std::string library_text(std::vector<Stack> stacks, const std::string& users_line) {
  for (Stack& stack : stacks)
    stack.frames.erase(std::ranges::find(stack.frames, users_line, &Location::at),
                       stack.frames.end());
  const Location* line = elect(stacks, 0.5, [](const Location& each) {
    return each.is_python && !each.is_users && !each.is_helper;
  });
  if (line == nullptr)
    line =
        elect(stacks, 0.5, [](const Location& each) { return each.is_python && !each.is_users; });
  return line != nullptr ? line->text() : "";
}

/// The user's innermost frame and its caller, or as many of them as there are. Those in headers
/// count only if there is no other.
std::vector<const Location*> innermost_of_user(const Stack& stack) {
  std::vector<const Location*> found;
  for (const Location& each : stack.frames) {
    if (each.is_users && !each.is_helper && found.size() < 2 &&
        (found.empty() || found.back()->at != each.at))
      found.push_back(&each);
  }
  const auto in_header = std::ranges::find_if(stack.frames, &Location::is_users);
  if (found.empty() && in_header != stack.frames.end()) found.push_back(&*in_header);
  return found;
}

}  // namespace

std::vector<CallPlace> call_places(const Sites& sites, const trace::CallLog& log,
                                   const FindSourceLines& find_lines,
                                   const ReadSourceLine& read_line) {
  constexpr std::size_t kMostPlaces = 32;
  // A key must outlast edits and rebuilds, so it uses the line's text and not its number. With no
  // source, it falls back on the place's name.
  const auto key_of = [&](const Location& place) {
    const std::string text = place.line > 0 ? read_line(place.file, place.line) : "";
    return short_digest(text.empty() ? place.at : place.within + " " + std::string(trimmed(text)));
  };
  const std::vector<Stack> stacks = stacks_of(sites, log, find_lines);
  const double all = weight_of(stacks);
  std::vector<CallPlace> places;
  for (const Stack& stack : stacks) {
    const std::vector<const Location*> frames = innermost_of_user(stack);
    if (frames.empty()) continue;
    CallPlace found{.at = frames[0]->line > 0 ? frames[0]->at : frames[0]->text(),
                    .from = frames.size() > 1 && frames[1]->line > 0 ? frames[1]->at : ""};
    auto known = std::ranges::find_if(places, [&](const CallPlace& each) {
      return each.at == found.at && each.from == found.from;
    });
    if (known == places.end()) {
      found.at_key = key_of(*frames[0]);
      if (!found.from.empty()) found.from_key = key_of(*frames[1]);
      known = places.insert(known, found);
    }
    known->per_step += stack.weight / all;
  }
  std::ranges::stable_sort(places, std::greater(), &CallPlace::per_step);
  places.resize(std::min(places.size(), kMostPlaces));
  return places;
}

std::string place_text(const Sites& sites, const trace::CallLog& log,
                       const FindSourceLines& find_lines) {
  constexpr double kMostOfThem = 0.7;
  const double least_share = sites.are_one_region ? kMostOfThem : 0;
  const std::vector<Stack> stacks = stacks_of(sites, log, find_lines);
  if (stacks.empty()) return kUnknownPlace;
  const Location* line = elect_line(stacks, least_share);
  if (line == nullptr)
    return elect(stacks, 0, [](const Location& /*any*/) { return true; })->text();

  std::vector<Stack> with_line;
  std::vector<Stack> others;
  for (const Stack& stack : stacks)
    (std::ranges::count(stack.frames, line->at, &Location::at) > 0 ? with_line : others)
        .push_back(stack);
  std::string text = callers_text(with_line, *line);
  if (const std::string library = library_text(with_line, line->at); !library.empty())
    text += "; through " + library;
  if (weight_of(with_line) < kMostOfThem * weight_of(stacks))
    text += "; also " + elect_line(others, least_share)->at;
  return text;
}

}  // namespace graphbench::audit
