#include "analysis/xid.h"

#include <array>
#include <regex>

#include "analysis/text.h"

namespace graphbench {
namespace {

/// Domain, bus and device.
std::optional<std::array<unsigned long, 3>> parse_pci_address(std::string_view address) {
  static const std::regex pattern("([[:xdigit:]]{1,8}):([[:xdigit:]]{2}):([[:xdigit:]]{2})");
  std::cmatch match;
  if (!std::regex_search(address.begin(), address.end(), match, pattern)) return std::nullopt;
  const auto part = [&](int index) { return std::stoul(match.str(index), nullptr, 16); };
  return std::array{part(1), part(2), part(3)};
}

}  // namespace

std::optional<Xid> parse_xid(std::string_view line) {
  const auto begin = line.find("NVRM: Xid");
  if (begin == std::string_view::npos) return std::nullopt;
  const std::string text(trimmed(line.substr(begin)));
  // Under MIG the instance follows the address. The pid may be absent, or '<unknown>'.
  static const std::regex pattern(
      R"(^NVRM: Xid \((?:PCI:)?([[:xdigit:]:.]{1,20})[^)]{0,40}\): ([0-9]{1,4})(?:, pid='?([0-9]{1,9}))?)");
  std::smatch match;
  if (!std::regex_search(text, match, pattern)) return std::nullopt;
  return Xid{std::stoi(match[2]), match[1],
             match[3].matched ? std::optional(std::stoi(match[3])) : std::nullopt, text};
}

bool is_same_pci_device(std::string_view first, std::string_view second) {
  const auto address = parse_pci_address(first);
  return address && address == parse_pci_address(second);
}

}  // namespace graphbench
