#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

/// A graph's *fingerprint* is "STRUCTURE-SHAPES-SKETCH", in hexadecimal. The first part is a digest
/// of its kinds of node, its kernels' names and its edges, and the second of its grids and sizes.
/// The sketch is a MinHash: two graphs share about as large a part of its bytes as of their nodes.
namespace graphbench {

/// Hashes of what a node does, and of that with its grid or size.
struct NodeHashes {
  std::uint64_t structure = 0;
  std::uint64_t shape = 0;
};

std::string make_fingerprint(NodeHashes whole, std::span<const NodeHashes> nodes);

/// What graphs that differ only in grids and sizes have in common.
std::string_view structure_of(std::string_view fingerprint);

/// By the graphs' numbers.
using Fingerprints = std::map<int, std::string>;

/// Gives each `found` graph the number of the `known` one that it is: an equal one, else the most
/// alike, else one that is left over under its own number. The rest get free numbers, and become
/// known.
std::map<int, int> pair_graphs(Fingerprints& known, const Fingerprints& found);

}  // namespace graphbench
