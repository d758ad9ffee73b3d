#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <vector>

namespace graphbench::kernels {

/// A kernel and its argument, ready for a stream or a graph node. Kernels here run one thread and
/// take at most one argument, so that the cost of launching is all there is to measure.
class KernelCall {
 public:
  explicit KernelCall(void (*kernel)()) : function_(reinterpret_cast<void*>(kernel)) {}

  template <typename Argument>
  KernelCall(void (*kernel)(Argument), const Argument& argument)
      : function_(reinterpret_cast<void*>(kernel)), argument_(sizeof(Argument)) {
    static_assert(std::is_trivially_copyable_v<Argument>);
    std::memcpy(argument_.data(), &argument, sizeof(Argument));
  }

  [[nodiscard]] void* function() const { return function_; }
  /// CUDA only reads the argument, but asks for a pointer that is not const.
  [[nodiscard]] void* argument() const { return const_cast<std::byte*>(argument_.data()); }

 private:
  void* function_;
  std::vector<std::byte> argument_;
};

}  // namespace graphbench::kernels
