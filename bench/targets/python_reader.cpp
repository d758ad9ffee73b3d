#include "bench/targets/python_reader.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "bench/process/exported_symbols.h"
#include "bench/targets/python_lines.h"
#include "support/mixing.h"
#include "support/pattern.h"
#include "support/strings.h"
#include "support/wide_text.h"

namespace graphbench::runner {
namespace {

using protocol::PythonLayout;

// Offsets in Python's objects: of the length in `str` and `bytes`, and of the content in `bytes`.
constexpr int kLengthOfObject = 16;
constexpr int kContentOfBytes = 32;

template <typename Value = std::uint64_t>
Value field(const std::string& structure, int offset) {
  Value value{};
  if (offset + sizeof value <= structure.size())
    std::memcpy(&value, structure.data() + offset, sizeof value);
  return value;
}

struct MappedPython {
  std::string path;
  /// The address of each symbol in the process.
  std::map<std::string, std::uint64_t> symbols;
};

/// The interpreter is in the program or in a library.
std::optional<MappedPython> find_mapped_python(int pid) {
  static const Pattern first_mapping(
      R"(^([0-9a-f]+)-[^ ]+ [^ ]+ 0+ [^/]*(/.*/(lib)?python[^/]*)$)");
  for (const std::string& line :
       split(read_system_file(fmt::format("/proc/{}/maps", pid)).value_or(""), '\n')) {
    if (line.find("python", line.rfind('/')) == std::string::npos) continue;
    const Pattern::Match match = first_mapping.find(line);
    if (match.empty()) continue;
    MappedPython python{std::string(match[2])};
    python.symbols = exported_symbols(
        python.path, {"_PyRuntime", "PyCode_Type", "Py_Version", protocol::kSymbolOfNoGil});
    for (auto& [name, address] : python.symbols) address += std::stoull(line, nullptr, 16);
    if (python.symbols.contains("PyCode_Type")) return python;
  }
  return std::nullopt;
}

int minor_version_in_name(const std::string& path) {
  static const Pattern version(R"(python3\.([0-9]{1,2})[^/]*$)");
  const Pattern::Match match = version.find(path);
  return match.empty() ? 0 : std::stoi(std::string(match[1]));
}

}  // namespace

std::string PythonReader::bytes_at(std::uint64_t address, std::size_t size) const {
  constexpr std::size_t kMostBytes = 1 << 20;
  std::string bytes(size <= kMostBytes ? size : 0, '\0');
  const ssize_t count =
      pread(memory_.get(), bytes.data(), bytes.size(), static_cast<off_t>(address));
  return count == std::ssize(bytes) ? bytes : "";
}

template <typename Value>
Value PythonReader::value_at(std::uint64_t address) const {
  return field<Value>(bytes_at(address, sizeof(Value)), 0);
}

std::optional<PythonReader> PythonReader::open(int pid, std::string& problem) {
  const std::string path = fmt::format("/proc/{}/mem", pid);
  PythonReader reader(Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC)));
  const int error = errno;
  std::optional<MappedPython> python = find_mapped_python(pid);
  if (!python) return std::nullopt;
  if (!reader.memory_.is_open()) {
    problem = fmt::format("/proc/PID/mem: {}", std::strerror(error));
    return std::nullopt;
  }
  // Py_Version exists only from 3.11 on.
  const int minor_version = python->symbols.contains("Py_Version")
                                ? reader.value_at<std::uint8_t>(python->symbols["Py_Version"] + 2)
                                : minor_version_in_name(python->path);
  // A version that is too low here means that the loader has not yet mapped the whole file, or that
  // the process has gone.
  if (python->symbols.contains("Py_Version") && minor_version < 11) return std::nullopt;
  reader.layout_ = protocol::find_python_layout(minor_version);
  reader.runtime_ = python->symbols["_PyRuntime"];
  reader.code_type_ = python->symbols["PyCode_Type"];
  if (reader.layout_ != nullptr && !python->symbols.contains(protocol::kSymbolOfNoGil))
    return reader;
  problem = "it is not CPython 3.9 to 3.14 with a GIL";
  return std::nullopt;
}

std::string PythonReader::text_at(std::uint64_t address) const {
  constexpr int kState = 32;
  constexpr std::uint64_t kLongest = 4096;
  const std::string header = bytes_at(address, kState + 1);
  const std::size_t length = std::min(field(header, kLengthOfObject), kLongest);
  const auto state = field<std::uint8_t>(header, kState);
  if (const bool is_ascii = (state & 64) != 0; is_ascii)
    return bytes_at(address + layout_->ascii_text, length);
  const std::size_t width = std::clamp(state >> 2 & 7, 1, 4);
  const std::string bytes = bytes_at(address + layout_->other_text, length * width);
  std::u32string characters(bytes.size() / width, 0);
  for (std::size_t index = 0; index < characters.size(); ++index)
    std::memcpy(&characters[index], &bytes[index * width], width);
  return utf8_text(characters);
}

