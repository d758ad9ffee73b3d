#include "bench/targets/source_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "analysis/audit/examination.h"
#include "analysis/audit/start_findings.h"
#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench::runner {
namespace {

/// addr2line prints a line for each address, and then two lines for each function there: its name
/// and its place.
audit::SourceLines read_addr2line(const std::string& output) {
  static const Pattern place(R"(^(.*):([0-9]+|\?)( \(discriminator [0-9]+\))?$)");
  audit::SourceLines found;
  std::vector<audit::SourceLine>* lines = nullptr;
  std::string function;
  for (const std::string& line : split(output, '\n')) {
    const Pattern::Match match = place.find(line);
    if (line.starts_with("0x")) {
      lines = &found[std::strtoull(line.c_str(), nullptr, 16)];
    } else if (match.empty()) {
      function = line == "??" ? "" : line;
    } else if (lines != nullptr) {
      lines->push_back({function, std::string(match[1]),
                        static_cast<int>(std::strtol(std::string(match[2]).c_str(), nullptr, 10))});
    }
  }
  // For some inlined functions, addr2line wrongly gives the name of the outermost one.
  for (auto& [offset, inlined] : found) {
    if (inlined.size() > 1 && inlined.front().function == inlined.back().function)
      inlined.front().function.clear();
  }
  return found;
}

/// Remembers what it has read, since addr2line takes seconds over a large binary.
class SymbolReader {
 public:
  explicit SymbolReader(const Executor& execute) : execute_(execute) {
    // addr2line would otherwise ask a server for symbols.
    environment_.erase("DEBUGINFOD_URLS");
  }

  audit::SourceLines find(const std::string& binary, const std::vector<std::uint64_t>& offsets) {
    audit::SourceLines& known = known_[binary];
    const std::optional<std::filesystem::path> program = find_on_path("addr2line", environment_);
    if (!program) {
      problem =
          "places in native code have no names, because addr2line (from binutils) is not on the "
          "PATH";
      return known;
    }
    if (std::ranges::all_of(offsets, [&](std::uint64_t offset) { return known.contains(offset); }))
      return known;
    Command command{
        {*program, "--addresses", "--functions", "--inlines", "--demangle", "--exe=" + binary},
        environment_,
        {},
        false};
    for (const std::uint64_t offset : offsets)
      command.arguments.push_back(fmt::format("{:#x}", offset));
    const Transcript ended =
        execute_(command, {.phase_timeout = 60 * kSecond, .output_bytes = 16 << 20}).front();
    // The binary is not named, because a redacted report keeps this note.
    if (ended.ending)
      problem = "addr2line could not read a binary's symbols, so some places have no line";
    known.merge(read_addr2line(ended.output_tail));
    return known;
  }

  std::string problem;

 private:
  const Executor& execute_;
  Environment environment_ = own_environment();
  std::map<std::string, audit::SourceLines> known_;
};

std::string read_source_line(const std::string& file, std::uint64_t line) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(file, absent)) return "";
  std::ifstream source(file);
  std::string text;
  while (line > 0 && std::getline(source, text)) --line;
  return line == 0 ? text : "";
}

}  // namespace

Audit examine_with_symbols(const audit::Evidence& evidence, const Executor& execute,
                           Extent extent) {
  SymbolReader symbols(execute);
  const audit::FindSourceLines find_lines = std::bind_front(&SymbolReader::find, &symbols);
  Audit audit =
      extent == Extent::start
          ? audit::examine_start(evidence, find_lines)
          : audit::examine(evidence, find_lines,
                           extent == Extent::stored ? read_source_line : audit::ReadSourceLine());
  if (!symbols.problem.empty()) audit.notes.push_back(symbols.problem);
  return audit;
}

}  // namespace graphbench::runner
