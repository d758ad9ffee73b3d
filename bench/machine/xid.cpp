#include "bench/machine/xid.h"

#include <array>

#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench {
namespace {

/// Domain, bus and device.
std::optional<std::array<unsigned long, 3>> parse_pci_address(std::string_view address) {
  static const Pattern pattern("([[:xdigit:]]{1,8}):([[:xdigit:]]{2}):([[:xdigit:]]{2})");
  const Pattern::Match match = pattern.find(address);
  if (match.empty()) return std::nullopt;
  const auto part = [&](int index) { return std::stoul(std::string(match[index]), nullptr, 16); };
  return std::array{part(1), part(2), part(3)};
}

}  // namespace

std::optional<Xid> parse_xid(std::string_view line) {
  const auto begin = line.find("NVRM: Xid");
  if (begin == std::string_view::npos) return std::nullopt;
  const std::string text(trimmed(line.substr(begin)));
  // Under MIG the instance follows the address. The pid may be absent, or '<unknown>'.
  static const Pattern pattern(
      R"(^NVRM: Xid \((PCI:)?([[:xdigit:]:.]{1,20})[^)]{0,40}\): ([0-9]{1,4})(, pid='?([0-9]{1,9}))?)");
  const Pattern::Match match = pattern.find(text);
  if (match.empty()) return std::nullopt;
  const auto number = [&](int index) { return std::stoi(std::string(match[index])); };
  return Xid{number(3), std::string(match[2]),
             match[5].empty() ? std::nullopt : std::optional(number(5)), text};
}

bool is_same_pci_device(std::string_view first, std::string_view second) {
  const auto address = parse_pci_address(first);
  return address && address == parse_pci_address(second);
}

}  // namespace graphbench
