#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

/// A graph's *fingerprint* is "STRUCTURE-SHAPES-SKETCH", in hexadecimal. The first part is a digest
/// of its kinds of node, its kernels' names and its edges, and the second of its grids and sizes.
/// The sketch is a MinHash: two graphs share about as large a part of its bytes as of their nodes.
namespace graphbench {

/// `structure` hashes what a node does. `shape` also covers its grid or size.
struct NodeHashes {
  std::uint64_t structure = 0;
  std::uint64_t shape = 0;
};

std::string make_fingerprint(NodeHashes whole, std::span<const NodeHashes> nodes);

/// The first part of a fingerprint, which graphs share if they differ only in grids and sizes.
std::string_view structure_of(std::string_view fingerprint);

/// Maps each graph's number to its fingerprint.
using Fingerprints = std::map<int, std::string>;

/// Maps the number of each `found` graph to that of the matching `known` one. An equal graph
/// matches first, then the most similar, then an unmatched one with the same number. The other
/// graphs get unused numbers, and are added to `known`.
std::map<int, int> pair_graphs(Fingerprints& known, const Fingerprints& found);

}  // namespace graphbench
