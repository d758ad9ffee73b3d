// A user's program that opens the driver by the path in its argument, and makes a context. Its
// script's place is "end".
#include <dlfcn.h>

#include "tests/fakes/script.h"

int main(int /*argc*/, char** argv) {
  void* driver = dlopen(argv[1], RTLD_NOW);
  if (driver == nullptr) return 1;
  void* context = nullptr;
  const auto init = reinterpret_cast<int (*)(int)>(dlsym(driver, "cuInit"));
  const auto retain =
      reinterpret_cast<int (*)(void**, int)>(dlsym(driver, "cuDevicePrimaryCtxRetain"));
  return init(0) != 0 || retain(&context, 0) != 0 ? 1 : fake::arrive("end");
}