// The main thread is the oldest, and so the last in the list.
std::uint64_t PythonReader::top_frame(std::uint64_t interpreter) const {
  constexpr int kMostThreads = 4096;
  std::uint64_t thread = value_at(interpreter + layout_->newest_thread);
  for (int count = 0; count < kMostThreads; ++count) {
    const std::uint64_t older = value_at(thread + PythonLayout::kNextThread);
    if (older == 0) break;
    thread = older;
  }
  const std::uint64_t top = value_at(thread + layout_->top_frame);
  return layout_->frame_in_cframe == PythonLayout::kAbsent
             ? top
             : value_at(top + layout_->frame_in_cframe);
}

std::optional<std::uint32_t> PythonReader::number_of(const std::string& frame,
                                                     std::vector<trace::Frame>& frames) {
  const PythonLayout& layout = *layout_;
  // From 3.14 the lowest bits of the pointer are flags.
  const std::uint64_t address = field(frame, layout.code) & ~std::uint64_t{3};
  const std::string code = bytes_at(address, layout.line_table + sizeof address);
  if (field(code, PythonLayout::kTypeOfObject) != code_type_) return std::nullopt;
  const std::int64_t offset = layout.has_frame_objects()
                                  ? std::int64_t{field<int>(frame, layout.instruction)} *
                                        (layout.minor_version == 9 ? 1 : 2)
                                  : static_cast<std::int64_t>(field(frame, layout.instruction) -
                                                              address - layout.first_instruction);
  const std::uint64_t file = field(code, layout.file);
  const std::uint64_t function = field(code, layout.file + PythonLayout::kFunctionAfterFile);
  const std::uint64_t table = field(code, layout.line_table);
  // The address alone is not a safe key, because a module's code is freed once it has run, and its
  // address is used again.
  const std::uint64_t key = mixed(mixed(mixed(address, offset), mixed(file, function)), table);
  if (const auto known = numbers_.find(key); known != numbers_.end()) return known->second;
  const std::int64_t line = python_line(
      layout.minor_version, bytes_at(table + kContentOfBytes, value_at(table + kLengthOfObject)),
      field<int>(code, layout.first_line), offset);
  frames.push_back({static_cast<std::uint64_t>(std::max<std::int64_t>(line, 0)), text_at(function),
                    text_at(file)});
  return numbers_[key] = static_cast<std::uint32_t>(frames.size() - 1);
}

PythonReader::Chain PythonReader::read_chain(std::uint64_t interpreter) const {
  constexpr std::size_t kMostFrames = 1024;
  constexpr std::uint64_t kPage = 4096;
  const std::size_t size = layout_->instruction + sizeof interpreter;
  // Whole pages are read, because frames lie side by side. One read then gives many frames as they
  // were at one moment.
  std::unordered_map<std::uint64_t, std::string> pages;
  const auto frame_at = [&](std::uint64_t address) {
    if (address % kPage + size > kPage) return bytes_at(address, size);
    std::string& page = pages[address / kPage];
    if (page.empty()) page = bytes_at(address / kPage * kPage, kPage);
    return page.empty() ? page : page.substr(address % kPage, size);
  };
  Chain chain;
  for (std::uint64_t address = top_frame(interpreter);
       address != 0 && chain.frames.size() < kMostFrames;
       address = field(chain.frames.back(), layout_->caller)) {
    chain.frames.push_back(frame_at(address));
    chain.outermost = address;
  }
  return chain;
}

// If a function returns while its frame is being read, the chain ends in the wrong place, and
// seldom in the same one twice. So this reads until two chains end at the same frame.
PythonReader::Chain PythonReader::read_whole_chain(std::uint64_t interpreter) const {
  constexpr int kMostTries = 12;
  std::set<std::uint64_t> ends;
  Chain chain;
  for (int tries = 0; tries < kMostTries; ++tries) {
    chain = read_chain(interpreter);
    const bool is_readable = !chain.frames.empty() && !chain.frames.back().empty();
    if (is_readable && !ends.insert(chain.outermost).second) break;
  }
  return chain;
}

std::optional<PythonReader::Stack> PythonReader::read(std::vector<trace::Frame>& frames) {
  const std::string runtime = bytes_at(runtime_ + layout_->interpreter, sizeof runtime_);
  if (runtime.empty()) return std::nullopt;
  const std::uint64_t interpreter = field(runtime, 0);
  Stack stack{.collects_garbage = value_at<int>(interpreter + layout_->is_collecting) == 1};
  decltype(last_frames_) seen;
  for (std::string& frame : read_whole_chain(interpreter).frames) {
    const auto known = last_frames_.find(frame);
    const auto number = known != last_frames_.end() ? known->second : number_of(frame, frames);
    if (number) stack.frames.push_back(*number);
    seen.emplace(std::move(frame), number);
  }
  last_frames_ = std::move(seen);
  return stack;
}

}  // namespace graphbench::runner
