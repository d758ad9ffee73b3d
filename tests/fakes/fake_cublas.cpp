// Works for a while and then loads code from the heap, as cuBLAS does when it unpacks a kernel.
#include <chrono>
#include <string>

extern "C" int unpack_kernel(int (*load)(void**, const void*)) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
  while (std::chrono::steady_clock::now() < end) {
  }
  void* module = nullptr;
  return load(&module, std::string(100, 'x').c_str());
}
