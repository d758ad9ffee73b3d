#pragma once

#include "model/skeleton.h"

/// The one list of an operation's fields, for the file's reader and writer and for `export`.
namespace graphbench {

// As a file spells them, in the order of each enum.
inline constexpr std::array kNodeKindNames = {"kernel",         "memcpy",       "memset",
                                              "host",           "child",        "empty",
                                              "event_wait",     "event_record", "semaphore_signal",
                                              "semaphore_wait", "alloc",        "free",
                                              "batch_memop",    "if",           "while",
                                              "switch",         "other"};
inline constexpr std::array kMemoryNames = {"device", "pinned", "pageable", "managed"};

inline const char* name_of(NodeKind kind) {
  return kNodeKindNames.at(static_cast<std::size_t>(kind));
}

inline const char* name_of(MemoryKind memory) {
  return kMemoryNames.at(static_cast<std::size_t>(memory));
}

/// The values that a field may have.
struct Bounds {
  std::int64_t least = 0;
  std::int64_t most = 0;
};

inline constexpr std::int64_t kMostBodies = 4096;

/// Calls `visit(name, member, bounds)` for each field that an operation of this kind has, but for
/// `bodies`. The name is the member's.
template <typename Visit>
void visit_fields(NodeKind kind, Visit visit) {
  constexpr std::int64_t kMostInt = INT32_MAX;
  constexpr std::int64_t kMostBytes = std::int64_t{1} << 38;
  constexpr std::int64_t kMostSharedBytes = 1 << 20;
  constexpr std::int64_t kMostArgumentBytes = 32764;
  if (kind == NodeKind::kernel) {
    visit("kernel", &Operation::kernel, Bounds{0, kMostInt});
    visit("grid", &Operation::grid, Bounds{1, kMostInt});
    visit("block", &Operation::block, Bounds{1, 1024});
    visit("cluster", &Operation::cluster, Bounds{0, 16});
    visit("shared_bytes", &Operation::shared_bytes, Bounds{0, kMostSharedBytes});
    visit("static_shared_bytes", &Operation::static_shared_bytes, Bounds{0, kMostSharedBytes});
    visit("arguments", &Operation::arguments, Bounds{0, kMostArgumentBytes});
    visit("argument_bytes", &Operation::argument_bytes, Bounds{0, kMostArgumentBytes});
    visit("cooperative", &Operation::cooperative, Bounds{0, 1});
    visit("priority", &Operation::priority, Bounds{-kMostInt, kMostInt});
    visit("cluster_policy", &Operation::cluster_policy, Bounds{0, 2});
    visit("sync_domain", &Operation::sync_domain, Bounds{0, 1});
    visit("carveout", &Operation::carveout, Bounds{-1, 100});
  }
  if (kind == NodeKind::memcpy || kind == NodeKind::memset || kind == NodeKind::alloc)
    visit("bytes", &Operation::bytes, Bounds{1, kMostBytes});
  if (kind == NodeKind::memcpy || kind == NodeKind::memset) {
    visit("rows", &Operation::rows, Bounds{1, kMostInt});
    visit("pitch", &Operation::pitch, Bounds{0, kMostInt});
    if (kind == NodeKind::memcpy) visit("from", &Operation::from, Bounds());
    if (kind == NodeKind::memset) visit("element_bytes", &Operation::element_bytes, Bounds{1, 4});
    visit("to", &Operation::to, Bounds());
  }
  if (kind == NodeKind::free) visit("distance", &Operation::distance, Bounds{1, kMostInt});
  if (kind == NodeKind::while_node) visit("trips", &Operation::trips, Bounds{0, 1'000'000});
  if (kind == NodeKind::if_node || kind == NodeKind::switch_node)
    visit("taken", &Operation::taken, Bounds{-1, kMostBodies - 1});
}

/// The same for those fields whose values are not the defaults, as `visit(name, value)`.
template <typename Visit>
void visit_set_fields(const Operation& operation, Visit visit) {
  visit_fields(operation.kind, [&](const char* name, auto member, Bounds /*bounds*/) {
    if (operation.*member != Operation().*member) visit(name, operation.*member);
  });
}

/// Equal for two operations if, and only if, they do the same.
std::vector<std::int64_t> operation_key(const Operation& operation);

}  // namespace graphbench
