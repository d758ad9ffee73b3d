#include "analysis/trace/durations.h"

#include <algorithm>

#include "support/descriptive.h"
#include "support/mixing.h"

namespace graphbench::trace {
namespace {

constexpr std::size_t kKept = 256;

}  // namespace

// Reservoir sampling.
void Durations::keep(double took) {
  const std::uint64_t place = mixed(count_) % (count_ + 1);
  if (count_ < kKept) {
    kept_.push_back(static_cast<float>(took));
  } else if (place < kKept) {
    kept_[place] = static_cast<float>(took);
  }
  ++count_;
}

void Durations::add(Nanoseconds took) {
  const auto time = static_cast<double>(took);
  keep(time);
  total_ += time;
  longest_ = std::max(longest_, time);
}

void Durations::add(const Durations& others) {
  Durations smaller = others;
  if (smaller.count_ > count_) std::swap(*this, smaller);
  total_ += smaller.total_;
  longest_ = std::max(longest_, smaller.longest_);
  if (smaller.count_ <= kKept) {
    for (const float took : smaller.kept_) keep(took);
    return;
  }
  count_ += smaller.count_;
  for (std::size_t place = 0; place < kKept; ++place) {
    if (mixed(count_, place) % count_ < smaller.count_) kept_[place] = smaller.kept_[place];
  }
}

double Durations::median() const {
  return graphbench::median({kept_.begin(), kept_.end()});
}

}  // namespace graphbench::trace
