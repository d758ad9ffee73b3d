// Linked to the real CUPTI, which supplies every other function.

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int cuptiFinalize() {
  return 0;
}
