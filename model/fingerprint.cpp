#include "model/fingerprint.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <unordered_map>

#include "support/mixing.h"

namespace graphbench {
namespace {

constexpr std::size_t kSketchBytes = 16;

int shared_bytes(std::string_view one, std::string_view other) {
  constexpr std::size_t kDigits = 2 * kSketchBytes;
  if (one.size() < kDigits || other.size() != one.size()) return 0;
  int shared = 0;
  for (std::size_t at = one.size() - kDigits; at < one.size(); at += 2)
    shared += one[at] == other[at] && one[at + 1] == other[at + 1] ? 1 : 0;
  return shared;
}

}  // namespace

std::string make_fingerprint(NodeHashes whole, std::span<const NodeHashes> nodes) {
  std::array<std::uint64_t, kSketchBytes> least{};
  least.fill(std::numeric_limits<std::uint64_t>::max());
  std::unordered_map<std::uint64_t, std::uint64_t> seen;
  for (const NodeHashes& node : nodes) {
    for (const std::uint64_t hash : {node.structure, node.shape}) {
      // Counting repeats makes each launch of the same kernel a separate element of the set.
      const std::uint64_t element = mixed(hash, seen[hash]++);
      for (std::size_t place = 0; place < kSketchBytes; ++place)
        least[place] = std::min(least[place], mixed(element + place));
    }
  }
  std::string text = fmt::format("{:08x}-{:08x}-", whole.structure >> 32, whole.shape >> 32);
  for (const std::uint64_t each : least) text += fmt::format("{:02x}", each & 0xff);
  return text;
}

std::string_view structure_of(std::string_view fingerprint) {
  return fingerprint.substr(0, fingerprint.find('-'));
}

std::map<int, int> pair_graphs(Fingerprints& known, const Fingerprints& found) {
  constexpr int kLeastShared = kSketchBytes / 4;
  std::map<int, int> numbers;
  Fingerprints free = known;
  Fingerprints left = found;
  // If several graphs fit equally, they are paired in the order of their numbers.
  const auto pair_where = [&](const auto& fits) {
    std::erase_if(left, [&](const auto& graph) {
      const auto partner =
          std::ranges::find_if(free, [&](const auto& each) { return fits(each, graph); });
      if (partner == free.end()) return false;
      numbers[graph.first] = free.extract(partner).key();
      return true;
    });
  };
  pair_where([](const auto& one, const auto& other) { return one.second == other.second; });
  for (int least = kSketchBytes; least >= kLeastShared; --least) {
    pair_where([&](const auto& one, const auto& other) {
      return shared_bytes(one.second, other.second) >= least;
    });
  }
  pair_where([](const auto& one, const auto& other) { return one.first == other.first; });
  for (const auto& [number, fingerprint] : left) {
    numbers[number] = known.contains(number) ? known.rbegin()->first + 1 : number;
    known[numbers[number]] = fingerprint;
  }
  return numbers;
}

}  // namespace graphbench
